/*
 * stats/verdict/trend.h: the one model of what an amount of memory is doing.
 *
 * Memory has a floor, which is what has been kept, and swings above it. The floor is fitted as
 * flat, then rising, then flat again. A pause counts only while the process went on working.
 */
#pragma once
#include <stdbool.h>

#include "stats/ages.h"
#include "stats/series.h"

enum hw_confidence {
	HW_LOW,
	HW_MEDIUM,
	HW_HIGH
};

enum hw_floor {
	HW_FLOOR_LEVEL,
	HW_FLOOR_RISING,    /* for as long as the process worked, with no bound in sight */
	HW_FLOOR_SETTLED,   /* it rose, and has levelled off or is doing so */
	HW_FLOOR_UNSETTLED, /* it began to rise too late to tell anything */
};

struct hw_trend {
	enum hw_floor floor;
	enum hw_confidence confidence;
	double growth_bytes, error_bytes; /* since the warm-up; the error is a standard one */
	double filled_bytes;              /* beside this rise, by another that has ended */
	double bytes_per_second;          /* in the rise; at its end, if it is slowing */
	double from_seconds, until_seconds;
	double flat_seconds;    /* since the rise, while the process worked on */
	double idle_seconds;    /* and while it did not */
	double stalled_seconds; /* and then at its limit */
	double steps;           /* how many equal ones the rise amounts to */
	double keeping_ratio; /* the share of new bytes that it kept at last, against that before */
	bool is_of_pages;     /* it follows what is resident, and not what was asked for */
	bool stepped;         /* it came in jumps, with level stretches between */
	bool may_follow_work; /* and so have settled only because that fell off */
	double horizon_seconds; /* what is younger than this may yet be freed */
	double judged_seconds;  /* so this much of the window has been tested */

	double stir_bytes; /* the most that it stood above its floor, if that is no swing */

	/* These are zero unless it rises and falls back. */
	double swing_bytes, period_seconds;
	double above_floor_bytes, risen_bytes; /* at the end; the second since the last trough */
	double crest_share; /* of the time, for which it stood above half the swing */
	unsigned falls;
};

/* From the curve alone, as if the newest bytes were freed first. Less than `least_bytes` is level.
 */
void hw_trend_of(const struct hw_series *series, double least_bytes, struct hw_trend *trend);
/*
 * From the blocks' real ages. Fills `kept` with the bytes that have outlived their kind, by their
 * time of birth. False if old blocks still die, so that nothing can be called kept.
 */
bool hw_trend_of_kept(const struct hw_series *series, const struct hw_ages *ages,
		      double least_bytes, struct hw_trend *trend, double kept[HW_MAX_POINTS]);
