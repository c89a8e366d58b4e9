/* stats/tune/trial.h: one setting, what its runs measured, and how two settings compare. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "stats/series.h"
#include "stats/tune/conf.h"

#define HW_MAX_METRICS 8
#define HW_MAX_TRIAL_RUNS 400
#define HW_PROBLEM_BYTES 320

enum hw_trial_figure {
	HW_STEADY_RSS,
	HW_PEAK_RSS,
	HW_CPU_TIME,
	HW_CLOCK_TIME,
	HW_LOAD_TIME,
	HW_FIRST_METRIC,
	HW_TRIAL_FIGURES = HW_FIRST_METRIC + HW_MAX_METRICS
};

enum hw_trial_status {
	HW_TRIAL_UNTRIED,
	HW_TRIAL_OK,
	HW_TRIAL_REJECTED,
	HW_TRIAL_CRASHED,
	HW_TRIAL_FAILED,
	HW_TRIAL_HUNG,
	HW_TRIAL_STATUSES
};

extern const char *const hw_trial_status_names[HW_TRIAL_STATUSES];

/* Settings of one family work on the same waste, so a combination takes one of each. */
enum hw_trial_family {
	HW_FAMILY_CONTROL,
	HW_FAMILY_DECAY,
	HW_FAMILY_ARENAS,
	HW_FAMILY_THREAD_CACHE,
	HW_FAMILY_PAD,
	HW_FAMILY_HUGE_PAGES,
	HW_FAMILY_THRESHOLDS,
	HW_FAMILY_TRIM,
	HW_FAMILY_LIBRARY,
	HW_FAMILY_USER,
	HW_FAMILY_WINNERS, /* these two are combinations */
	HW_FAMILY_BEST_OF_EACH
};

/* What a trial's runs are on. */
enum hw_trial_allocator {
	HW_ON_OWN,
	HW_ON_JEMALLOC,
	HW_ON_TCMALLOC,
	HW_ON_MIMALLOC,
	HW_TRIAL_ALLOCATORS
};

extern const char *const hw_trial_allocator_names[HW_TRIAL_ALLOCATORS];

/* Among glibc's settings, which are otherwise variables: the time between calls to malloc_trim. */
#define HW_TRIM_KEY "trim"

struct hw_trial_run {
	enum hw_trial_status status;
	char problem[HW_PROBLEM_BYTES];
	double figures[HW_TRIAL_FIGURES]; /* bytes and seconds; NAN for what it did not give */
};

struct hw_trial {
	enum hw_trial_allocator allocator;
	struct hw_conf name;
	struct hw_conf added, conf; /* the second is all of its settings */
	enum hw_trial_family family;
	double waste_bytes; /* that the ledger shows of its family's kind, if that is why it is
			       tried */
	enum hw_trial_status status;
	char problem[HW_PROBLEM_BYTES];
	unsigned refutations; /* a bit for each question where fresh runs did not bear it out */
	size_t run_count, runs_wanted;
	double runs[HW_MAX_TRIAL_RUNS][HW_TRIAL_FIGURES];
};

/* One bad run is the trial's status for good. */
void hw_trial_record(struct hw_trial *trial, const struct hw_trial_run *run);

/* The median, low and high are NAN if no run gave the figure. */
struct hw_spread hw_trial_spread(const struct hw_trial *trial, enum hw_trial_figure figure);

static inline double hw_trial_median(const struct hw_trial *trial, enum hw_trial_figure figure)
{
	return hw_trial_spread(trial, figure).median;
}

/* A trial's runs from `first` on. */
struct hw_trial_runs {
	const struct hw_trial *trial;
	size_t first;
};

/* How far one mean lies above another, and the margin that holds with 99% confidence. */
struct hw_trial_gap {
	double size, margin;
};

/*
 * Welch's one-sided test. Runs before `first` can widen the margin, and do not move the means.
 * With fewer than two runs on a side, the margin is infinite.
 */
struct hw_trial_gap hw_trial_gap(struct hw_trial_runs one, struct hw_trial_runs other,
				 enum hw_trial_figure figure);

struct hw_rss_reading {
	double seconds, bytes;
};

/* The median over the last quarter of the time until `end_seconds`. NAN for no readings. */
double hw_steady_rss(const struct hw_rss_reading *readings, size_t count, double end_seconds);
/* The longest time without a reading that reaches into that quarter. */
double hw_steady_rss_gap(const struct hw_rss_reading *readings, size_t count, double end_seconds);
