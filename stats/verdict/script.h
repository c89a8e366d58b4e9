/* stats/verdict/script.h: the JavaScript heaps and their collections. */
#pragma once
#include "stats/sites.h"
#include "stats/verdict/trend.h"

struct hw_script {
	bool known;
	bool at_limit; /* the recording was cut, or is still going, with the heap full */
	/* At the window's end. Retained bytes are 0 before the first full collection. */
	double heaps, used_bytes, resident_bytes, limit_bytes, retained_bytes, external_bytes;
	double new_bytes, old_bytes, code_bytes, large_bytes;
	double longest_pause_seconds, longest_delay_seconds; /* since the start */

	/* Within the window. */
	double bytes_per_second, minor_count, major_count, prompted_count;
	double minor_pause_seconds, major_pause_seconds, pause_share, mean_delay_seconds;
	double external_rise_bytes;
	double unproven_seconds; /* since the last full collection */
	double unproven_bytes;   /* a rise that none has tested */

	/* By the profile's points. */
	bool collected[HW_MAX_POINTS]; /* in full, since the point before */
	bool read[HW_MAX_POINTS];      /* the objects' buckets, which change only then */
	double heap_bytes[HW_MAX_POINTS];
};

struct hw_inquiry;
struct hw_finding;

void hw_measure_script(struct hw_inquiry *inquiry);
/* The anonymous memory that is V8's, for which the rules about live bytes answer. */
double hw_script_explained_bytes(const struct hw_inquiry *inquiry);
/* Churn, and what the other findings owe to collections. */
void hw_rule_script(struct hw_inquiry *inquiry);

/* The least growth that counts as a leak, which is more where V8 is warming up. */
double hw_least_growth_bytes(const struct hw_inquiry *inquiry);

/* Whether a call is JavaScript's. It may be NULL. */
bool hw_call_is_script(const struct hw_recording *recording, const struct hw_call *call);

/*
 * Takes the garbage out of a series: of each rise, it keeps the share that the next full collection
 * left. The rise since the last keeps the share that went before it. If nothing went before, it is
 * kept only if `trusted`, and otherwise returned.
 */
double hw_script_sweep(const struct hw_script *script, struct hw_series *series, bool trusted);
/* Fills an empty series with the JavaScript heaps' bytes, swept. Returns as above. */
double hw_script_sweep_heaps(const struct hw_script *script, struct hw_series *heaps);

enum hw_script_holding {
	HW_HOLDS_BUFFERS = 1,
	HW_HOLDS_OBJECTS = 2
};

/* By call site, what JavaScript allocates there. NULL if there is no memory. */
uint8_t *hw_script_holdings(const struct hw_profile *profile);
/* A copy of the profile's call sites, each swept. NULL if there is no memory. */
struct hw_call_site_series *hw_script_sweep_call_sites(const struct hw_inquiry *inquiry);
/* Sweeps the series of malloc's live bytes, and adds the JavaScript heaps'. Returns as above. */
double hw_script_sweep_total(const struct hw_script *script, struct hw_series *total);

/* Corrects the trends of objects' call sites where the heaps' exact size does not bear them out. */
void hw_script_hold_to_total(const struct hw_inquiry *inquiry, struct hw_trend *trends);
/* A small Buffer keeps a whole pool alive. Moves the claims on pools to the Buffers that stayed. */
void hw_script_follow_pools(struct hw_inquiry *inquiry, struct hw_finding *finding);
/* The evidence and advice for a leak whose first site is JavaScript. */
void hw_script_tell_leak(const struct hw_inquiry *inquiry, struct hw_finding *finding);
