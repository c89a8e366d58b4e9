#include "tools/commands/top/picture.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/top/rates.h"
#include "tools/views/json.h"
#include "tools/views/verdict.h"

#define HISTORY_POINTS 240
#define RECENT_SECONDS 10

const char *const hw_top_order_names[HW_TOP_ORDERS] = { "live", "growth", "pinned", "churn" };

static json_t *brief_frame(json_t *frame)
{
	const char *function = json_string_value(json_object_get(frame, "function"));
	const char *file = json_string_value(json_object_get(frame, "file"));
	const char *module = json_string_value(json_object_get(frame, "module")) ?: "";
	json_int_t line = json_integer_value(json_object_get(frame, "line"));
	json_int_t offset = json_integer_value(json_object_get(frame, "offset"));

	return json_pack("{so so}", "name",
			 function  ? json_string(function)
			 : *module ? json_sprintf("%s+0x%llx", module, offset)
				   : json_string("code with no stack"),
			 "place",
			 file && line ? json_sprintf("%s:%lld", file, line)
				      : json_string(function ? module : ""));
}

struct ranker {
	const struct hw_analysis *analysis;
	double *rates; /* by site */
};

static double rate_of(const struct ranker *ranker, const struct hw_site *site)
{
	return ranker->rates[ranker->analysis->attribution.site_of_stack[site->stack]];
}

/* A whole stack for each of hundreds of sites would be slow to take in between two keys. */
static json_t *brief_site(const struct ranker *ranker, const struct hw_site *site)
{
	json_t *whole = hw_json_site(ranker->analysis, site), *brief = brief_frame(whole);
	json_t *frames = json_object_get(whole, "stack"), *stack = json_array();

	for (size_t i = 0; i < json_array_size(frames); i++)
		json_array_append_new(stack, brief_frame(json_array_get(frames, i)));
	json_object_update_new(
		brief,
		json_pack("{so so so so so sO so}", "live_bytes", hw_json_whole(site->live_bytes),
			  "live_blocks", hw_json_whole(site->live_blocks), "growth_bytes",
			  hw_json_whole(site->growth_bytes), "pinned_bytes",
			  hw_json_whole(site->pinned_bytes), "allocated_bytes_per_second",
			  hw_json_whole(rate_of(ranker, site)), "stack_truncated",
			  json_object_get(whole, "stack_truncated"), "stack", stack));
	json_decref(whole);
	return brief;
}

static int compare_rates(const void *a, const void *b, void *context)
{
	double one = rate_of(context, a), other = rate_of(context, b);

	return (one < other) - (one > other);
}

static json_t *ranked_sites(struct ranker *ranker, size_t most)
{
	static const enum hw_site_order orders[HW_TOP_ORDERS] = { HW_BY_LIVE, HW_BY_GROWTH,
								  HW_BY_PINNED, HW_BY_ALLOCATIONS };
	const struct hw_analysis *analysis = ranker->analysis;
	struct hw_site *sites =
		hw_need(calloc(analysis->attribution.site_count + 1, sizeof *sites));
	json_t *lists = json_object();

	for (enum hw_top_order order = 0; order < HW_TOP_ORDERS; order++) {
		size_t count = hw_sites_all(&analysis->profile, orders[order], sites);
		json_t *list = json_array();

		if (order == HW_TOP_CHURN)
			qsort_r(sites, count, sizeof *sites, compare_rates, ranker);
		for (size_t i = 0; i < MIN(count, most); i++)
			json_array_append_new(list, brief_site(ranker, &sites[i]));
		json_object_set_new(lists, hw_top_order_names[order], list);
	}
	free(sites);
	return lists;
}

/* At even steps of time: the most RSS within each step, and the live bytes at its end. */
static json_t *history(const struct hw_profile *profile)
{
	const struct hw_snapshot *snapshot = profile->snapshots, *last = hw_profile_last(profile);
	double start = snapshot->seconds, step = (last->seconds - start) / HISTORY_POINTS;
	json_t *rss = json_array(), *live = json_array();

	for (int point = 1; point <= HISTORY_POINTS; point++) {
		int64_t most = 0;

		while (snapshot < last &&
		       (point == HISTORY_POINTS || snapshot[1].seconds <= start + step * point)) {
			snapshot++;
			most = MAX(most, snapshot->rss_bytes);
		}
		json_array_append_new(rss, json_integer(most ?: snapshot->rss_bytes));
		json_array_append_new(live, json_integer(snapshot->ledger[HW_LIVE]));
	}
	return json_pack("{so so}", "rss_bytes", rss, "live_bytes", live);
}

json_t *hw_top_picture_take(const struct hw_query *query)
{
	static struct hw_analysis root;

	hw_analysis_require(&root, query, query->path, HW_DEPTH_VERDICT);

	const struct hw_analysis *lead = root.family.lead;
	/* What a running process did long ago is no longer churn. */
	double recent = lead->file.being_written && !query->from
				? fmin(RECENT_SECONDS, lead->verdict.end->seconds / 2)
				: INFINITY;
	struct ranker ranker = { lead, hw_need(calloc(lead->attribution.site_count + 1,
						      sizeof(double))) };
	recent = hw_recent_site_rates(&lead->profile, recent, ranker.rates);
	if (recent < 0)
		hw_die("out of memory");
	json_t *picture =
		json_pack("{si sb so so so so}", "format", HW_JSON_FORMAT, "being_written",
			  root.family.being_written, "verdict", hw_json_lead_verdict(&root),
			  "history", history(&lead->profile), "churn_seconds",
			  hw_json_real(recent, 3), "sites", ranked_sites(&ranker, query->top));
	free(ranker.rates);
	hw_analysis_close(&root);
	return picture;
}

json_t *hw_top_picture_sites(json_t *picture, enum hw_top_order order)
{
	return json_object_get(json_object_get(picture, "sites"), hw_top_order_names[order]);
}
