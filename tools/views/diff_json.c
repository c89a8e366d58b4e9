#include <math.h>
#include <sys/param.h>

#include "tools/commands/diff/comparison.h"
#include "tools/views/verdict.h"
#include "tools/words/verdict.h"

static json_t *json_amount(unsigned measure, double value)
{
	if (measure == HW_MEASURE_CPU)
		return hw_json_real(value, 6);
	return measure == HW_MEASURE_GROWTH ? hw_json_real(value, 3) : hw_json_whole(value);
}

static json_t *json_change(unsigned measure, const struct hw_change *change)
{
	double measured = hw_change_measured(change), fair = hw_change_fair(change);

	return json_pack("{so so so so so so so sb sb}", "before",
			 json_amount(measure, change->measured[HW_BEFORE]), "after",
			 json_amount(measure, change->measured[HW_AFTER]), "change",
			 json_amount(measure, measured), "fair_before",
			 json_amount(measure, change->fair[HW_BEFORE]), "fair_after",
			 json_amount(measure, change->fair[HW_AFTER]), "fair_change",
			 json_amount(measure, fair), "error", json_amount(measure, change->error),
			 "significant", hw_change_sure(change) != 0, "adjusted",
			 fabs(fair - measured) > 0.05 * fabs(measured));
}

static json_t *json_differences(const struct hw_change *measures)
{
	static const char *const names[] = { "rss_bytes", "peak_rss_bytes", "bytes_per_second",
					     "cpu_seconds", "allocations" };
	json_t *object = json_object(), *ledger = json_object();

	for (unsigned measure = 0; measure < HW_MEASURES; measure++)
		hw_set(measure < HW_TERMS ? ledger : object,
		       measure < HW_TERMS ? hw_term_names[measure] : names[measure - HW_TERMS],
		       json_amount(measure, hw_change_measured(&measures[measure])));
	hw_set(object, "ledger", ledger);
	return object;
}

static json_t *json_measures(const struct hw_change *measures)
{
	json_t *object = json_object();

	for (unsigned measure = 0; measure < HW_MEASURES; measure++)
		hw_set(object, hw_measure_name(measure), json_change(measure, &measures[measure]));
	return object;
}

static json_t *json_operations(const struct hw_diff *diff)
{
	const double *growth = diff->measures[HW_MEASURE_GROWTH].fair;

	if (diff->basis != HW_BASIS_OPERATIONS)
		return json_null();
	return json_pack("{so so so so}", "before", hw_json_whole(diff->operations[HW_BEFORE]),
			 "after", hw_json_whole(diff->operations[HW_AFTER]), "growth_bytes_before",
			 hw_json_real(growth[HW_BEFORE] / diff->operations_per_second, 3),
			 "growth_bytes_after",
			 hw_json_real(growth[HW_AFTER] / diff->operations_per_second, 3));
}

static json_t *json_bin(const struct hw_class_change *bin)
{
	return json_pack("{so so so so so}", "size", hw_json_whole(bin->size), "live_bytes",
			 hw_json_whole(hw_change_measured(&bin->live)), "waste_bytes",
			 hw_json_whole(hw_change_measured(&bin->waste)), "live",
			 json_change(HW_LIVE, &bin->live), "waste",
			 json_change(HW_SLAB_WASTE, &bin->waste));
}

static bool is_significant(const struct hw_site_change *change)
{
	return hw_change_sure(&change->live) != 0 || hw_change_sure(&change->pinned) != 0;
}

static json_t *json_site_change(const struct hw_comparison *comparison,
				const struct hw_site_change *change)
{
	static const char *const places[] = { "function", "file",   "line",
					      "module",   "offset", "stack" };
	static const char *const counts[] = { "live_bytes",  "live_blocks",     "pinned_bytes",
					      "allocations", "allocated_bytes", "frees" };
	json_t *object = json_object(), *sides[HW_SIDES];
	enum hw_side shown = change->sites[HW_AFTER] ? HW_AFTER : HW_BEFORE;

	for (enum hw_side side = 0; side < HW_SIDES; side++)
		sides[side] = change->sites[side] ? hw_json_site(comparison->analyses[side],
								 change->sites[side])
						  : json_null();
	for (size_t i = 0; i < sizeof places / sizeof *places; i++)
		json_object_set(object, places[i], json_object_get(sides[shown], places[i]));
	for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
		hw_set(object, counts[i],
		       hw_json_whole(hw_number_in(sides[HW_AFTER], counts[i]) -
				     hw_number_in(sides[HW_BEFORE], counts[i])));
	hw_set(object, "significant", json_boolean(is_significant(change)));
	hw_set(object, "live", json_change(HW_LIVE, &change->live));
	hw_set(object, "pinned", json_change(HW_SLAB_WASTE, &change->pinned));
	hw_set(object, "other_name",
	       hw_json_text(change->twin ? change->twin->call->function : NULL));
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		json_object_del(sides[side], "stack");
		hw_set(object, side == HW_BEFORE ? "before" : "after", sides[side]);
	}
	return object;
}

static json_t *json_gate(const struct hw_gate *gate)
{
	unsigned measure = gate->bound.measure;

	return json_pack("{ss so so ss sb so so}", "term", hw_measure_name(measure), "change",
			 json_amount(measure, gate->change), "allowed",
			 json_amount(measure, gate->allowed), "ruling",
			 hw_ruling_names[gate->ruling], "tripped", gate->ruling == HW_GATE_TRIPPED,
			 "pid", gate->pid ? hw_json_whole((double)gate->pid) : json_null(),
			 "summary", hw_json_text(hw_gate_in_words(gate).text));
}

/* Of the compared process itself, where `before` and `after` have its family's verdict. */
static json_t *json_run(const struct hw_comparison *comparison, enum hw_side side)
{
	const struct hw_diff_run *run = &comparison->diff.runs[side];
	double operations = comparison->diff.operations[side];

	return json_pack("{so ss ss so so sb so}", "recording",
			 hw_json_text(comparison->analyses[side]->query->path), "verdict",
			 hw_cause_names[run->verdict->cause], "confidence",
			 hw_confidence_names[run->verdict->confidence], "summary",
			 hw_json_text(hw_verdict_summary(run->profile, run->verdict).text),
			 "seconds",
			 hw_json_real(run->verdict->end->seconds - run->verdict->from_seconds, 6),
			 "recorded", hw_diff_run_was_recorded(run), "operations",
			 operations > 0 ? hw_json_whole(operations) : json_null());
}

json_t *hw_json_diff(const struct hw_comparison *comparison, size_t most_sites)
{
	const struct hw_diff *diff = &comparison->diff;
	size_t changed = 0;
	json_t *object = json_pack("{si ss}", "format", HW_JSON_FORMAT, "outcome",
				   hw_outcome_names[diff->outcome]);

	while (changed < diff->site_count && is_significant(&diff->sites[changed]))
		changed++;
	hw_set(object, "summary", hw_json_text(comparison->words.summary));
	hw_set(object, "problem",
	       hw_json_text(diff->problem == HW_HEALTHY ? NULL : hw_cause_names[diff->problem]));
	hw_set(object, "removed_share", hw_json_real(diff->removed_share + 0.0, 4));
	hw_set(object, "basis", json_string(hw_basis_names[diff->basis]));
	hw_set(object, "method", hw_json_text(comparison->words.method));
	hw_set(object, "operations", json_operations(diff));
	hw_set(object, "notes", hw_json_lines(&comparison->words.notes));
	hw_set(object, "gates",
	       HW_JSON_ARRAY(i, comparison->gate_count, json_gate(&comparison->gates[i])));
	hw_set(object, "change", json_differences(diff->measures));
	hw_set(object, "measures", json_measures(diff->measures));
	hw_set(object, "family",
	       !hw_diff_has_family(diff)
		       ? json_null()
		       : json_pack("{so so}", "rss",
				   json_change(HW_MEASURE_RSS, &diff->family_bytes), "peak",
				   json_change(HW_MEASURE_PEAK, &diff->family_peak)));
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_set(object, side == HW_BEFORE ? "before" : "after",
		       hw_json_member_verdict(comparison->roots[side], comparison->analyses[side]));
	hw_set(object, "runs",
	       json_pack("[o o]", json_run(comparison, HW_BEFORE), json_run(comparison, HW_AFTER)));
	hw_set(object, "changed_site_count", json_integer((json_int_t)changed));
	hw_set(object, "bins", HW_JSON_ARRAY(i, diff->class_count, json_bin(&diff->classes[i])));
	hw_set(object, "sites",
	       HW_JSON_ARRAY(i, MIN(diff->site_count, most_sites),
			     json_site_change(comparison, &diff->sites[i])));
	return object;
}
