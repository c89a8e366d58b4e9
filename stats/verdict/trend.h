/*
 * stats/verdict/trend.h: what a series is doing: where its floor is going, and how it swings above
 * that floor. Looks at shapes alone. docs/verdict.md gives each threshold and its reason.
 */
#pragma once
#include <stdbool.h>

#include "stats/series.h"

enum hw_shape {
	HW_LEVEL,
	HW_GROWING,
	HW_PLATEAU,
	HW_STEPS,
	HW_WAVES,
	HW_SAWTOOTH,
	HW_SPIKE,
	HW_SHAPES
};
enum hw_confidence {
	HW_LOW,
	HW_MEDIUM,
	HW_HIGH
};

enum hw_floor {
	HW_FLOOR_LEVEL,
	HW_FLOOR_RISING,    /* to the end, with no bound in sight */
	HW_FLOOR_SETTLED,   /* it rose, and has levelled off or is doing so */
	HW_FLOOR_PAUSED,    /* it rose and stopped, too lately to tell a bound from a lull */
	HW_FLOOR_UNSETTLED, /* it began to rise too late to tell anything */
};

struct hw_trend {
	enum hw_floor floor;
	enum hw_shape shape; /* of the floor; of the swing if the floor is level */
	enum hw_confidence confidence;
	double growth_bytes;     /* of the floor, less any baseline */
	double bytes_per_second; /* of a rising or paused floor; the latest, for one that is
				    settling */
	double rising_bytes; /* the part of the growth that a rising floor's rate accounts for */
	double flat_seconds; /* since the floor last rose */
	unsigned steps;
	bool doubles; /* each step is about twice the last, and so is each wait */

	/* These are zero unless it falls back by a good part of what it rises. */
	double swing_bytes, period_seconds;
	double above_floor_bytes; /* at the end */
	double trough_rise_bytes; /* from the first to the last, steady or not */
	unsigned falls;
};

/* Changes of less than `least_bytes` are no trend. */
void hw_trend_of(const struct hw_series *series, double least_bytes, struct hw_trend *trend);

/* For a series that does not fall back. */
void hw_trend_of_climb(const struct hw_series *series, double least_bytes, struct hw_trend *trend);
