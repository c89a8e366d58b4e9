/* stats/scan/holders.h: the chains that came to hold more of a JavaScript heap between its scans.
 */
#pragma once
#include "stats/format/scan.h"
#include "stats/recording/reader.h"

#define HW_HOLDERS 5

struct hw_holder {
	struct hw_cursor steps; /* texts: an hw_holder_step, then a name */
	double bytes, growth_bytes, objects;
};

struct hw_holders {
	struct hw_holder all[HW_HOLDERS]; /* most growth first */
	size_t count;
	double seconds; /* of the later scan */
	double scans, pause_seconds, longest_pause_seconds;
};

/* Of the scans up to a time, those that may hold a leak of about this size. */
void hw_holders_find(struct hw_holders *holders, const struct hw_recording *recording,
		     double warm_seconds, double until_seconds, double leak_bytes);
