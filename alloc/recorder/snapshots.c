#include "alloc/recorder/snapshots.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/probes/census.h"
#include "alloc/probes/cgroup.h"
#include "alloc/probes/host.h"
#include "alloc/probes/survey.h"
#include "alloc/recorder/accounts.h"
#include "alloc/recorder/journal.h"
#include "alloc/recorder/notices.h"
#include "alloc/recorder/role.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/scan.h"

#define LEAST_INTERVAL_NS (45 * HW_MS)
/* Under a second, which is the most that a kill may lose. */
#define MOST_INTERVAL_NS (800 * HW_MS)
#define MIB (INT64_C(1) << 20)
#define CENSUS_PACE_SHARE 0.003
#define FINAL_SURVEY_EFFORT 4
/* Thinning keeps several surveys whatever their size, so each must be a small part of the file. */
#define AGES_PER_FILE 16
#define CGROUP_READINGS_PER_SEARCH 4
#define ROLLUP_NS_PER_MIB 12000
/* The host's mmap calls wait for it. */
#define LONGEST_ROLLUP_NS (12 * HW_MS)

static struct {
	struct hw_kernel kernel;
	struct hw_heap heap;
	struct hw_cgroup cgroup;
	uint64_t facts[HW_FACTS], gauges[HW_GAUGES];

	struct hw_accounts accounts;
	int64_t age_ns, done_ns[HW_CHORES];
	bool final, whole; /* a whole snapshot has a fresh ledger, and names for its waste */

	/* As they were when each chore was last done. */
	int64_t census_gap_bytes, census_file_bytes, survey_waste_bytes, rollup_rss_bytes;
	int64_t survey_untouched_bytes, census_cost_ns;
	size_t changes_since_survey, container_readings;
	/* The kernel's peak of RSS after the last scan, and the peak without any scan's memory. */
	uint64_t scanned_peak_bytes, own_peak_bytes;
} state;

static struct hw_output output;
static struct hw_journal journal;

static int64_t pay(enum hw_chore chore)
{
	state.done_ns[chore] = state.age_ns;
	return hw_accounts_pay(&state.accounts, chore);
}

/* A chore is due if something has changed that calls for it, or if it has waited this long. */
static bool starts(enum hw_chore chore, bool called_for, int64_t longest_wait_ns)
{
	bool due = called_for || state.age_ns - state.done_ns[chore] >= longest_wait_ns;

	if (!(state.whole && chore <= HW_CHORE_SURVEY) &&
	    (!due || state.accounts.balances_ns[chore] <= 0))
		return false;
	pay(HW_CHORE_SNAPSHOT);
	return true;
}

static int64_t gauge(enum hw_gauge which)
{
	return (int64_t)state.gauges[which];
}

static int64_t widening(int64_t divisor, int64_t least_ns, int64_t most_ns)
{
	return MAX(least_ns, MIN(state.age_ns / divisor, most_ns));
}

static void take_census(void)
{
	int64_t file_bytes = gauge(HW_GAUGE_RSS_FILES) + gauge(HW_GAUGE_RSS_SHARED);
	bool drifted = llabs(file_bytes - state.census_file_bytes) >
			       MAX(hw_rss_of(state.gauges) / 50, 2 * MIB) ||
		       llabs(hw_gap_of(state.gauges) - state.census_gap_bytes) >
			       MAX(hw_rss_of(state.gauges) / 200, MIB / 2);

	/* In a burst they would run up a debt, and then none would come for seconds. */
	bool rested = (double)(state.age_ns - state.done_ns[HW_CHORE_CENSUS]) * CENSUS_PACE_SHARE *
			      hw_settings.overhead_percent >=
		      (double)state.census_cost_ns;

	if (!starts(HW_CHORE_CENSUS, drifted && rested, widening(4, HW_SECOND, 60 * HW_SECOND)))
		return;
	hw_census_take(&state.kernel, state.gauges);
	/* It has counted the pages of each site that maps memory. */
	hw_journal_counts(&journal);
	state.census_gap_bytes = hw_gap_of(state.gauges);
	state.census_file_bytes = file_bytes;
	state.census_cost_ns = pay(HW_CHORE_CENSUS);
}

static void take_survey(void)
{
	int64_t waste_bytes = 0;
	int64_t outside_bytes =
		gauge(HW_GAUGE_STACKS) + gauge(HW_GAUGE_OTHER_ANONYMOUS) + gauge(HW_GAUGE_PROFILER);

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		waste_bytes += (int64_t)hw_heap_waste_bytes(&state.heap, size_class);
	bool moved = llabs(waste_bytes - state.survey_waste_bytes) >
		     MAX(state.survey_waste_bytes / 8, MIB);
	/* A reservation may fill with no call to the allocator. */
	int64_t untouched_bytes = outside_bytes - hw_gap_of(state.gauges);
	bool changed = state.changes_since_survey ||
		       llabs(untouched_bytes - state.survey_untouched_bytes) > MIB;
	if (!starts(HW_CHORE_SURVEY, moved,
		    changed ? widening(16, 400 * HW_MS, 10 * HW_SECOND) : INT64_MAX))
		return;

	const struct hw_survey_job job = {
		.heap = &state.heap,
		.kernel = untouched_bytes > 6 * MIB ? &state.kernel : NULL,
		.age_ns = state.age_ns,
		.bucket_count = output.bucket_count,
		.most_ages_bytes = hw_settings.max_bytes / AGES_PER_FILE,
		.effort =
			state.final && hw_settings.overhead_percent >= 1 ? FINAL_SURVEY_EFFORT : 1,
	};
	hw_survey_write(&job, &journal.encoder);
	state.survey_waste_bytes = waste_bytes;
	state.survey_untouched_bytes = untouched_bytes;
	state.changes_since_survey = 0;
	pay(HW_CHORE_SURVEY);
}

static void read_container(void)
{
	bool first = !state.cgroup.version;

	if (!starts(HW_CHORE_CONTAINER, state.done_ns[HW_CHORE_CONTAINER] == 0,
		    widening(24, 400 * HW_MS, 15 * HW_SECOND)))
		return;
	/* A process can be moved, but seldom is, and the search costs more than the reading. */
	if (state.container_readings++ % CGROUP_READINGS_PER_SEARCH == 0)
		hw_cgroup_find(&state.cgroup, "/proc/thread-self");
	hw_kernel_read_io(&state.kernel, state.gauges);
	hw_cgroup_read(&state.cgroup, state.gauges);
	if (first && state.cgroup.version)
		hw_encode_text(&journal.encoder, HW_TEXT_OOM_COUNTER_PATH,
			       state.cgroup.oom_counter_path);
	pay(HW_CHORE_CONTAINER);
}

static void read_rollup(void)
{
	bool moved = llabs(hw_rss_of(state.gauges) - state.rollup_rss_bytes) >
		     state.rollup_rss_bytes / 4;

	double affordable_ns = MIN(
		MAX(state.accounts.common_balance_ns, state.accounts.balances_ns[HW_CHORE_ROLLUP] +
							      hw_settings.overhead_percent * HW_MS),
		LONGEST_ROLLUP_NS);

	/* Its cost is known beforehand, and a large one waits until it has been saved up. */
	if ((double)hw_rss_of(state.gauges) / MIB * ROLLUP_NS_PER_MIB > affordable_ns ||
	    !starts(HW_CHORE_ROLLUP, moved, widening(2, HW_SECOND, 300 * HW_SECOND)))
		return;
	hw_kernel_read_rollup(&state.kernel, state.gauges);
	state.rollup_rss_bytes = hw_rss_of(state.gauges);
	pay(HW_CHORE_ROLLUP);
}

static void read_status(void)
{
	uint64_t *peak_bytes = &state.gauges[HW_GAUGE_RSS_PEAK];

	hw_kernel_read_status(&state.kernel, state.gauges);
	if (*peak_bytes <= state.scanned_peak_bytes)
		*peak_bytes = MAX(state.own_peak_bytes, (uint64_t)hw_rss_of(state.gauges));
	state.own_peak_bytes = *peak_bytes;
}

static void take_snapshot(void)
{
	int64_t process_cpu_ns = hw_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	state.age_ns = MAX(hw_now_ns() - hw_sampler_origin_ns, state.age_ns + 1000);
	hw_accounts_earn(&state.accounts, MAX(state.age_ns, process_cpu_ns));
	hw_budget_settle(&hw_sampler_budget, state.age_ns, process_cpu_ns);

	hw_heap_read(&state.heap, state.gauges);
	read_status();
	hw_notices_take(&journal.encoder, state.age_ns, state.gauges);
	state.changes_since_survey += hw_journal_counts(&journal);
	/* The host waits for the first snapshot, so it has only what is cheap. */
	if (output.snapshots > 0 || hw_role.is_child) {
		take_census();
		take_survey();
	}
	if (state.age_ns >= LEAST_INTERVAL_NS) {
		read_container();
		read_rollup();
	}

	state.gauges[HW_GAUGE_CPU_US] = (uint64_t)process_cpu_ns / 1000;
	state.gauges[HW_GAUGE_COST_US] =
		(uint64_t)(state.accounts.spent_ns + state.accounts.sampling_spent_ns) / 1000;
	state.gauges[HW_GAUGE_SAMPLE_COUNT] = HW_LOAD(hw_sampler_budget.samples);
	hw_journal_snapshot(&journal, state.age_ns, state.gauges, &state.heap);
	if (!state.final && HW_LOAD(hw_tracking)) {
		hw_output_tend(&output);
		hw_sampler_bound_tables(
			(uint64_t)MIN(gauge(HW_GAUGE_ACTIVE), hw_rss_of(state.gauges)),
			(uint64_t)hw_rss_of(state.gauges));
	}
	pay(HW_CHORE_SNAPSHOT);
}

enum hw_scan_outcome hw_snapshots_scan(enum hw_scan_occasion occasion)
{
	enum hw_scan_outcome outcome =
		hw_scan_take(&journal, &state.kernel, occasion, state.age_ns, state.gauges);
	const struct hw_accounts before = state.accounts;
	uint64_t gauges[HW_GAUGES] = { 0 };

	hw_kernel_read_status(&state.kernel, gauges);
	state.scanned_peak_bytes = gauges[HW_GAUGE_RSS_PEAK];
	/* It counts as a cost, but leaves no debt. */
	hw_accounts_pay(&state.accounts, HW_CHORE_SNAPSHOT);
	hw_accounts_forgive(&state.accounts, &before);
	return outcome;
}

void hw_snapshots_take_scheduled(void)
{
	take_snapshot();
	if (hw_settings.scan && HW_LOAD(hw_tracking) && hw_scan_is_due(state.age_ns, state.gauges))
		hw_snapshots_scan(HW_SCAN_ON_SCHEDULE);
}

void hw_snapshots_take_asked(bool whole)
{
	const struct hw_accounts before = state.accounts;

	state.whole = whole;
	take_snapshot();
	state.whole = false;
	/* The program chose this cost. A debt would only hold up the snapshots that follow. */
	hw_accounts_forgive(&state.accounts, &before);
}

int64_t hw_snapshots_ledger(int64_t ledger[HW_TERMS])
{
	const struct hw_figures figures = { state.facts, state.gauges,
					    (const uint64_t(*)[HW_SLAB_COLUMNS])state.heap.slabs,
					    (const uint64_t(*)[HW_BIN_COLUMNS])state.heap.bins };
	struct hw_class_totals sampled = { .bytes = { 0 } };

	hw_buckets_sum(&sampled);
	int64_t rss_bytes = hw_ledger_measure(&figures, &sampled, ledger);
	hw_ledger_settle(ledger, state.facts[HW_FACT_HUGE_PAGES] || gauge(HW_GAUGE_HUGE));
	return rss_bytes;
}

int64_t hw_snapshots_next_ns(void)
{
	int64_t interval_ns = (int64_t)(hw_settings.interval_seconds * HW_SECOND)
				      ?: widening(110, LEAST_INTERVAL_NS, MOST_INTERVAL_NS);
	int64_t wait_ns = hw_accounts_snapshot_wait_ns(
		&state.accounts, widening(8, MOST_INTERVAL_NS / 4, MOST_INTERVAL_NS));

	return hw_sampler_origin_ns + state.age_ns + MAX(interval_ns, wait_ns);
}

static bool open_kernel(void)
{
	int error = hw_kernel_open(&state.kernel);

	if (error)
		hw_stop("not recording: cannot read /proc: %s", strerrordesc_np(-error));
	return !error;
}

bool hw_snapshots_begin(void)
{
	uint64_t facts[HW_FACTS] = {
		[HW_FACT_PID] = (uint64_t)hw_role.pid,
		[HW_FACT_START_TICKS] = hw_kernel_start_ticks(),
		[HW_FACT_START_UNIX_SECONDS] = (uint64_t)time(NULL),
		[HW_FACT_PARENT_PID] = (uint64_t)hw_role.parent_pid,
		[HW_FACT_FOUNDER_PID] = (uint64_t)hw_role.founder_pid,
		[HW_FACT_EXACT] = hw_settings.mode == HW_MODE_EXACT,
		[HW_FACT_FORKED] = hw_role.forked,
		[HW_FACT_NATIVE_JEMALLOC] = hw_host.native_jemalloc,
		[HW_FACT_BYPASSED] = hw_host.bypass,
		[HW_FACT_HUGE_PAGES] =
			hw_kernel_always_uses_huge_pages() ? HW_HUGE_BY_SYSTEM : HW_HUGE_NONE,
	};

	memset(&state, 0, sizeof state);
	hw_accounts_open(&state.accounts);
	if (hw_heap_open(&state.heap, facts) != 0) {
		hw_stop("not recording: this jemalloc was built without statistics");
		return false;
	}
	if (!open_kernel() || !hw_output_open(&output))
		return false;
	if (hw_settings.scan)
		hw_scan_open(true);
	memcpy(state.facts, facts, sizeof facts);
	hw_journal_begin(&journal, &output, facts, &state.heap);
	take_snapshot();
	return HW_LOAD(hw_tracking);
}

bool hw_snapshots_resume(void)
{
	state.accounts.thread_cpu_ns = 0;
	if (hw_settings.scan)
		hw_scan_open(false);
	return open_kernel() && hw_output_reopen(&output);
}

void hw_snapshots_end(enum hw_end reason)
{
	state.final = state.whole = true;
	take_snapshot();
	if (hw_settings.scan && HW_LOAD(hw_tracking))
		hw_snapshots_scan(reason == HW_END_EXIT ? HW_SCAN_AT_EXIT : HW_SCAN_ON_SCHEDULE);
	hw_journal_end(&journal, reason);
}

void hw_snapshots_leave(void)
{
	hw_output_leave(&output);
}
