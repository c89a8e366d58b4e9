/* stats/sites.h: buckets summed by site, and ranked. */
#pragma once
#include "stats/profile.h"

struct hw_site {
	const struct hw_call *call; /* NULL if no stack could be taken */
	uint32_t stack;             /* the one that weighs most */
	double weight;              /* what it was ranked by */
	struct hw_interval weight_range;

	double live_bytes, live_blocks, growth_bytes, peak_bytes, pinned_bytes, untouched_bytes;
	double pinned_pool_bytes; /* the part of what it pins that is pools of Buffers */
	double managed_bytes;     /* the part of what is live that is in a collected heap */
	double allocations, allocated_bytes, frees;
	double mean_age_seconds, oldest_age_seconds; /* 0 if unknown */
	struct hw_interval live_range, pinned_range;
};

/* Its number in the profile's attribution, which need not be the one that it was summed by. */
static inline uint32_t hw_site_id(const struct hw_profile *profile, const struct hw_site *site)
{
	return profile->attribution->site_of_stack[site->stack];
}

struct hw_ranking {
	double (*weigh)(const struct hw_profile *profile, size_t bucket, const void *context);
	const void *context;
	bool weighs_pinning; /* so that the range is the pinning's, and not the live bytes' */
	bool is_whole;       /* a site's sums take in the buckets that weigh nothing too */
};

/* Lowers its weight to this, if it is more. */
void hw_site_cap(struct hw_site *site, double most_bytes);
/* For qsort: the heaviest first. */
int hw_site_compare(const void *a, const void *b);
/* The `most` heaviest sites, heaviest first. Returns how many there are. */
size_t hw_sites_top(const struct hw_profile *profile, const struct hw_ranking *ranking,
		    struct hw_site *sites, size_t most);

/* The sum of some of one site's buckets; at least one. */
void hw_site_of_buckets(const struct hw_profile *profile, const struct hw_ranking *ranking,
			const uint32_t *buckets, size_t count, struct hw_site *site);

enum hw_site_order {
	HW_BY_LIVE,
	HW_BY_GROWTH,
	HW_BY_PINNED,
	HW_BY_ALLOCATIONS,
	HW_BY_PEAK,
	HW_SITE_ORDERS
};

extern const char *const hw_site_order_names[HW_SITE_ORDERS];

/* Every site that allocated or holds anything. `sites` has room for all. Returns how many. */
size_t hw_sites_all(const struct hw_profile *profile, enum hw_site_order order,
		    struct hw_site *sites);
