/* Non-heap: memory that never passed through malloc. */
#include "stats/verdict/non_heap.h"

#include <math.h>
#include <stdlib.h>

#define GROWN_SHARE 0.15
/* Mappings or threads that one owner must add in the window's second half to be piling them up. */
#define LEAST_PILED 4

static const struct kind {
	enum hw_term term;
	const char *name;
	/* Every program has code and stacks, and pages more of them in as it runs. */
	double least_growth_bytes, least_level_bytes;
} kinds[] = {
	{ HW_OTHER_ANONYMOUS, "anonymous memory outside malloc", 3 * HW_MIB, 32 * HW_MIB },
	{ HW_STACKS, "thread stacks", 3 * HW_MIB, 24 * HW_MIB },
	{ HW_FILES, "mapped files and shared memory", 12 * HW_MIB, 64 * HW_MIB },
};

#define KINDS (sizeof kinds / sizeof *kinds)

/* A JavaScript heap has findings of its own. */
static void leave_out_script(const struct hw_inquiry *inquiry, struct hw_outside_part *part,
			     struct hw_series *series)
{
	const struct hw_profile *profile = inquiry->profile;
	double last_bytes = hw_profile_last(profile)->managed_resident_bytes;

	part->managed_bytes = hw_script_explained_bytes(inquiry);
	part->now_bytes -= part->managed_bytes;
	for (size_t point = 0; part->managed_bytes > 0 && point < series->count; point++) {
		double then_bytes = profile->points[point]->managed_resident_bytes;
		double growth = fmin(last_bytes - then_bytes, part->managed_bytes);

		series->bytes[point] = fmax(series->bytes[point] - part->managed_bytes + growth, 0);
		part->script_growth_bytes =
			point == series->warm ? growth : part->script_growth_bytes;
	}
}

/* The bytes of a part that are a finding. */
static double bytes_found(const struct hw_inquiry *inquiry, const struct kind *kind,
			  const struct hw_outside_part *part)
{
	const struct hw_trend *trend = &part->trend;
	double bytes = part->now_bytes;

	if (trend->floor == HW_FLOOR_RISING)
		return fmin(trend->growth_bytes, bytes);
	if (bytes >= kind->least_level_bytes && hw_is_material(inquiry, bytes, 0.4))
		return bytes;

	double moved = trend->growth_bytes +
		       (trend->falls > 1 ? trend->swing_bytes : trend->above_floor_bytes);
	return moved >= 3 * kind->least_growth_bytes && hw_is_material(inquiry, moved, GROWN_SHARE)
		       ? fmin(moved, bytes)
		       : 0;
}

static bool piles_up(const struct hw_inquiry *inquiry, const struct hw_outside_part *part)
{
	size_t count;
	struct hw_mapping *mappings = hw_mappings_list(inquiry->profile, false, &count);
	bool found = false;

	for (const struct hw_mapping *at = mappings; at < mappings + count; at++)
		found |= at->owned && hw_mapping_term(at) == part->term &&
			 !(part->managed_bytes > 0 && at->runtime && at->runtime->is_v8) &&
			 at->late_growth_count >= LEAST_PILED &&
			 fmin(at->site.growth_bytes, 3 * at->late_growth_bytes) >=
				 hw_least_leak_bytes(inquiry) / 2;
	free(mappings);
	return found;
}

/*
 * A rise as small as the least leak is a finding if one owner piles up mappings or threads. Any
 * other may be pages in their first use, and then no leak at its pace has been ruled out.
 */
static void judge_small_rise(const struct hw_inquiry *inquiry, const struct hw_series *series,
			     struct hw_outside_part *part)
{
	double *bound = &inquiry->verdict->least_leak_bytes_per_second;
	struct hw_trend trend;

	hw_trend_of(series, hw_least_leak_bytes(inquiry), &trend);
	if (trend.floor == HW_FLOOR_RISING && trend.confidence > HW_LOW && piles_up(inquiry, part))
		part->trend = trend;
	else if ((trend.floor == HW_FLOOR_RISING || trend.floor == HW_FLOOR_PAUSED) &&
		 (part->term != HW_FILES || trend.confidence == HW_HIGH)) /* code comes in fits */
		*bound = fmax(*bound, 1.5 * trend.bytes_per_second);
}

static void judge(const struct hw_inquiry *inquiry, const struct kind *kind,
		  struct hw_outside_part *part)
{
	struct hw_series series;

	*part = (struct hw_outside_part){ .term = kind->term,
					  .name = kind->name,
					  .now_bytes = (double)inquiry->ledger[kind->term] };
	hw_profile_term_series(inquiry->profile, 1u << kind->term, &series);
	if (kind->term == HW_OTHER_ANONYMOUS)
		leave_out_script(inquiry, part, &series);
	hw_trend_of(&series, fmax(kind->least_growth_bytes, hw_least_leak_bytes(inquiry)),
		    &part->trend);
	if (part->trend.floor == HW_FLOOR_LEVEL)
		judge_small_rise(inquiry, &series, part);
	part->bytes = bytes_found(inquiry, kind, part);
}

/* A worker answers for its own copies, and a parent for its whole family's. */
static double judge_copying(const struct hw_inquiry *inquiry, struct hw_trend *trend)
{
	struct hw_outside *outside = &inquiry->verdict->outside;
	const struct hw_copying *copying = &outside->copying;
	const struct hw_workers *family = &outside->family;

	if (family->is_finding) {
		bool growing = family->bytes_per_second > 0;

		*trend = (struct hw_trend){ .floor = growing ? HW_FLOOR_RISING : HW_FLOOR_SETTLED,
					    .shape = growing ? HW_GROWING : HW_PLATEAU,
					    .confidence = HW_MEDIUM,
					    .bytes_per_second = family->bytes_per_second };
		outside->copying_is_finding = true;
		return family->lasting_bytes;
	}
	*trend = copying->trend;
	outside->copying_is_finding = inquiry->profile->recording->facts[HW_FACT_FORKED] &&
				      copying->notable &&
				      copying->trend.floor != HW_FLOOR_UNSETTLED &&
				      hw_is_material(inquiry, copying->copied_bytes, GROWN_SHARE);
	return outside->copying_is_finding ? copying->copied_bytes : 0;
}

static void take_shape(struct hw_finding *finding, const struct hw_trend *lead)
{
	finding->shape = lead->floor == HW_FLOOR_PAUSED || lead->floor == HW_FLOOR_UNSETTLED
				 ? HW_GROWING
				 : lead->shape;
	finding->confidence = lead->floor == HW_FLOOR_LEVEL ? HW_MEDIUM : lead->confidence;
}

static void add_parts(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      struct hw_outside_part parts[KINDS], size_t largest)
{
	size_t count;
	struct hw_mapping *mappings = hw_mappings_list(inquiry->profile, false, &count);

	for (size_t turn = 0; turn < KINDS; turn++) {
		struct hw_outside_part *part = &parts[(largest + turn) % KINDS];

		if (part->bytes == 0)
			continue;
		hw_non_heap_blame(inquiry, finding, part, mappings, count);
		hw_non_heap_tell(inquiry, finding, part);
		if (part->trend.floor == HW_FLOOR_RISING || part->trend.floor == HW_FLOOR_PAUSED) {
			finding->shape = HW_GROWING;
			finding->bytes_per_second += part->trend.bytes_per_second;
		}
	}
	free(mappings);
	finding->resident_bytes_per_second = finding->bytes_per_second;
}

void hw_rule_non_heap(struct hw_inquiry *inquiry)
{
	struct hw_outside *outside = &inquiry->verdict->outside;
	struct hw_trend copying;
	struct hw_outside_part parts[KINDS];
	double copied_bytes = judge_copying(inquiry, &copying), total = copied_bytes;
	size_t largest = 0;

	for (size_t i = 0; i < KINDS; i++) {
		judge(inquiry, &kinds[i], &parts[i]);
		total += parts[i].bytes;
		if (kinds[i].term == HW_STACKS && parts[i].bytes == 0)
			hw_non_heap_note_ended(inquiry);
		else if (kinds[i].term == HW_STACKS)
			hw_non_heap_absorb_threads_leak(inquiry, &parts[i]);
		largest = parts[i].bytes > parts[largest].bytes ? i : largest;
	}
	if (total == 0)
		return;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_NON_HEAP, total);
	bool copying_leads = copied_bytes > parts[largest].bytes;
	take_shape(finding, copying_leads ? &copying : &parts[largest].trend);
	if (copying_leads)
		hw_non_heap_tell_copying(outside, finding);
	add_parts(inquiry, finding, parts, largest);
	if (copied_bytes > 0 && !copying_leads)
		hw_non_heap_tell_copying(outside, finding);
	finding->growing = finding->shape == HW_GROWING;
	hw_line(&finding->evidence, "Live blocks from malloc come to %s.",
		HW_BYTES(inquiry->ledger[HW_LIVE]));
	if (!copying_leads) {
		hw_non_heap_sum_up(inquiry, finding, &parts[largest]);
		return;
	}
	/* It is sampled, and a relative that lets go of a page looks the same. */
	finding->confidence = finding->confidence == HW_HIGH ? HW_MEDIUM : finding->confidence;

	double rate = finding->growing ? copying.bytes_per_second : 0;
	finding->bytes_per_second += rate;
	outside->family_bytes_per_second = outside->family.is_finding ? rate : 0;
	hw_non_heap_sum_up_copying(outside, finding);
}
