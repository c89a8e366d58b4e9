/*
 * alloc/node/pace.h: keeps the work on one JavaScript heap within its share of `overhead`.
 * Times are arguments, counted from the heap's start.
 *
 * Each kind of work has an account, which opens with an advance and earns a share of the time.
 */
#pragma once
#include "alloc/base/base.h"

#define HW_LEAST_SCRIPT_GROWTH_BYTES (3 << 19)

enum hw_script_work {
	HW_WORK_SAMPLING,
	HW_WORK_READING,
	HW_WORK_COLLECTING,
	HW_WORKS
};

enum hw_script_trend {
	HW_SCRIPT_LEVEL,
	HW_SCRIPT_GROWING,
	HW_SCRIPT_FILLING, /* with much of all that is allocated, as when data is loaded */
};

struct hw_script_intervals {
	double flow_bytes, survivor_bytes;
};

struct hw_script_pace {
	double scale, balances_ns[HW_WORKS];
	int64_t age_ns, read_ns, collected_ns;
	double bytes_per_ns, frames_per_sample; /* lately */
	struct hw_script_intervals intervals;
	double reading_ns, collecting_ns_per_byte;
	double unused_ns; /* sampling's earnings that did not fit its account; the caller may take
			     them */
	bool searched;    /* that advance has been given */
};

void hw_pace_init(struct hw_script_pace *pace, double overhead_percent);
/* The calls below take this as the present. */
void hw_pace_advance(struct hw_script_pace *pace, int64_t age_ns);
void hw_pace_charge(struct hw_script_pace *pace, enum hw_script_work work, double cost_ns);

/* With `collected`, a full collection has just shown which objects are alive. */
bool hw_pace_allows_reading(const struct hw_script_pace *pace, bool collected);
/* Whether so much allocation since the last reading calls for one at once, to widen the intervals.
 */
bool hw_pace_is_flooded(const struct hw_script_pace *pace, double allocated_bytes);
/* V8's sampling cannot be timed, so its cost is worked out from the bytes, and returned. */
double hw_pace_note_reading(struct hw_script_pace *pace, double allocated_bytes,
			    double frames_per_sample, double cost_ns);
/* Full collections have shown the heap to grow. In a torrent, that earns one more advance. */
void hw_pace_note_growth(struct hw_script_pace *pace);
/* Sets the intervals. Survivors get most of the samples in a heap that is not level. */
void hw_pace_choose_intervals(struct hw_script_pace *pace, double live_bytes,
			      enum hw_script_trend trend);

/* Whether to ask for a full collection, to tell how much of a heap's growth is garbage. */
bool hw_pace_wants_collection(const struct hw_script_pace *pace, double used_bytes,
			      double growth_bytes);
double hw_pace_collection_ns(const struct hw_script_pace *pace, double used_bytes);
/* `busy_ns` is the thread's CPU time from the request to the collection's end. Returns its cost. */
double hw_pace_note_prompt(struct hw_script_pace *pace, double used_bytes, double busy_ns);
