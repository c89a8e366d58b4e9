/* Which term of the ledger, and which site, a difference between two groups comes from. */
#include <stdlib.h>
#include <sys/param.h>

#include "stats/fleet/steps.h"

/* A site that accounts for less of a difference is not named. */
#define LEAST_SHARE 0.25
/* This many of a group's instances settle a median, and bound the cost of one. */
#define MOST_WITNESSES 65

static size_t witness_count(const struct hw_group *group)
{
	return MIN(group->member_count, MOST_WITNESSES);
}

/* Evenly spaced among the members, which are in order of size. */
static const struct hw_reading *witness(const struct hw_group *group, size_t index)
{
	return &group->members[(2 * index + 1) * group->member_count / (2 * witness_count(group))]
			->reading;
}

/* For the lower group, a site that is not listed is given the most that it could hold. */
static double median_amount(const struct hw_group *group, uint32_t key, enum hw_aspect aspect,
			    bool at_most)
{
	double values[MOST_WITNESSES];

	for (size_t i = 0; i < witness_count(group); i++) {
		const struct hw_reading *reading = witness(group, i);

		values[i] = at_most && aspect == HW_ASPECT_SIZE ? reading->unlisted_bytes : 0;
		for (size_t share = 0; share < reading->share_count; share++)
			if (reading->shares[share].key == key)
				values[i] = reading->shares[share].amounts[aspect];
	}
	return hw_median(values, witness_count(group));
}

static int compare_keys(const void *a, const void *b, void *aspect)
{
	const struct hw_share *one = *(const struct hw_share *const *)a,
			      *other = *(const struct hw_share *const *)b;
	enum hw_aspect which = *(enum hw_aspect *)aspect;

	return HW_ORDER(one->key, other->key)
		       ?: HW_ORDER(other->amounts[which], one->amounts[which]);
}

static void find_site(struct hw_difference *difference, const struct hw_group *higher,
		      const struct hw_group *lower)
{
	const struct hw_share *shares[MOST_WITNESSES * HW_FLEET_SITES];
	enum hw_aspect aspect = difference->aspect;
	double most =
		LEAST_SHARE * (higher->spreads[aspect].median - lower->spreads[aspect].median);
	size_t count = 0;

	for (size_t i = 0; i < witness_count(higher); i++)
		for (size_t share = 0; share < witness(higher, i)->share_count; share++)
			shares[count++] = &witness(higher, i)->shares[share];
	qsort_r(shares, count, sizeof(void *), compare_keys, &aspect);
	for (size_t i = 0; i < count; i++) {
		if (shares[i]->amounts[aspect] <= most ||
		    (i && shares[i]->key == shares[i - 1]->key))
			continue;

		double excess = median_amount(higher, shares[i]->key, aspect, false) -
				median_amount(lower, shares[i]->key, aspect, true);
		if (excess > most) {
			difference->has_site = true;
			difference->key = shares[i]->key;
			difference->place = shares[i]->place;
			difference->site_amount = most = excess;
		}
	}
}

void hw_difference_explain(struct hw_difference *difference)
{
	const struct hw_group *higher = hw_difference_higher(difference),
			      *lower = hw_difference_lower(difference);

	for (enum hw_term term = 0; term < HW_TERMS && difference->aspect == HW_ASPECT_SIZE;
	     term++) {
		if (higher->ledger[term] - lower->ledger[term] > difference->term_bytes) {
			difference->term = term;
			difference->term_bytes = higher->ledger[term] - lower->ledger[term];
		}
	}
	find_site(difference, higher, lower);

	/* Terms and sites count a block in each worker that shares it, and a size counts it once.
	 */
	if (difference->aspect == HW_ASPECT_SIZE && higher->shared_bytes > lower->shared_bytes) {
		double gap = higher->spreads[HW_ASPECT_SIZE].median -
			     lower->spreads[HW_ASPECT_SIZE].median;

		difference->term_bytes = MIN(difference->term_bytes, gap);
		difference->site_amount = MIN(difference->site_amount, gap);
	}
}
