#include "tools/commands/top/picture.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/top/rates.h"
#include "tools/views/site_text.h"
#include "tools/views/verdict.h"

#define HISTORY_POINTS 240
#define RECENT_SECONDS 10

const char *const hw_top_order_names[HW_TOP_ORDERS] = { "live", "growth", "pinned", "churn" };

static json_t *brief_frame(json_t *frame)
{
	const char *function = hw_text_in(frame, "function"), *file = hw_text_in(frame, "file");
	double line = hw_number_in(frame, "line");

	return json_pack("{so so}", "name",
			 hw_json_text(*function ? function : hw_frame_name(frame).text), "place",
			 *file && line > 0
				 ? json_sprintf("%s:%.0f", file, line)
				 : json_string(*function ? hw_text_in(frame, "module") : ""));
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
	json_t *frames = hw_at(whole, "stack");

	hw_set(brief, "live_bytes", hw_json_whole(site->live_bytes));
	hw_set(brief, "live_blocks", hw_json_whole(site->live_blocks));
	hw_set(brief, "growth_bytes", hw_json_whole(site->growth_bytes));
	hw_set(brief, "pinned_bytes", hw_json_whole(site->pinned_bytes));
	hw_set(brief, "allocated_bytes_per_second", hw_json_whole(rate_of(ranker, site)));
	hw_set(brief, "stack_truncated", json_boolean(hw_has(whole, "stack_truncated")));
	hw_set(brief, "stack",
	       HW_JSON_ARRAY(i, json_array_size(frames), brief_frame(json_array_get(frames, i))));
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

		if (order == HW_TOP_CHURN)
			qsort_r(sites, count, sizeof *sites, compare_rates, ranker);
		hw_set(lists, hw_top_order_names[order],
		       HW_JSON_ARRAY(i, MIN(count, most), brief_site(ranker, &sites[i])));
	}
	free(sites);
	return lists;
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
	json_t *picture = json_pack(
		"{si sb so so so so}", "format", HW_JSON_FORMAT, "being_written",
		root.family.being_written, "verdict", hw_json_lead_verdict(&root), "history",
		hw_json_history(&lead->profile, HISTORY_POINTS), "churn_seconds",
		hw_json_real(recent, 3), "sites", ranked_sites(&ranker, query->top));
	free(ranker.rates);
	hw_analysis_close(&root);
	return picture;
}

json_t *hw_top_picture_sites(json_t *picture, enum hw_top_order order)
{
	return json_object_get(json_object_get(picture, "sites"), hw_top_order_names[order]);
}
