/*
 * tools/recorder/snapshots.h: one program's recording: what to measure and when, within `overhead`.
 *
 * The cheap figures are read at every snapshot. Each costly measurement is made when it is both
 * wanted and affordable.
 */
#pragma once
#include "tools/recorder/accounts.h"
#include "tools/recorder/census.h"
#include "tools/recorder/cgroup.h"
#include "tools/recorder/counts.h"
#include "tools/recorder/earlier.h"
#include "tools/recorder/notices.h"
#include "tools/recorder/output.h"

enum hw_occasion {
	HW_ON_SCHEDULE,
	HW_ON_GROWTH,
	/* These are outside the budget. From the second on, they have a fresh census and survey. */
	HW_ON_REQUEST,
	HW_FOR_LEDGER,
	HW_AT_END,
	HW_AFTER_DEATH /* the kernel's figures are the last that were seen */
};

struct hw_snapshots {
	struct hw_view *view;
	struct hw_settings settings;
	uint64_t facts[HW_FACTS], gauges[HW_GAUGES];
	struct hw_kernel kernel;
	struct hw_heap heap;
	struct hw_cgroup cgroup;
	struct hw_census census;
	struct hw_transcript transcript;
	struct hw_counts counts;
	struct hw_notices notices;
	struct hw_earlier earlier;
	struct hw_accounts accounts;

	enum hw_occasion occasion;
	int64_t first_origin_ns, age_ns, done_ns[HW_CHORES], host_cpu_ns, earlier_cpu_ns;
	uint64_t channel_bytes;
	/* As they were when each chore was last done. */
	int64_t census_gap_bytes, census_file_bytes, survey_waste_bytes, rollup_rss_bytes;
	int64_t free_bytes, still_snapshots; /* of glibc's free space */
	int64_t credit_ns;                   /* the age at the last walk on credit */
	int64_t most_surveyed_bytes, survey_untouched_bytes;
	int64_t walk_allowance_ns;
	size_t changes_since_walk, changes_since_survey, idle_snapshots, container_readings;
	/* The kernel's peak of RSS after the last scan, and the peak without any scan's memory. */
	uint64_t scanned_peak_bytes, own_peak_bytes;

	struct hw_output output;
};

/* Call with the view, settings, facts, kernel and output set, and the rest zeroed. `memory` is the
 * caller's /proc/PID/mem, or -1. */
void hw_snapshots_begin(struct hw_snapshots *state, const char *program, int memory);
void hw_snapshots_free(struct hw_snapshots *state);

/* Reads the kernel's totals into the gauges, and writes nothing. */
enum hw_presence hw_snapshots_glance(struct hw_snapshots *state);
/* Takes the cgroup's OOM kills so far for those of others, unless the process is dying. */
void hw_snapshots_outlive_kills(struct hw_snapshots *state);
/* Call just after a glance that found the program present, or after its death. */
void hw_snapshots_take(struct hw_snapshots *state, enum hw_occasion occasion);
/* Copies the scan that the host has just finished. */
void hw_snapshots_take_scan(struct hw_snapshots *state);

/* These are on the monotonic clock. */
int64_t hw_snapshots_origin_ns(const struct hw_snapshots *state);
int64_t hw_snapshots_next_ns(const struct hw_snapshots *state);
/* Of the snapshot just taken. Returns RSS. */
int64_t hw_snapshots_ledger(struct hw_snapshots *state, int64_t ledger[HW_TERMS]);
