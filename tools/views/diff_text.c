#include <math.h>
#include <string.h>

#include "tools/commands/diff/comparison.h"
#include "tools/views/site_text.h"
#include "tools/words/verdict.h"

#define MOST_CLASSES 5
#define NAME_COLUMNS 18
#define FIGURE_COLUMNS 13

static enum hw_style style_of(enum hw_outcome outcome)
{
	if (outcome == HW_OUTCOME_GONE || outcome == HW_OUTCOME_SMALLER)
		return HW_GREEN;
	if (outcome == HW_OUTCOME_WORSE || outcome == HW_OUTCOME_NEW)
		return HW_RED;
	return outcome == HW_OUTCOME_MOVED ? HW_YELLOW : HW_BOLD;
}

static void print_run(struct hw_page *page, const struct hw_comparison *comparison,
		      enum hw_side side)
{
	const struct hw_verdict *verdict = comparison->diff.runs[side].verdict;
	char operations[64] = "", confidence[32] = "";

	if (comparison->diff.operations[side] > 0)
		snprintf(operations, sizeof operations, " and %s operations",
			 HW_COUNT(comparison->diff.operations[side]));
	if (verdict->cause != HW_INCONCLUSIVE)
		snprintf(confidence, sizeof confidence, " (%s confidence)",
			 hw_confidence_names[verdict->confidence]);
	hw_print_label(page, side == HW_BEFORE ? "Before" : "After");
	hw_print(page, HW_BOLD, "%s", hw_cause_names[verdict->cause]);
	hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s in %s, over %s%s: %s", confidence,
			 comparison->analyses[side]->query->path,
			 HW_SECONDS(verdict->end->seconds - verdict->from_seconds), operations,
			 hw_verdict_summary(comparison->diff.runs[side].profile, verdict).text);
}

static bool is_adjusted(const struct hw_change *change, enum hw_side side)
{
	return fabs(change->fair[side] - change->measured[side]) >
	       0.02 * fabs(change->measured[side]);
}

static void print_figures(struct hw_page *page, const char *name, unsigned measure,
			  const struct hw_change *change)
{
	double sure = hw_change_sure(change);

	hw_print(page, HW_PLAIN, "%-*s ", NAME_COLUMNS, name);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_print(page, HW_PLAIN, "%*s%c", FIGURE_COLUMNS - 1,
			 hw_measure_in_words(measure, change->fair[side]).text,
			 is_adjusted(change, side) ? '*' : ' ');
	hw_print(page,
		 sure > 0   ? HW_RED
		 : sure < 0 ? HW_GREEN
			    : HW_FAINT,
		 "%*s", FIGURE_COLUMNS,
		 hw_measure_change_in_words(measure, hw_change_fair(change)).text);
}

/* The others are counted, and differ between runs only by chance. */
static const char *error_name(unsigned measure)
{
	return measure == HW_LIVE || measure == HW_ROUNDING || measure == HW_MEASURE_GROWTH ||
			       measure == HW_MEASURE_ALLOCATIONS
		       ? "sampling error"
		       : "noise";
}

static void print_row(struct hw_page *page, const char *name, unsigned measure,
		      const struct hw_change *change)
{
	double fair = hw_change_fair(change), percent = 100 * fair / fabs(change->fair[HW_BEFORE]);
	const char *lead = "  * measured ";

	print_figures(page, name, measure, change);
	if (hw_change_sure(change) == 0 && fair != 0)
		hw_print(page, HW_FAINT, "  within %s", error_name(measure));
	else if (fair != 0 && percent < 1000)
		hw_print(page, HW_PLAIN, "  %+.0f%%",
			 percent > -100 ? fmax(percent, -99) : percent);
	for (enum hw_side side = 0; side < HW_SIDES && measure >= HW_TERMS; side++)
		if (is_adjusted(change, side)) {
			hw_print(page, HW_FAINT, "%s%s", lead,
				 hw_measure_in_words(measure, change->measured[side]).text);
			lead = ", ";
		}
	hw_print_newline(page);
}

static void print_heading(struct hw_page *page, const char *name, const char *more)
{
	hw_print_newline(page);
	hw_print(page, HW_BOLD, "%-*s%*s%*s%*s%s", NAME_COLUMNS, name, FIGURE_COLUMNS, "before",
		 FIGURE_COLUMNS, "after", FIGURE_COLUMNS + 1, "change", more);
	hw_print_newline(page);
}

static void print_measures(struct hw_page *page, const struct hw_change *measures)
{
	static const char *const names[] = { "RSS", "peak RSS", "growth", "CPU time",
					     "allocations" };
	char name[32];

	print_heading(page, "", "");
	print_row(page, names[0], HW_MEASURE_RSS, &measures[HW_MEASURE_RSS]);
	for (enum hw_term term = 0; term < HW_TERMS; term++) {
		snprintf(name, sizeof name, "  %s", hw_term_names[term]);
		if (measures[term].measured[HW_BEFORE] != 0 ||
		    measures[term].measured[HW_AFTER] != 0)
			print_row(page, name, term, &measures[term]);
	}
	for (unsigned measure = HW_MEASURE_PEAK; measure < HW_MEASURES; measure++)
		print_row(page, names[measure - HW_TERMS], measure, &measures[measure]);
}

static bool print_classes(struct hw_page *page, const struct hw_diff *diff)
{
	size_t shown = 0;
	char name[64];

	for (; shown < diff->class_count && shown < MOST_CLASSES; shown++) {
		const struct hw_class_change *bin = &diff->classes[shown];
		const struct hw_change *changes[] = { &bin->live, &bin->waste };

		if (hw_change_sure(&bin->live) == 0 && hw_change_sure(&bin->waste) == 0)
			break;
		if (shown == 0)
			print_heading(page, "Size classes", "");
		for (size_t i = 0; i < 2; i++) {
			snprintf(name, sizeof name, "  %s %s", HW_BYTES(bin->size),
				 i ? "waste" : "live");
			if (hw_change_sure(changes[i]) != 0)
				print_row(page, name, HW_LIVE, changes[i]);
		}
	}
	return shown > 0;
}

static void print_site_change(struct hw_page *page, const struct hw_comparison *comparison,
			      const struct hw_site_change *site)
{
	const struct hw_change *changes[] = { &site->live, &site->pinned };
	enum hw_side side = site->sites[HW_AFTER] ? HW_AFTER : HW_BEFORE;

	for (size_t i = 0; i < 2; i++) {
		if (hw_change_sure(changes[i]) == 0)
			continue;
		print_figures(page, i ? "  pinned" : "  live", HW_LIVE, changes[i]);
		hw_print(page, HW_PLAIN, "  ");
		hw_print_site(page, comparison->analyses[side], site->sites[side]);
	}
}

static bool print_sites(struct hw_page *page, const struct hw_comparison *comparison, size_t most)
{
	const struct hw_diff *diff = &comparison->diff;
	struct hw_page wide = *page; /* a table's rows may wrap, where a paragraph's should not */
	size_t changed = 0;

	while (changed < diff->site_count && (hw_change_sure(&diff->sites[changed].live) != 0 ||
					      hw_change_sure(&diff->sites[changed].pinned) != 0))
		changed++;
	if (changed > 0)
		print_heading(page, "Sites", "  site");
	wide.width += 24;
	for (size_t i = 0; i < changed && i < most; i++)
		print_site_change(&wide, comparison, &diff->sites[i]);
	if (changed > most)
		hw_print_wrapped(page, 2, "and %zu more; `--top all` lists them", changed - most);
	return changed > 0;
}

static void print_gate(struct hw_page *page, const struct hw_gate *gate)
{
	bool tripped = gate->ruling == HW_GATE_TRIPPED;
	struct hw_lines lines = { 0 };

	hw_gate_tell(&lines, gate);
	hw_print(page, tripped ? HW_RED : HW_GREEN, tripped ? "FAIL" : "Pass");
	hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s", lines.text[0]);
}

void hw_print_diff(FILE *out, const struct hw_comparison *comparison, size_t most_sites)
{
	const struct hw_diff *diff = &comparison->diff;
	struct hw_page page = hw_page_on(out);

	hw_print(&page, style_of(diff->outcome), "%s", hw_outcome_names[diff->outcome]);
	hw_print_wrapped(&page, 0, ": %s", comparison->words.summary);
	hw_print_newline(&page);
	print_run(&page, comparison, HW_BEFORE);
	print_run(&page, comparison, HW_AFTER);
	if (!hw_diff_run_was_recorded(&diff->runs[HW_BEFORE]) ||
	    !hw_diff_run_was_recorded(&diff->runs[HW_AFTER]))
		return;
	print_measures(&page, diff->measures);

	bool classes = print_classes(&page, diff),
	     sites = print_sites(&page, comparison, most_sites);
	hw_print_newline(&page);
	hw_print_label(&page, "Basis");
	hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s %s", comparison->words.method,
			 hw_diff_legend(sites, classes));
	hw_print_lines(&page, "Note", &comparison->words.notes);
	for (size_t i = 0; i < comparison->gate_count; i++)
		print_gate(&page, &comparison->gates[i]);
}
