/* stats/verdict/rules.h: what the verdict's rules share. They run in the order declared. */
#pragma once
#include "stats/units.h"
#include "stats/verdict/verdict.h"

/* A call site's part in a finding about live bytes. */
struct hw_claim {
	enum hw_cause cause; /* HW_HEALTHY if it has none */
	double bytes;
	double shares; /* the sum over its buckets, while they are being ranked */
};

struct hw_inquiry {
	const struct hw_profile *profile;
	struct hw_verdict *verdict;
	const int64_t *ledger;     /* at the end */
	double rss_bytes, seconds; /* at the end, and of the window */

	struct hw_claim *claims;   /* by call site */
	struct hw_trend motion;    /* of the live bytes */
	struct hw_trend swing;     /* of those that are in no leak or cache */
	double unsettled_bytes;    /* a rise too late to judge */
	bool follows_load;         /* a rise has been put down to the rate of operations */
	double moving_dirty_bytes; /* dirty pages that follow the live heap */
};

/* Returns 0 or -ENOMEM. */
int hw_rule_live_bytes(struct hw_inquiry *inquiry);
void hw_rule_class_leak(struct hw_inquiry *inquiry);
void hw_rule_filling(struct hw_inquiry *inquiry);
void hw_rule_rising_load(struct hw_inquiry *inquiry);
void hw_rule_fragmentation(struct hw_inquiry *inquiry);
void hw_rule_allocator(struct hw_inquiry *inquiry);
void hw_rule_non_heap(struct hw_inquiry *inquiry);
void hw_rule_workload(struct hw_inquiry *inquiry);
void hw_rule_churn(struct hw_inquiry *inquiry);

void hw_explain_leak(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		     const struct hw_trend *trend);
void hw_explain_cache(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      const struct hw_trend *trend);

/* Growth that slowed or stopped only as the operations did is still rising. */
void hw_judge_by_operations(const struct hw_profile *profile, const struct hw_series *series,
			    double least_bytes, struct hw_trend *trend);
/* `work` begins the sentence, as in "Allocating and freeing". The time is the whole process's. */
void hw_tell_churn_cost(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			const char *work, double cpu_seconds);
void hw_tell_per_operation(const struct hw_inquiry *inquiry, struct hw_finding *finding);

/* The figures that stand beside the ledger. The limit's needs the findings. */
void hw_measure_peak(struct hw_inquiry *inquiry);
void hw_measure_limit(struct hw_inquiry *inquiry, double limit_bytes);

/* The least growth that counts as a leak. */
double hw_least_leak_bytes(const struct hw_inquiry *inquiry);
/* Whether this much memory is worth a finding: `share` of RSS, or a smaller share of a large one.
 */
bool hw_is_material(const struct hw_inquiry *inquiry, double bytes, double share);
/* Of pages that jemalloc holds for no live block, how many bytes are certainly resident. */
double hw_resident_part(const struct hw_inquiry *inquiry, double bytes);

struct hw_finding *hw_finding_add(struct hw_inquiry *inquiry, enum hw_cause cause, double bytes);
struct hw_finding *hw_finding_of(const struct hw_inquiry *inquiry, enum hw_cause cause);
void hw_finding_rank_sites(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			   const struct hw_ranking *ranking);
/* Ranks the call sites claimed for the finding. `share` divides a call site's bytes among its
 * stacks. */
void hw_finding_rank_claimed(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			     double (*share)(const struct hw_bucket_profile *));
/* Takes the shape and rate of the sum of the ledger's terms whose bits are set. */
struct hw_trend hw_finding_follow_terms(const struct hw_inquiry *inquiry,
					struct hw_finding *finding, unsigned terms);

void hw_line(struct hw_lines *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The finding's first site in a sentence, or words that do without one. */
struct hw_name hw_culprit_name(const struct hw_inquiry *inquiry, const struct hw_finding *finding);
#define HW_CULPRIT(inquiry, finding) (hw_culprit_name(inquiry, finding).text)
