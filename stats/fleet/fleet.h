/*
 * stats/fleet/fleet.h: compares groups of instances at equal ages.
 * docs/reference/analyses.md has the method.
 *
 * An instance is a process with its recorded workers. The caller describes each process, has the
 * fleet planned, takes the readings that the plan wants, and has them compared.
 */
#pragma once
#include "stats/fleet/process.h"

#define HW_AGE_BANDS 19

struct hw_instance {
	size_t root; /* its first process */
	uint32_t group;
	double seconds;         /* its age */
	bool is_of_age;         /* it has reached the age of the comparison */
	size_t processes;       /* those in its reading, of which it has none if this is 0 */
	size_t estimated_count; /* of those, how many had no usable PSS */
	/* Of several processes, `pss_bytes` is the total of PSS and `rss_bytes` that of RSS. */
	struct hw_reading reading;
};

struct hw_group {
	uint32_t id; /* the caller's number, or the band of ages */
	size_t instance_count, process_count;
	double median_seconds, oldest_seconds;

	/* Those of age stand for the group. If it has none, all do, and it is compared with none.
	 */
	bool is_of_age;
	const struct hw_instance **members;
	size_t member_count;

	enum hw_cause cause; /* the most common */
	size_t cause_counts[HW_CAUSES], growing_count;
	bool grows; /* most of those with a verdict do */
	const struct hw_instance *fastest;
	struct hw_spread spreads[HW_ASPECTS]; /* of the members */
	double least_bytes_per_second;
	/* Of the instance in the middle. Less what its processes share, it sums to the median size.
	 */
	double ledger[HW_TERMS], shared_bytes;
};

struct hw_difference {
	const struct hw_group *group, *reference; /* which stands for the rest */
	enum hw_aspect aspect;
	bool is_lower;
	enum hw_confidence confidence;

	/* What accounts for most of it: of sizes, the ledger's term; and the site, if one does. */
	enum hw_term term;
	double term_bytes;
	bool has_site;
	uint32_t key, place;
	double site_amount;
};

struct hw_fleet {
	/* The caller's. */
	struct hw_process *processes;
	size_t process_count;
	bool by_age;
	bool own_windows; /* each process is read as far as it goes, and ages are not made equal */
	double from_seconds;  /* the age at which the windows begin, if they are not their own */
	double asked_seconds; /* the age to compare at, or 0 to have one chosen */

	struct hw_instance *instances;
	size_t instance_count;
	double age_seconds; /* 0 if each instance is measured at its own */

	struct hw_group *groups; /* fastest growth first */
	size_t group_count;
	struct hw_difference *differences; /* those of growth first */
	size_t difference_count;
	size_t compared_count; /* of the groups */
	const struct hw_instance **members;
};

/* Each returns 0 or -ENOMEM. */
int hw_fleet_plan(struct hw_fleet *fleet);
int hw_fleet_compare(struct hw_fleet *fleet);
void hw_fleet_free(struct hw_fleet *fleet);

/* Where a band begins. The first begins at 0, and the last has no end. */
double hw_age_band_seconds(uint32_t band);
/* Its RSS; for a server with workers, their PSS. */
double hw_instance_bytes(const struct hw_instance *instance);
/* Adds to the share with its key. If there is no room for a new one, the least is dropped. */
void hw_reading_add_share(struct hw_reading *total, const struct hw_share *share);
/* The share with the most growth, or NULL if none has any. */
const struct hw_share *hw_reading_fastest_share(const struct hw_reading *reading);

static inline const struct hw_group *hw_difference_higher(const struct hw_difference *difference)
{
	return difference->is_lower ? difference->reference : difference->group;
}

static inline const struct hw_group *hw_difference_lower(const struct hw_difference *difference)
{
	return difference->is_lower ? difference->group : difference->reference;
}
