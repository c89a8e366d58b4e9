/* stats/verdict/outside.h: whose the memory outside the heap is. */
#pragma once
#include "stats/sites.h"

struct hw_outside {
	bool known;
};

struct hw_inquiry;

static inline void hw_measure_outside(struct hw_inquiry *inquiry)
{
	(void)inquiry;
}
