/* stats/verdict/audit.h: the accounts of live bytes, while they are being judged. */
#pragma once
#include "stats/verdict/account.h"
#include "stats/verdict/inquiry.h"

#define HW_GROWTH_CAUSES (HW_WORKLOAD + 1)

/* The accounts of one cause. */
struct hw_cause_tally {
	double bytes, bytes_per_second;
	struct hw_growth lead; /* the largest */
	struct hw_series series;
};

struct hw_audited_site {
	enum hw_floor floor; /* this and the next are of its own trend */
	double until_seconds;
	struct hw_account account;
	struct hw_series swept;
	double kept_bytes, filled_bytes, live_bytes, buffer_bytes, live_blocks, warm_blocks;
	double block_rise_bytes; /* since the warm-up, whether kept or not */
	double replacing_bytes;  /* of its blocks, that take the place of some from before an attach
				  */
	bool has_objects, has_blocks, is_managed, is_earlier;
};

struct hw_audit {
	struct hw_inquiry *inquiry;
	double least_bytes;
	double footprint; /* what a live byte takes of the heap; 1 unless tiny blocks are what moves
			   */
	struct hw_cause_tally tallies[HW_GROWTH_CAUSES];
	struct hw_series rest; /* of malloc's live bytes, which no call site has explained */
	struct hw_ages rest_ages;
	bool has_replacements;

	struct hw_audited_site *by_call_site[]; /* NULL for one with no series */
};

static inline struct hw_claim *hw_claim_of(const struct hw_audit *audit, size_t slot)
{
	return &audit->inquiry->claims[audit->inquiry->profile->call_sites[slot].call_site];
}

static inline struct hw_audited_site *hw_site_of_bucket(const struct hw_audit *audit,
							uint32_t bucket)
{
	return audit->by_call_site[hw_profile_call_site_of(audit->inquiry->profile, bucket)];
}

/* Whether the total, at any time, rose by a good part of this much. */
static inline bool hw_shows_in_total(const struct hw_audit *audit, double bytes)
{
	return hw_series_greatest_rise(&audit->inquiry->total) > HW_EPISODE_RATE_SHARE * bytes;
}

/* Adds an account that grew to the tally of its cause. */
void hw_audit_enter(struct hw_audit *audit, const struct hw_growth *growth,
		    const struct hw_series *series);
/* Divides an exact account's growth among the call sites that are `within` it, as they kept bytes.
 */
void hw_audit_apportion(struct hw_audit *audit, const struct hw_audited_site *sites,
			const struct hw_growth *growth, const bool *within);
/*
 * A buffer that doubles is a few steps, but the pages of it that are in use rise smoothly. Returns
 * whether their trend has replaced that of `growth`.
 */
bool hw_audit_pages_in_use(const struct hw_audit *audit, const struct hw_series *series,
			   struct hw_growth *growth);
/* Makes `growth` that of the site's largest block, if that gets steadily longer. */
void hw_audit_largest_block(const struct hw_audit *audit, const struct hw_call_site_series *own,
			    const struct hw_audited_site *site, struct hw_growth *growth);
/* Takes the garbage out of the heaps. Returns the rise that no collection has tested. */
double hw_audit_sweep_heaps(const struct hw_audit *audit, const struct hw_audited_site *sites,
			    struct hw_series *heaps);
/* The same rise, for a heap whose survivors are counted at every collection. */
double hw_audit_untested_bytes(const struct hw_audit *audit, const struct hw_series *survivors);
/* A plateau that no collection has seen is only a guess, if the heaps have risen since. */
void hw_audit_doubt_plateau(const struct hw_audit *audit, const struct hw_series *heaps,
			    struct hw_trend *trend);
/* These make a managed site's growth, and the heaps', the workload's if it only follows the load.
 */
void hw_audit_buffers_in_flight(const struct hw_managed *managed,
				const struct hw_call_site_series *own,
				const struct hw_series *swept, struct hw_growth *growth);
void hw_audit_objects_in_flight(const struct hw_audit *audit, const struct hw_audited_site *sites,
				struct hw_growth *growth);
void hw_audit_survivors_in_flight(const struct hw_audit *audit, const struct hw_series *swept,
				  struct hw_growth *growth);
/* After the call sites have been judged. The second calls the first. */
void hw_audit_managed_heap(struct hw_audit *audit, struct hw_audited_site *sites);
/* A leak must stand out from a total's error, and from its ups and downs. */
void hw_audit_admit_unseen(const struct hw_audit *audit, const struct hw_growth *total);
void hw_audit_totals(struct hw_audit *audit, struct hw_audited_site *sites);
/* After all accounts have been entered. */
void hw_audit_report(struct hw_audit *audit, struct hw_audited_site *sites);
/* Whether much of one of its large blocks has been touched, and much has not. */
bool hw_audit_is_filling_a_block(const struct hw_audit *audit, const struct hw_audited_site *site);
