#include "stats/report/owners.h"

#include <math.h>
#include <stdlib.h>

#include "stats/pinning.h"

/* Of a survey or a census. */
struct reading {
	uint64_t number;
	size_t point;
};

struct hw_owners {
	struct hw_history *history;
	const struct hw_leaders *leaders;
	const struct hw_profile *profile;
	/* The profile as it stood at a point, as far as pinning reads it. */
	struct hw_profile earlier;
	/* A leader's index plus one, or 0. */
	uint32_t *leader_of_site, *mapping_of_bucket;
	struct reading survey, census;
};

struct hw_owners *hw_owners_new(struct hw_history *history, const struct hw_profile *profile,
				const struct hw_leaders *leaders)
{
	size_t buckets = profile->recording->bucket_count;
	struct hw_owners *owners = calloc(1, sizeof *owners);

	if (!owners)
		return NULL;
	owners->history = history;
	owners->leaders = leaders;
	owners->profile = profile;
	owners->earlier = *profile;
	owners->earlier.buckets = calloc(buckets + 1, sizeof *profile->buckets);
	owners->leader_of_site = calloc(profile->attribution->site_count + 1, sizeof(uint32_t));
	owners->mapping_of_bucket = calloc(buckets + 1, sizeof(uint32_t));
	if (!owners->earlier.buckets || !owners->leader_of_site || !owners->mapping_of_bucket) {
		hw_owners_free(owners);
		return NULL;
	}
	for (uint32_t i = 0; i < leaders->count; i++)
		owners->leader_of_site[hw_site_id(profile, &leaders->sites[i])] = i + 1;
	for (size_t bucket = 0; bucket < buckets; bucket++) {
		const struct hw_mapping *mapping =
			hw_mapping_with(profile, bucket, leaders->mappings, leaders->mapping_count);

		if (mapping)
			owners->mapping_of_bucket[bucket] =
				(uint32_t)(mapping - leaders->mappings) + 1;
	}
	return owners;
}

void hw_owners_free(struct hw_owners *owners)
{
	if (!owners)
		return;
	free(owners->earlier.buckets);
	free(owners->leader_of_site);
	free(owners->mapping_of_bucket);
	free(owners);
}

static double term_change(const struct hw_history *history, enum hw_term term, size_t from,
			  size_t to)
{
	return (double)(history->snapshots[to]->ledger[term] -
			history->snapshots[from]->ledger[term]);
}

/*
 * A term is measured at every snapshot, but whose it is only at a survey or a census. Between two
 * of those, an owner's curve moves in step with its term, so that a jump is named where it was.
 */
static void bridge(const struct hw_history *history, double *curve, size_t from, size_t to,
		   enum hw_term term)
{
	double change = term_change(history, term, from, to);

	for (size_t point = from + 1; point < to; point++) {
		double share = change != 0 ? term_change(history, term, from, point) / change : 0;

		curve[point] = curve[from] + fmin(fmax(share, 0), 1) * (curve[to] - curve[from]);
	}
}

/* Blocks pin waste, and on glibc dirty pages too. Of the two, this went further the curve's way. */
static enum hw_term pinned_term(const struct hw_history *history, const double *curve, size_t from,
				size_t to)
{
	double lead = term_change(history, HW_DIRTY, from, to) -
		      term_change(history, HW_SLAB_WASTE, from, to);

	return lead * (curve[to] - curve[from]) > 0 ? HW_DIRTY : HW_SLAB_WASTE;
}

/* As stats/bins.c has it, with the whole pages that a class pins among its waste. */
static void take_classes(struct hw_owners *owners, const struct hw_replay *replay, size_t point)
{
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double in_use = hw_ledger_class_in_use(HW_FIGURES(replay), size_class);
		double held = in_use + hw_ledger_class_waste(HW_FIGURES(replay), size_class);

		if (replay->bins[size_class][HW_BIN_DIRTY_BYTES])
			held += hw_pinning_class_dirty(&owners->earlier, size_class);
		owners->history->class_utilization[size_class][point] =
			held > 0 ? in_use / held : NAN;
	}
}

static void take_live(struct hw_owners *owners, const struct hw_replay *replay,
		      const struct hw_calibration *calibration, size_t point)
{
	const struct hw_profile *profile = owners->profile;
	hw_curve *curves = owners->history->site_live_bytes;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i],
			 leader = owners->leader_of_site[hw_profile_site_of(profile, bucket)];

		if (leader)
			curves[leader - 1][point] +=
				hw_profile_stood_still(profile, bucket)
					? profile->buckets[bucket].live_bytes
					: hw_calibrated_bytes(calibration, replay, bucket);
	}
	/* Calibration may lift a point above the peak that the site is listed with. */
	for (size_t i = 0; i < owners->leaders->count; i++)
		curves[i][point] = fmin(curves[i][point], owners->leaders->sites[i].peak_bytes);
}

static void take_pinned(struct hw_owners *owners, const struct hw_replay *replay,
			const struct hw_calibration *calibration, size_t point)
{
	struct hw_profile *profile = &owners->earlier;
	hw_curve *curves = owners->history->site_pinned_bytes;

	for (size_t bucket = 0; bucket < replay->recording->bucket_count; bucket++) {
		const uint64_t *counts = replay->counts[bucket];

		profile->buckets[bucket].live_blocks =
			(double)counts[HW_COUNT_LIVE_BLOCKS] *
			hw_calibrated_bytes(calibration, replay, bucket) /
			fmax((double)counts[HW_COUNT_LIVE_BYTES], 1);
	}
	hw_pinning_assign(profile);
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t bucket = profile->buckets_in_order[i],
			 leader = owners->leader_of_site[hw_profile_site_of(profile, bucket)];

		if (leader)
			curves[leader - 1][point] += profile->buckets[bucket].pinned_bytes;
	}
	for (size_t i = 0; i < owners->leaders->count; i++)
		bridge(owners->history, curves[i], owners->survey.point, point,
		       pinned_term(owners->history, curves[i], owners->survey.point, point));
	owners->survey = (struct reading){ replay->survey_count, point };
}

static void take_mapped(struct hw_owners *owners, const struct hw_replay *replay, size_t point)
{
	hw_curve *curves = owners->history->mapping_bytes;
	/* Nothing is known of the time before the first list, so no growth is drawn there. */
	bool is_first = !owners->history->snapshots[owners->census.point]->has_mappings;

	for (size_t bucket = 0; bucket < replay->recording->bucket_count; bucket++)
		if (owners->mapping_of_bucket[bucket])
			curves[owners->mapping_of_bucket[bucket] - 1][point] +=
				(double)replay->counts[bucket][HW_COUNT_LIVE_BYTES];
	for (size_t i = 0; i < owners->leaders->mapping_count; i++) {
		if (is_first)
			curves[i][0] = curves[i][point];
		bridge(owners->history, curves[i], is_first ? 0 : owners->census.point, point,
		       hw_mapping_term(&owners->leaders->mappings[i]));
	}
	owners->census = (struct reading){ owners->history->snapshots[point]->census, point };
}

void hw_owners_take(struct hw_owners *owners, const struct hw_replay *replay, size_t point)
{
	bool at_an_end = point == 0 || point + 1 == owners->history->count;
	struct hw_calibration calibration;

	owners->earlier.end = *replay;
	hw_calibrate(&calibration, replay);
	take_classes(owners, replay, point);
	take_live(owners, replay, &calibration, point);
	if (at_an_end || replay->survey_count != owners->survey.number)
		take_pinned(owners, replay, &calibration, point);
	if (at_an_end || owners->history->snapshots[point]->census != owners->census.number)
		take_mapped(owners, replay, point);
}
