#include "stats/sites.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

const char *const hw_site_order_names[HW_SITE_ORDERS] = { "live", "growth", "pinned", "allocations",
							  "peak" };

static void add_bucket(struct hw_site *site, const struct hw_bucket_profile *bucket)
{
	site->live_bytes += bucket->live_bytes;
	site->live_blocks += bucket->live_blocks;
	site->growth_bytes += bucket->live_bytes - bucket->warm_bytes;
	site->pinned_bytes += bucket->pinned_bytes;
	site->pinned_pool_bytes += bucket->pinned_pool_bytes;
	site->untouched_bytes += bucket->untouched_bytes;
	site->allocations += bucket->allocations;
	site->allocated_bytes += bucket->allocated_bytes;
	site->frees += bucket->frees;
	site->oldest_age_seconds = MAX(site->oldest_age_seconds, bucket->oldest_age_seconds);
}

/* Of the call site that weighs most, since one line may reach malloc by many paths and sizes. */
static uint32_t heaviest_stack(const struct hw_profile *profile, const struct hw_ranking *ranking,
			       const uint32_t *buckets, size_t count)
{
	double heaviest_sum = -INFINITY;
	uint32_t stack = 0;

	for (size_t next = 0; next < count;) {
		uint32_t call_site = hw_profile_call_site_of(profile, buckets[next]), best = 0;
		double sum = 0, heaviest = -INFINITY;

		for (; next < count && hw_profile_call_site_of(profile, buckets[next]) == call_site;
		     next++) {
			double weight = ranking->weigh(profile, buckets[next], ranking->context);

			if (weight == 0 && !ranking->is_whole)
				continue;
			/* Among equals, the one that allocated most. */
			weight += 1e-9 * profile->buckets[buckets[next]].allocated_bytes;
			sum += weight;
			best = weight > heaviest ? profile->recording->buckets[buckets[next]].stack
						 : best;
			heaviest = fmax(heaviest, weight);
		}
		if (heaviest > -INFINITY && sum > heaviest_sum) {
			heaviest_sum = sum;
			stack = best;
		}
	}
	return stack;
}

void hw_site_of_buckets(const struct hw_profile *profile, const struct hw_ranking *ranking,
			const uint32_t *buckets, size_t count, struct hw_site *site)
{
	uint32_t id = hw_profile_site_of(profile, *buckets);
	double variance = 0, class_variance = 0, pinned_variance = 0, aged_bytes = 0,
	       freed_bytes = 0;
	unsigned size_class = 0;

	*site = (struct hw_site){ .stack = heaviest_stack(profile, ranking, buckets, count) };
	for (size_t i = 0; i < count; i++) {
		uint32_t index = buckets[i];
		const struct hw_bucket_profile *bucket = &profile->buckets[index];
		const struct hw_recorded_bucket *recorded = &profile->recording->buckets[index];
		double weight = ranking->weigh(profile, index, ranking->context);

		if (weight == 0 && !ranking->is_whole)
			continue;
		site->weight += weight;
		add_bucket(site, bucket);
		freed_bytes += bucket->freed_bytes;
		site->managed_bytes +=
			recorded->memory_kind == HW_MEMORY_MANAGED ? bucket->live_bytes : 0;
		if (recorded->size_class != size_class) {
			variance += hw_calibrated_variance(&profile->calibration, size_class,
							   class_variance);
			size_class = recorded->size_class;
			class_variance = 0;
		}
		class_variance += bucket->variance;
		pinned_variance += bucket->pinned_variance;
		if (bucket->oldest_age_seconds > 0) {
			aged_bytes += bucket->live_bytes;
			site->mean_age_seconds += bucket->mean_age_seconds * bucket->live_bytes;
		}
	}
	variance += hw_calibrated_variance(&profile->calibration, size_class, class_variance);
	site->call = profile->attribution->call_of_stack[site->stack];
	site->mean_age_seconds /= fmax(aged_bytes, 1);
	/* Peaks are not calibrated, but all that was ever held is either live or freed. */
	site->peak_bytes = fmax(fmin(profile->site_peak_bytes[id], site->live_bytes + freed_bytes),
				site->live_bytes);
	site->live_range = hw_interval_of(site->live_bytes, variance);
	site->pinned_range = hw_interval_of(site->pinned_bytes, pinned_variance);
	site->weight_range = hw_interval_of(
		site->weight,
		ranking->weighs_pinning
			? pinned_variance
			: variance * fmin(site->weight / fmax(site->live_bytes, 1), 1));
}

/* Sums the site whose buckets begin at `first`, and returns where the next site's begin. */
static size_t sum_site(const struct hw_profile *profile, const struct hw_ranking *ranking,
		       size_t first, struct hw_site *site)
{
	const uint32_t *order = profile->buckets_in_order;
	size_t past = first + 1;

	while (past < profile->bucket_count && hw_profile_site_of(profile, order[past]) ==
						       hw_profile_site_of(profile, order[first]))
		past++;
	hw_site_of_buckets(profile, ranking, order + first, past - first, site);
	return past;
}

size_t hw_sites_top(const struct hw_profile *profile, const struct hw_ranking *ranking,
		    struct hw_site *sites, size_t most)
{
	size_t count = 0;

	for (size_t next = 0; next < profile->bucket_count;) {
		struct hw_site site;
		size_t place = count;

		next = sum_site(profile, ranking, next, &site);
		while (place > 0 && sites[place - 1].weight < site.weight)
			place--;
		if (!(site.weight >= 1) || place == most)
			continue;
		count += count < most;
		memmove(&sites[place + 1], &sites[place], (count - place - 1) * sizeof *sites);
		sites[place] = site;
	}
	return count;
}

static double weigh_by_order(const struct hw_profile *profile, size_t id, const void *order)
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	const double weights[HW_SITE_ORDERS] = {
		[HW_BY_LIVE] = bucket->live_bytes,
		[HW_BY_GROWTH] = bucket->live_bytes - bucket->warm_bytes,
		[HW_BY_PINNED] = bucket->pinned_bytes,
		[HW_BY_ALLOCATIONS] = bucket->allocations,
		[HW_BY_PEAK] = bucket->peak_bytes,
	};

	return weights[*(const enum hw_site_order *)order];
}

void hw_site_cap(struct hw_site *site, double most_bytes)
{
	site->weight = fmin(site->weight, most_bytes);
	site->weight_range.low = fmin(site->weight_range.low, site->weight);
}

int hw_site_compare(const void *a, const void *b)
{
	const struct hw_site *one = a, *other = b;

	return HW_ORDER(other->weight, one->weight)
		       ?: HW_ORDER(other->allocated_bytes, one->allocated_bytes);
}

size_t hw_sites_all(const struct hw_profile *profile, enum hw_site_order order,
		    struct hw_site *sites)
{
	const struct hw_ranking ranking = { weigh_by_order, &order, order == HW_BY_PINNED, true };
	size_t count = 0;

	for (size_t next = 0; next < profile->bucket_count;) {
		struct hw_site *site = &sites[count];

		next = sum_site(profile, &ranking, next, site);
		if (order == HW_BY_PEAK)
			site->weight = site->peak_bytes;
		count += site->allocations > 0 || site->peak_bytes > 0;
	}
	qsort(sites, count, sizeof *sites, hw_site_compare);
	return count;
}
