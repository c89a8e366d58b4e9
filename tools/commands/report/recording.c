/* One recording's part of the document. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/bins.h"
#include "stats/report/ages.h"
#include "stats/report/flame.h"
#include "stats/report/history.h"
#include "stats/report/leaders.h"
#include "tools/commands/report/document.h"
#include "tools/views/churn.h"
#include "tools/views/mappings.h"
#include "tools/views/verdict.h"
#include "tools/words/remainders.h"
#include "tools/words/risk.h"

#define MOST_BINS 24
#define MOST_CHURN_GROUPS 20
#define MOST_KILLS 20
#define MOST_MARKS 200

static json_t *json_curve(const struct hw_history *history, const double *values, int decimals)
{
	return HW_JSON_ARRAY(i, history->count,
			     isnan(values[i]) ? json_null()
			     : decimals       ? hw_json_real(values[i], decimals)
					      : hw_json_whole(values[i]));
}

static bool was_measured(const struct hw_history *history, const double *values)
{
	for (size_t point = 0; point < history->count; point++)
		if (!isnan(values[point]))
			return true;
	return false;
}

static json_t *json_parts(const struct hw_history *history)
{
	json_t *parts = json_object();
	int64_t ledger[HW_TERMS];

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		hw_set(parts, hw_term_names[term], json_array());
	for (size_t i = 0; i < history->count; i++) {
		hw_snapshot_parts(history->snapshots[i], ledger);
		for (enum hw_term term = 0; term < HW_TERMS; term++)
			json_array_append_new(json_object_get(parts, hw_term_names[term]),
					      json_integer(ledger[term]));
	}
	return parts;
}

static json_t *json_history(const struct hw_history *history)
{
	const struct hw_snapshot *const *points = history->snapshots;
	json_t *object = json_object(), *ledger = json_object();

	hw_set(object, "seconds",
	       HW_JSON_ARRAY(i, history->count, hw_json_real(points[i]->seconds, 6)));
	hw_set(object, "rss_bytes",
	       HW_JSON_ARRAY(i, history->count, json_integer(points[i]->rss_bytes)));
	hw_set(object, "ledger", ledger);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		hw_set(ledger, hw_term_names[term],
		       HW_JSON_ARRAY(i, history->count, json_integer(points[i]->ledger[term])));
	hw_set(object, "parts", json_parts(history));
	for (enum hw_track track = 0; track < HW_TRACKS; track++)
		hw_set(object, hw_track_names[track],
		       was_measured(history, history->tracks[track])
			       ? json_curve(history, history->tracks[track],
					    strstr(hw_track_names[track], "_bytes") ? 0 : 6)
			       : json_null());
	return object;
}

/* Those in the window. Very many are thinned evenly. */
static json_t *json_marks(const struct hw_analysis *analysis)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_snapshot *start = analysis->profile.snapshots;
	const struct hw_mark *mark = recording->marks, *past = mark + recording->mark_count;
	json_t *list = json_array();

	while (mark < past && start->number > 0 &&
	       mark->seconds <= recording->snapshot_seconds[start->number - 1])
		mark++;
	while (mark < past && past[-1].seconds > hw_profile_last(&analysis->profile)->seconds)
		past--;
	for (ptrdiff_t i = 0; i < past - mark; i += 1 + (past - mark - 1) / MOST_MARKS)
		json_array_append_new(
			list, hw_json_event(fmax(mark[i].seconds, start->seconds), mark[i].name));
	return list;
}

static void add_kill(json_t *kills, double seconds, const char *name)
{
	json_array_append_new(kills, hw_json_event(seconds, name));
}

static json_t *json_kills(const struct hw_analysis *analysis, const struct hw_history *history)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_snapshot *last = history->snapshots[history->count - 1];
	const double *counted = history->tracks[HW_TRACK_OOM_KILLS];
	json_t *kills = json_array();

	for (size_t point = 1; point < history->count && json_array_size(kills) < MOST_KILLS;
	     point++)
		if (counted[point] > counted[point - 1])
			add_kill(kills, history->snapshots[point]->seconds,
				 "OOM kill in its cgroup");
	if (last->number + 1 < recording->snapshot_count)
		return kills;
	if (recording->facts[HW_FACT_KILLED_BY_OOM])
		add_kill(kills, last->seconds, "OOM-killed");
	else if (recording->facts[HW_FACT_KILL_SIGNAL])
		add_kill(kills, last->seconds,
			 hw_words("killed by signal %d", (int)recording->facts[HW_FACT_KILL_SIGNAL])
				 .text);
	return kills;
}

static const char *telling_figure(const struct hw_verdict *verdict)
{
	static const char *const figures[HW_CAUSES] = {
		[HW_LEAK] = "growth_bytes",     [HW_CACHE] = "growth_bytes",
		[HW_WORKLOAD] = "peak_bytes",   [HW_FRAGMENTATION] = "pinned_bytes",
		[HW_CHURN] = "allocated_bytes",
	};

	if (verdict->cause == HW_ALLOCATOR && verdict->findings->site_count &&
	    verdict->findings->sites->pinned_bytes > verdict->findings->sites->live_bytes)
		return "pinned_bytes";
	return figures[verdict->cause] ?: "live_bytes";
}

static json_t *json_ages(const struct hw_age_bands *bands)
{
	return HW_JSON_ARRAY(i, bands->count,
			     json_pack("{so so so}", "under_seconds",
				       hw_json_real(bands->bands[i].under_seconds, 3), "live_bytes",
				       hw_json_whole(bands->bands[i].live_bytes), "freed_bytes",
				       hw_json_whole(bands->bands[i].freed_bytes)));
}

static bool is_ever_above_zero(const struct hw_history *history, const double *values)
{
	for (size_t point = 0; point < history->count; point++)
		if (values[point] > 0)
			return true;
	return false;
}

static json_t *json_sites(const struct hw_analysis *analysis, const struct hw_leaders *leaders,
			  const struct hw_history *history)
{
	json_t *list = json_array();

	for (size_t i = 0; i < leaders->count; i++) {
		json_t *site = hw_json_site(analysis, &leaders->sites[i]);
		const double *pinned = history->site_pinned_bytes[i];
		struct hw_age_bands bands;

		hw_set(site, "curve", json_curve(history, history->site_live_bytes[i], 0));
		hw_set(site, "pinned_curve",
		       is_ever_above_zero(history, pinned) ? json_curve(history, pinned, 0)
							   : json_null());
		hw_age_bands_of(&bands, &analysis->profile, &leaders->sites[i]);
		hw_set(site, "ages", json_ages(&bands));
		json_array_append_new(list, site);
	}
	return list;
}

static json_t *json_mappings(const struct hw_analysis *analysis, const struct hw_leaders *leaders,
			     const struct hw_history *history)
{
	json_t *list = json_array();

	for (size_t i = 0; i < leaders->mapping_count; i++) {
		if (!is_ever_above_zero(history, history->mapping_bytes[i]))
			continue;
		json_t *mapping = hw_json_mapping(analysis, &leaders->mappings[i]);
		hw_set(mapping, "term",
		       json_string(hw_term_names[hw_mapping_term(&leaders->mappings[i])]));
		hw_set(mapping, "curve", json_curve(history, history->mapping_bytes[i], 0));
		json_array_append_new(list, mapping);
	}
	return list;
}

static json_t *json_bins(const struct hw_analysis *analysis, const struct hw_history *history)
{
	static struct hw_bin bins[HW_CLASSES];
	size_t count = hw_bins_build(&analysis->profile, bins, MOST_BINS);
	json_t *list = json_array();

	/* A class of large blocks has no slabs to fragment. */
	for (const struct hw_bin *bin = bins; bin < bins + MIN(count, MOST_BINS); bin++) {
		if (bin->waste_bytes == 0)
			continue;
		json_t *object = hw_json_bin(analysis, bin);
		hw_set(object, "curve",
		       json_curve(history, history->class_utilization[bin->size_class], 4));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *json_flame(const struct hw_analysis *analysis)
{
	static struct hw_flame flame;
	json_t *list = json_array();

	hw_check_memory(hw_flame_build(&flame, &analysis->profile));
	for (const struct hw_flame_node *node = flame.nodes; node < flame.nodes + flame.count;
	     node++) {
		json_t *object = json_pack(
			"{so so sb}", "name",
			hw_json_text(
				node->call
					? hw_call_name(&analysis->file.recording, node->call).text
					: "all"),
			"parent", node->call ? json_integer(node->parent) : json_null(), "site",
			node->is_site);

		for (enum hw_flame_weight weight = 0; weight < HW_FLAME_WEIGHTS; weight++)
			hw_set(object, hw_flame_weight_names[weight],
			       hw_json_whole(node->bytes[weight]));
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *json_churn(const struct hw_analysis *analysis)
{
	static const enum hw_churn_grouping groupings[] = { HW_GROUP_BY_MODULE, HW_GROUP_BY_FILE,
							    HW_GROUP_BY_SITE, HW_GROUP_BY_LABEL };
	json_t *list = json_array();

	for (size_t i = 0; i < sizeof groupings / sizeof *groupings; i++)
		if (groupings[i] != HW_GROUP_BY_LABEL || analysis->file.recording.label_count > 0)
			json_array_append_new(
				list, hw_json_churn(analysis, groupings[i], MOST_CHURN_GROUPS));
	return list;
}

json_t *hw_report_recording(const struct hw_analysis *root)
{
	const struct hw_analysis *analysis = root->family.lead;
	const struct hw_verdict *verdict = &analysis->verdict;
	static struct hw_leaders leaders;
	static struct hw_history history;
	struct hw_lines risks;
	json_t *object = json_object();

	if (hw_leaders_choose(&leaders, &analysis->profile, verdict) != 0 ||
	    hw_history_build(&history, &analysis->profile, &verdict->container, &leaders) != 0)
		hw_die("out of memory");
	hw_set(object, "verdict", hw_json_lead_verdict(root));
	hw_set(object, "history", json_history(&history));
	hw_set(object, "marks", json_marks(analysis));
	hw_set(object, "kills", json_kills(analysis, &history));
	hw_set(object, "site_count", json_integer((json_int_t)leaders.count_of_all));
	hw_set(object, "ranked_by", json_string(telling_figure(verdict)));
	hw_set(object, "sites", json_sites(analysis, &leaders, &history));
	hw_set(object, "mappings", json_mappings(analysis, &leaders, &history));
	hw_set(object, "flame", json_flame(analysis));
	hw_set(object, "sees_waste",
	       json_boolean(verdict->end->ledger[HW_SLAB_WASTE] > 0 ||
			    (hw_profile_seen_as(&analysis->profile) != HW_ALLOCATOR_PLAIN &&
			     hw_has(object, "verdict.process.allocator"))));
	hw_set(object, "bins", json_bins(analysis, &history));
	hw_set(object, "remainders",
	       json_pack("{ss ss ss}", "sites", hw_remainder_of_sites(&analysis->profile).text,
			 "mappings",
			 hw_remainder_of_some_mappings(&analysis->profile, leaders.mapping_bytes)
				 .text,
			 "bins", hw_remainder_of_bins(&analysis->profile).text));
	hw_set(object, "churn", json_churn(analysis));
	hw_risks_list(&risks, &analysis->profile, verdict);
	hw_set(object, "risks", hw_json_lines(&risks));
	hw_report_add_commands(object, root);
	return object;
}
