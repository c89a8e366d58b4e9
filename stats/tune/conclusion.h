/* stats/tune/conclusion.h: what an experiment shows beside its winner. */
#pragma once
#include "stats/tune/experiment.h"

/* jemalloc's default for dirty_decay_ms. */
#define HW_DECAY_SECONDS 10

/* A trial is NULL if there is no such one. */
struct hw_tune_conclusion {
	/* The contest whose winner is the answer: the best of all, or else the best on jemalloc. */
	const struct hw_contest *headline;
	const struct hw_trial *leaner; /* it saves more than the winner, but costs more */
	const struct hw_trial
		*lowest; /* with no winner: it was still far beneath the program's own */
	const struct hw_trial *refuted; /* the first that fresh runs did not bear out */
	bool proposal_went_wrong;

	/* Of the best on jemalloc, against the program's own allocator. */
	bool moving_raises[HW_CPU_TIME + 1];

	double run_seconds;
	bool too_short_to_settle, too_short_to_decay;
};

struct hw_tune_conclusion hw_tune_conclude(const struct hw_experiment *experiment);
