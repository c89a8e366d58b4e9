/* stats/verdict/script.h: the JavaScript heaps and their collections. */
#pragma once
#include "stats/sites.h"

struct hw_script {
	bool known;
};

struct hw_inquiry;

static inline void hw_measure_script(struct hw_inquiry *inquiry)
{
	(void)inquiry;
}

/* The anonymous memory that is V8's, for which the rules about live bytes answer. */
static inline double hw_script_explained_bytes(const struct hw_inquiry *inquiry)
{
	(void)inquiry;
	return 0;
}

static inline void hw_rule_script(struct hw_inquiry *inquiry)
{
	(void)inquiry;
}
