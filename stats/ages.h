/* stats/ages.h: a life table: how old an account's live bytes are, and how old its dead ones got.
 */
#pragma once
#include "stats/format/format.h"

/* By the classes of hw_age_class_of. */
struct hw_ages {
	double seconds;       /* when it was taken; 0 if it never was */
	double squared_bytes; /* the variance of all that is live, from sampling */
	float live_bytes[HW_CLASSES], dead_bytes[HW_CLASSES];
};

static inline void hw_ages_merge(struct hw_ages *sum, const struct hw_ages *part)
{
	sum->seconds = part->seconds > sum->seconds ? part->seconds : sum->seconds;
	sum->squared_bytes += part->squared_bytes;
	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++) {
		sum->live_bytes[age_class] += part->live_bytes[age_class];
		sum->dead_bytes[age_class] += part->dead_bytes[age_class];
	}
}
