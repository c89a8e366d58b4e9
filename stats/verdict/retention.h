/* stats/verdict/retention.h: whether leaked memory is lost or held, and by what. */
#pragma once
#include "stats/sites.h"

struct hw_retention {
	bool known;
};

struct hw_inquiry;

static inline void hw_rule_retention(struct hw_inquiry *inquiry)
{
	(void)inquiry;
}
