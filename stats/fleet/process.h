/* stats/fleet/process.h: the few figures of one recording that a fleet is compared by. */
#pragma once
#include "stats/verdict/verdict.h"

#define HW_FLEET_SITES 32

/* What is compared. A site has a part in each. */
enum hw_aspect {
	HW_ASPECT_GROWTH, /* bytes a second */
	HW_ASPECT_SIZE,   /* bytes; for a site, those that it holds or pins */
	HW_ASPECTS
};

struct hw_share {
	/* The caller's numbers. The same code has one `key` in every build, and a `place` in each.
	 */
	uint32_t key, place;
	double amounts[HW_ASPECTS];
};

struct hw_reading {
	enum hw_cause cause;
	bool growing;
	double finding_bytes; /* of its largest finding */
	double rss_bytes, pss_bytes, ledger[HW_TERMS];
	double pss_seconds;         /* when that was read */
	double census_shared_bytes; /* anonymous, with its relatives by fork */
	double bytes_per_second;
	double least_bytes_per_second; /* slower growth would have gone unseen */
	double unlisted_bytes;         /* no site without a share holds more */
	size_t share_count;
	struct hw_share shares[HW_FLEET_SITES];
};

/* Fills in all but the shares' keys and places. `calls` gets each share's call, or NULL. */
void hw_reading_take(struct hw_reading *reading, const struct hw_call *calls[HW_FLEET_SITES],
		     const struct hw_profile *profile, const struct hw_verdict *verdict);

struct hw_process {
	const struct hw_process *parent; /* the likeliest, born before it; or NULL */
	double start_unix_seconds, start_uptime_seconds;
	double seconds; /* its length, less any tear-down */
	uint32_t group; /* the caller's number */

	/* From hw_fleet_plan, but for the reading, which is the caller's. */
	bool has_reading;
	bool wanted; /* it was alive at the age at which its instance is measured */
	size_t instance;
	double offset_seconds; /* its instance's age when it started; it may be negative */
	double until_seconds;  /* its own age when it is measured */
	struct hw_reading reading;
};
