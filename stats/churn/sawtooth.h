/* stats/churn/sawtooth.h: live memory that climbs and drops at once, again and again. */
#pragma once
#include "stats/profile.h"

struct hw_sawtooth {
	unsigned drops; /* 0 if there is no sawtooth */
	double period_seconds, amplitude_bytes;
};

/* In a series of at least one point. Returns 0 or -ENOMEM. */
int hw_sawtooth_in(struct hw_sawtooth *sawtooth, const double *seconds, const double *bytes,
		   size_t count);
/*
 * Where snapshots are too sparse to draw teeth, what is freed between two is still a whole number
 * of them. Leaves `sawtooth` as it is if there are none.
 */
void hw_sawtooth_by_frees(struct hw_sawtooth *sawtooth, const struct hw_series *series);
/* In a profile's live bytes, unless the teeth are an illusion of the snapshots' timing. */
int hw_sawtooth_find(struct hw_sawtooth *sawtooth, const struct hw_profile *profile);
