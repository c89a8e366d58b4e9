/* Which groups stand apart from the rest by more than their instances vary. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/steps.h"
#include "stats/units.h"

#define LEAST_BYTES (4 * HW_MIB)
/* A median's standard error is this much more than a mean's. */
#define MEDIAN_PENALTY 1.253
#define SURE_COUNT 3
/* From this many, the groups themselves show how much is usual. */
#define CROWD_COUNT 8
#define QUARTILE_DEVIATIONS 0.674

static const struct {
	double least_share; /* of the higher: less is not worth a word, however certain */
	double plain_ratio; /* between the nearest instances: more needs no statistics */
} bounds[HW_ASPECTS] = {
	[HW_ASPECT_GROWTH] = { 0.25, 2 },
	[HW_ASPECT_SIZE] = { 0.1, 1.3 },
};

static bool is_material(const struct hw_group *higher, const struct hw_group *lower,
			enum hw_aspect aspect)
{
	double top = higher->spreads[aspect].median,
	       gap = top - fmax(lower->spreads[aspect].median, 0);

	if (gap < bounds[aspect].least_share * top)
		return false;
	if (aspect == HW_ASPECT_SIZE)
		return gap >= LEAST_BYTES;
	/* A young or a large process cannot rule out what an old or a small one can see. */
	return higher->grows &&
	       gap > fmax(higher->least_bytes_per_second, lower->least_bytes_per_second);
}

/* A group of one or two is taken to vary at least as much as the other. */
static double error_of(const struct hw_spread *spread, const struct hw_spread *other)
{
	double deviation = spread->count >= SURE_COUNT ? spread->deviation
						       : fmax(spread->deviation, other->deviation);

	return MEDIAN_PENALTY * deviation / sqrt((double)spread->count);
}

/* Among many groups, some stray far by chance. */
static double errors_among(size_t groups)
{
	return 2 + sqrt(2 * log((double)groups));
}

/* The bar rises for few instances, whose spread is ill known. */
static bool is_beyond_noise(const struct hw_spread *higher, const struct hw_spread *lower,
			    size_t groups)
{
	double freedom = (double)(higher->count + lower->count) - 2;
	double errors = errors_among(groups) * (1 + 3 / fmax(freedom, 1));

	return freedom >= 2 &&
	       higher->median - lower->median >
		       errors * hypot(error_of(higher, lower), error_of(lower, higher));
}

static bool judge(struct hw_difference *difference, size_t groups, double usual_ratio)
{
	enum hw_aspect aspect = difference->aspect;
	const struct hw_group *higher = hw_difference_higher(difference),
			      *lower = hw_difference_lower(difference);
	const struct hw_spread *high = &higher->spreads[aspect], *low = &lower->spreads[aspect];
	bool is_plain =
		high->low > fmax(bounds[aspect].plain_ratio, usual_ratio) * fmax(low->high, 0);
	bool is_of_kind = aspect == HW_ASPECT_GROWTH && lower->growing_count == 0;
	bool is_significant = is_beyond_noise(high, low, groups);

	if (high->count >= SURE_COUNT && low->count >= SURE_COUNT)
		difference->confidence = is_significant ? HW_HIGH : is_plain ? HW_MEDIUM : HW_LOW;
	else
		difference->confidence = is_significant ? HW_MEDIUM : HW_LOW;
	return is_material(higher, lower, aspect) && (is_plain || is_of_kind || is_significant);
}

static int compare_medians(const void *a, const void *b, void *aspect)
{
	const struct hw_group *one = *(const struct hw_group *const *)a,
			      *other = *(const struct hw_group *const *)b;
	enum hw_aspect which = *(enum hw_aspect *)aspect;

	return HW_ORDER(one->spreads[which].median, other->spreads[which].median)
		       ?: HW_ORDER(one->id, other->id);
}

/* How far groups stray from the middle, going by the half in which no outlier is sought. */
static double usual_ratio_of(const struct hw_group **ranked, size_t count, enum hw_aspect aspect,
			     bool lower)
{
	const struct hw_group *below = ranked[lower ? count / 2 : (count - 1) / 4],
			      *above =
				      ranked[lower ? count - 1 - (count - 1) / 4 : (count - 2) / 2];

	if (count < CROWD_COUNT || (aspect == HW_ASPECT_GROWTH && !below->grows))
		return 1;
	return pow(above->spreads[aspect].median / fmax(below->spreads[aspect].median, 1),
		   errors_among(count) / QUARTILE_DEVIATIONS);
}

/* The rest are stood for by the group in their middle; of two there, by the farther. */
static void find_outliers(struct hw_fleet *fleet, const struct hw_group **ranked, size_t count,
			  enum hw_aspect aspect, bool lower)
{
	size_t middle = (count - 2) / 2;
	double usual_ratio = usual_ratio_of(ranked, count, aspect, lower);

	for (size_t step = 0; step + middle + 1 < count; step++) {
		struct hw_difference difference = {
			.group = ranked[lower ? step : count - 1 - step],
			.reference = ranked[lower ? count - 1 - middle : middle],
			.aspect = aspect,
			.is_lower = lower,
		};

		if (judge(&difference, count, usual_ratio))
			fleet->differences[fleet->difference_count++] = difference;
	}
}

static void compare_aspect(struct hw_fleet *fleet, const struct hw_group **ranked, size_t count,
			   enum hw_aspect aspect)
{
	size_t before = fleet->difference_count;

	qsort_r(ranked, count, sizeof(void *), compare_medians, &aspect);
	find_outliers(fleet, ranked, count, aspect, false);
	if (fleet->difference_count == before)
		find_outliers(fleet, ranked, count, aspect, true);
}

int hw_fleet_find_differences(struct hw_fleet *fleet)
{
	const struct hw_group **ranked = calloc(fleet->group_count + 1, sizeof(void *));

	fleet->differences =
		calloc(HW_ASPECTS * fleet->group_count + 1, sizeof *fleet->differences);
	if (!ranked || !fleet->differences) {
		free(ranked);
		return -ENOMEM;
	}
	for (size_t i = 0; i < fleet->group_count; i++)
		if (fleet->groups[i].is_of_age && fleet->groups[i].cause != HW_INCONCLUSIVE)
			ranked[fleet->compared_count++] = &fleet->groups[i];
	for (enum hw_aspect aspect = 0; aspect < HW_ASPECTS && fleet->compared_count > 1; aspect++)
		compare_aspect(fleet, ranked, fleet->compared_count, aspect);
	for (size_t i = 0; i < fleet->difference_count; i++)
		hw_difference_explain(&fleet->differences[i]);
	free(ranked);
	return 0;
}
