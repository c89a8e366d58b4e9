/*
 * stats/verdict/inquiry.h: what the providers of findings share.
 *
 * Each provider splits its part of memory into accounts, has the one trend model judge them, and
 * adds findings. It may read the findings before its own, and never changes one.
 */
#pragma once
#include "stats/verdict/parameters.h"
#include "stats/verdict/verdict.h"

/* A call site's part in a finding about live bytes. */
struct hw_claim {
	enum hw_cause cause; /* HW_HEALTHY if it has none */
	double bytes;
	double shares; /* the sum over its buckets, while they are being ranked */
};

struct hw_inquiry {
	const struct hw_profile *profile;
	const struct hw_setting *setting;
	struct hw_verdict *verdict;
	const int64_t *ledger;     /* at the end */
	double rss_bytes, seconds; /* at the end, and of the window */

	struct hw_claim *claims; /* by call site */
	double garbage_bytes;    /* of the live bytes, so many may be waiting for a collection */
	bool growth_passed_over; /* too small for a finding, and not shown to have stopped */
	struct hw_trend motion;  /* of the live bytes */
	struct hw_series total;  /* the same, with a collected heap's, and less garbage */
};

/* Measurements, which are made whether or not the window can be judged. */
void hw_measure_sizes(struct hw_inquiry *inquiry);
void hw_measure_peak(struct hw_inquiry *inquiry);
void hw_measure_outside(struct hw_inquiry *inquiry);
void hw_measure_container(struct hw_inquiry *inquiry);
void hw_measure_end(struct hw_inquiry *inquiry);

/* The providers, in the order in which they run. Each returns 0 or -ENOMEM. */
int hw_find_mapped(struct hw_inquiry *inquiry);
int hw_find_copying(struct hw_inquiry *inquiry);
int hw_find_processes(struct hw_inquiry *inquiry);
int hw_find_runaway(struct hw_inquiry *inquiry);
int hw_find_growth(struct hw_inquiry *inquiry);
int hw_find_fragmentation(struct hw_inquiry *inquiry);
int hw_find_dirty(struct hw_inquiry *inquiry);
int hw_find_allocator(struct hw_inquiry *inquiry);
int hw_find_container(struct hw_inquiry *inquiry);
int hw_find_swings(struct hw_inquiry *inquiry);
int hw_find_churn(struct hw_inquiry *inquiry);

/* These need the findings. */
void hw_measure_retention(struct hw_inquiry *inquiry);
void hw_measure_limit(struct hw_inquiry *inquiry);

static inline bool hw_has_few_snapshots(const struct hw_profile *profile)
{
	return profile->point_count < profile->warm_point + HW_LEAST_SNAPSHOTS - 1;
}

/* The least growth that counts as a leak. */
double hw_least_leak_bytes(const struct hw_inquiry *inquiry);
/* Whether this much is worth a finding: `share` of RSS, or a smaller share of a large one. */
bool hw_is_material(const struct hw_inquiry *inquiry, double bytes, double share);
/* Of pages that the allocator holds for no live block, how many bytes are certainly resident. */
double hw_resident_part(const struct hw_inquiry *inquiry, double bytes);
/* How much more than now the heap had in use lately, or in its last waves. */
double hw_recently_needed(const struct hw_inquiry *inquiry);
/* Says that growth of less than this over the window would have gone unseen. */
void hw_admit_unseen(const struct hw_inquiry *inquiry, double bytes);

/* A finding with the trend's shape, rate and confidence. Add it once it is complete. */
struct hw_finding hw_finding_of(const struct hw_inquiry *inquiry, enum hw_cause cause,
				enum hw_kind kind, double bytes, const struct hw_trend *trend);
/* The same for waste, which is certain, and follows the ledger's terms whose bits are set. */
struct hw_finding hw_finding_of_waste(const struct hw_inquiry *inquiry, enum hw_cause cause,
				      enum hw_kind kind, double bytes, unsigned terms);
void hw_finding_rank_sites(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			   const struct hw_ranking *ranking);
/* For a finding that claims only the resident part of what its sites were ranked by. */
void hw_finding_scale_sites(struct hw_finding *finding, double scale);
/* Ranks the call sites that are claimed for its cause. */
void hw_finding_rank_claimed(const struct hw_inquiry *inquiry, struct hw_finding *finding);
void hw_finding_add(struct hw_inquiry *inquiry, const struct hw_finding *finding);

/* Sets a leak's bytes per operation, and what it keeps pace with. */
void hw_pace_by_operations(const struct hw_profile *profile, const struct hw_series *series,
			   struct hw_finding *leak);
/* A small Buffer keeps a whole pool alive. Moves the claims on pools to the Buffers that stayed. */
void hw_managed_follow_pools(struct hw_inquiry *inquiry, struct hw_finding *finding);
/* Puts the site that keeps what it makes before those that may only have refilled a free list. */
void hw_lead_with_keeper(const struct hw_profile *profile, struct hw_finding *leak);
/* Lowers the confidence in growth that no full collection has tested. */
void hw_managed_weigh_proof(const struct hw_inquiry *inquiry, struct hw_finding *finding);
/* Whether most of a finding is in a heap that has no sites. malloc's are then no part of it. */
bool hw_managed_claim(const struct hw_managed *managed, double heap_bytes,
		      struct hw_finding *finding);
/* The anonymous memory that is V8's, for which the findings about live bytes answer. */
double hw_managed_explained_bytes(const struct hw_inquiry *inquiry);
/* Most of its memory comes from somewhere other than malloc, which it has all but stopped calling.
 */
bool hw_has_own_allocator(const struct hw_inquiry *inquiry);
/* Names the sites of a finding about one term of the ledger. `mappings` are by site. */
void hw_blame_mappings(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       enum hw_term term, const struct hw_mapping *mappings, size_t count);
