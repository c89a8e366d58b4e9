/*
 * stats/tune/experiment.h: which setting to run next, and which has won. It runs nothing itself.
 *
 * Candidates are screened, and the best are combined. The best of many is always flattered by
 * chance, so the favourite in each contest must then beat its reference again, in fresh runs alone.
 */
#pragma once
#include "stats/tune/evidence.h"
#include "stats/tune/trial.h"

#define HW_MAX_RUNS_ASKED 30
#define HW_MAX_USER_TRIALS 16
#define HW_MAX_TRIALS (HW_MAX_USER_TRIALS + 32)

enum hw_stage {
	HW_SCREENING,
	HW_COMBINING,
	HW_CONFIRMING,
	HW_CONCLUDED
};

struct hw_tune_metric {
	const char *name;
	int worse; /* 1 if more is worse, -1 if less is, 0 if that is not known */
};

/* The questions that an experiment answers, in the order in which they are settled. */
enum hw_question {
	HW_BEST_ON_JEMALLOC, /* against its defaults, or the user's own settings */
	HW_BEST_NATIVE,      /* this and the next are against the program as it runs today */
	HW_BEST_OF_ALL,
	HW_QUESTIONS
};

struct hw_contest {
	enum hw_question question;
	struct hw_trial *reference;
	const struct hw_tune_evidence *evidence; /* of the reference's allocator */
	struct hw_trial *finalist, *best;
	enum hw_trial_figure goal; /* what the finalist saves: steady or peak RSS */
	size_t finalist_count, first_fresh_of_finalist, first_fresh_of_reference;
};

struct hw_experiment {
	size_t runs; /* of each trial, in screening */
	struct hw_tune_metric metrics[HW_MAX_METRICS];
	size_t metric_count;
	struct hw_tune_evidence native_evidence, jemalloc_evidence;
	bool is_on_jemalloc; /* without our help */

	struct hw_trial trials[HW_MAX_TRIALS];
	size_t trial_count;
	struct hw_trial *native, *baseline;
	struct hw_trial *reference; /* the baseline, or the user's own settings */

	enum hw_stage stage;
	struct hw_contest contests[HW_QUESTIONS], *contest; /* the last is being confirmed */
};

/* Sets up the controls in a zeroed experiment. jemalloc's candidates are built on `current_conf`.
 */
void hw_experiment_begin(struct hw_experiment *experiment, size_t runs,
			 const struct hw_conf *current_conf);
/* NULL if some trial has those settings already, or they do not fit. */
struct hw_trial *hw_experiment_add(struct hw_experiment *experiment,
				   enum hw_trial_allocator allocator, enum hw_trial_family family,
				   const char *settings);
/* Adds the candidates on jemalloc and on glibc that the evidence calls for. */
void hw_experiment_propose(struct hw_experiment *experiment);

/* The trial to run once and give to hw_trial_record, or NULL once the experiment is concluded. */
struct hw_trial *hw_experiment_next(struct hw_experiment *experiment);
/* An estimate, since later stages depend on the results. */
size_t hw_experiment_runs_left(const struct hw_experiment *experiment);
