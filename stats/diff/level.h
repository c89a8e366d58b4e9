/* stats/diff/level.h: compares an amount of memory in two runs, and says how sure that is. */
#pragma once
#include "stats/diff/pace.h"

/* How far an amount strays between runs of one program, beyond what its series shows. */
struct hw_leeway {
	double bytes, share;
	bool decays; /* it includes dirty pages, of which an older process has fewer */
	bool smooth; /* it does not grow by steps, so a step is a phase of the program */
};

/* The error leaves out the sampler's, which the caller adds. */
struct hw_change hw_level_compare(const struct hw_pace *pace,
				  const struct hw_series series[HW_SIDES], struct hw_leeway leeway);
/* The same for the sum of the ledger's terms whose bits are set. */
struct hw_change hw_level_compare_terms(const struct hw_pace *pace, unsigned terms);
/* For a part of `whole` that is known only at the end. It is taken to have moved with the whole. */
struct hw_change hw_level_compare_part(const struct hw_change *whole,
				       const double measured[HW_SIDES]);
/* For qsort, of things with two changes each: sure changes first, and the largest among them. */
int hw_change_order(const struct hw_change *one, const struct hw_change *one_more,
		    const struct hw_change *other, const struct hw_change *other_more);
