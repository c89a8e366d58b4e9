/* stats/verdict/script.h: the JavaScript heaps and their collections. */
#pragma once
#include "stats/sites.h"

struct hw_script {
	bool known;
};

struct hw_inquiry;

static inline void hw_rule_script(struct hw_inquiry *inquiry)
{
	(void)inquiry;
}
