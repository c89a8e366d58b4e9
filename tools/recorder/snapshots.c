#include "tools/recorder/snapshots.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/recorder/facts.h"
#include "tools/recorder/quotas.h"
#include "tools/recorder/survey.h"

#define LEAST_INTERVAL_NS (45 * HW_MS)
/* Under a second, which is the most that a kill may lose. */
#define MOST_INTERVAL_NS (800 * HW_MS)
/* So that a large family as a whole costs a few percent of a core, and not one for each member. */
#define INTERVAL_A_MEMBER_NS (4 * HW_MS)
#define MIB (INT64_C(1) << 20)
#define CENSUS_PACE_SHARE 0.003
#define FINAL_SURVEY_EFFORT 4
#define LEAST_URGENT_WASTE_BYTES (8 * MIB)
/* Thinning keeps several surveys whatever their size, so each must be a small part of the file. */
#define AGES_PER_FILE 16
#define CGROUP_READINGS_PER_SEARCH 4
#define ROLLUP_NS_PER_MIB 12000
/* The host's mmap calls wait for it, so a long one is only for a host that is not allocating. */
#define LONGEST_ROLLUP_NS (3 * HW_MS / 2)
#define LONGEST_IDLE_ROLLUP_NS (12 * HW_MS)
#define LEAST_WALK_NS HW_MS
#define CREDIT_WALK_NS (4 * LEAST_WALK_NS)
/* Each walk on credit comes at this many times the age of the last. */
#define CREDIT_AGE_FACTOR 3
/* The rest of the family waits meanwhile. */
#define LONGEST_WALK_NS (60 * HW_MS)
/* A run that is too short to be held to `overhead` gives this part of itself to its last walk. */
#define SHORT_RUN_DIVISOR 50
#define LONGEST_AWAITED_WALK_NS (HW_SECOND / 2)
/* For the first and the last walk of a heap that is older than its samples, at overhead:1. */
#define OUTER_WALK_NS (120 * HW_MS)
/* A channel is older than this only if its recorder was stopped, or it lies. */
#define OLDEST_CHANNEL_NS (3600 * HW_SECOND)

#define FIGURES(state)                                                                             \
	(&(const struct hw_figures){ (state)->facts, (state)->gauges, (state)->heap.slabs,         \
				     (state)->heap.tables.bins })

static void pay(struct hw_snapshots *state, enum hw_chore chore)
{
	state->done_ns[chore] = state->age_ns;
	hw_accounts_pay(&state->accounts, chore);
}

/* One for growth does not put off the next that is scheduled. */
static enum hw_chore own_chore(const struct hw_snapshots *state)
{
	return state->occasion == HW_ON_GROWTH ? HW_CHORE_GLANCE : HW_CHORE_SNAPSHOT;
}

enum call {
	UNCALLED,
	CALLED,
	ON_CREDIT /* whatever its account holds. The caller sees to it that this is rare. */
};

/* A chore is due if something has changed that calls for it, or if it has waited this long. */
static bool starts(struct hw_snapshots *state, enum hw_chore chore, enum call called_for,
		   int64_t longest_wait_ns)
{
	bool due = called_for || state->age_ns - state->done_ns[chore] >= longest_wait_ns;

	/* The last snapshot makes do with a measurement that still holds, if another is too dear.
	 */
	bool is_promised =
		state->occasion >= HW_FOR_LEDGER &&
		chore <= (state->output.snapshots ? HW_CHORE_SURVEY : HW_CHORE_CONTAINER) &&
		(state->occasion != HW_AT_END || called_for || state->age_ns < HW_SETTLED_NS ||
		 state->accounts.last_costs_ns[chore] < hw_accounts_last_room_ns(&state->accounts));

	if (!is_promised && called_for != ON_CREDIT &&
	    (!due || !hw_accounts_can_pay(&state->accounts, chore)))
		return false;
	pay(state, own_chore(state));
	return true;
}

static int64_t gauge(const struct hw_snapshots *state, enum hw_gauge which)
{
	return hw_bounded(state->gauges[which]);
}

static int64_t widening(const struct hw_snapshots *state, int64_t divisor, int64_t least_ns,
			int64_t most_ns)
{
	return MAX(least_ns, MIN(state->age_ns / divisor, most_ns));
}

static int64_t unmeasured_bytes(const struct hw_snapshots *state)
{
	return hw_gap_of(state->gauges) + state->heap.fitted_bytes;
}

/* Where the heap's addresses are not known, what is outside it is what its figures leave over. */
static void take_rest_as_other(struct hw_snapshots *state)
{
	int64_t rest_bytes = hw_gap_of(state->gauges) - gauge(state, HW_GAUGE_STACKS) -
			     gauge(state, HW_GAUGE_PROFILER);

	if (!state->facts[HW_FACT_NO_PAGEMAP] && !hw_heap_is_opaque(&state->heap) &&
	    !(state->heap.arrival && state->heap.allocator == HW_ALLOCATOR_JEMALLOC))
		return;
	state->gauges[HW_GAUGE_OTHER_ANONYMOUS] = (uint64_t)MAX(rest_bytes, 0);
	state->gauges[HW_GAUGE_CENSUS_COUNT]++;
}

static void take_census(struct hw_snapshots *state)
{
	int64_t rss_bytes = hw_rss_of(state->gauges),
		file_bytes = gauge(state, HW_GAUGE_RSS_FILES) + gauge(state, HW_GAUGE_RSS_SHARED);
	bool drifted =
		llabs(file_bytes - state->census_file_bytes) > MAX(rss_bytes / 50, 2 * MIB) ||
		llabs(unmeasured_bytes(state) - state->census_gap_bytes) >
			MAX(rss_bytes / 200, MIB / 2);

	/* In a burst they would run up a debt, and then none would come for seconds. */
	bool rested = state->occasion == HW_AT_END ||
		      (double)(state->age_ns - state->done_ns[HW_CHORE_CENSUS]) *
				      CENSUS_PACE_SHARE * state->settings.overhead_percent >=
			      (double)state->accounts.last_costs_ns[HW_CHORE_CENSUS];

	/* Copies leave RSS as it was, and only those after the first census are counted. */
	bool lacks_baseline = state->facts[HW_FACT_FORKED] && !state->gauges[HW_GAUGE_CENSUS_COUNT];

	if (state->facts[HW_FACT_NO_PAGEMAP] ||
	    !starts(state, HW_CHORE_CENSUS, lacks_baseline || (drifted && rested),
		    widening(state, 4, HW_SECOND, 60 * HW_SECOND)))
		return;
	hw_census_take(&state->census, state->age_ns, state->channel_bytes, state->gauges);
	/* The page map cannot tell such pages from any others. */
	if (HW_LOAD(state->view->header->frees_lazily) || state->gauges[HW_GAUGE_LAZY_FREE])
		hw_kernel_read_rollup(&state->kernel, state->gauges);
	hw_heap_refit(&state->heap, state->gauges);
	state->census_gap_bytes = unmeasured_bytes(state);
	state->census_file_bytes = file_bytes;
	pay(state, HW_CHORE_CENSUS);
}

static int64_t walk_allowance_ns(const struct hw_snapshots *state)
{
	const struct hw_accounts *accounts = &state->accounts;

	if (state->heap.arrival && state->occasion >= HW_FOR_LEDGER)
		return (int64_t)(accounts->scale * OUTER_WALK_NS);
	if (state->occasion == HW_FOR_LEDGER)
		return LONGEST_AWAITED_WALK_NS;
	if (state->occasion == HW_AT_END)
		return state->age_ns < HW_SETTLED_NS - HW_SECOND / 2
			       ? MIN((int64_t)(MAX(accounts->scale, 1) *
					       (double)MIN(state->age_ns / SHORT_RUN_DIVISOR +
								   4 * LEAST_WALK_NS,
							   2 * LONGEST_WALK_NS)),
				     LONGEST_AWAITED_WALK_NS)
			       : MIN(MAX(hw_accounts_last_room_ns(accounts) * 2 / 3, LEAST_WALK_NS),
				     LONGEST_AWAITED_WALK_NS);
	return MIN(hw_accounts_walk_ns(accounts, state->heap.wants_walk || state->heap.arrival),
		   LONGEST_WALK_NS);
}

/* A burst uses up the account, and only a walk after it tells gaps from whole free pages. */
static bool earns_credit(struct hw_snapshots *state)
{
	int64_t bytes = gauge(state, HW_GAUGE_SLAB_WASTE) + gauge(state, HW_GAUGE_DIRTY);
	bool is_still =
		bytes > LEAST_URGENT_WASTE_BYTES && llabs(bytes - state->free_bytes) < bytes / 32;

	state->free_bytes = bytes;
	state->still_snapshots = is_still ? state->still_snapshots + 1 : 0;
	/* A whole wave may pass between two snapshots, and leave as much free as before. */
	return state->still_snapshots >= 2 &&
	       state->age_ns > CREDIT_AGE_FACTOR * state->credit_ns &&
	       (state->heap.wants_walk || (state->changes_since_walk && state->idle_snapshots));
}

static void walk_heap(struct hw_snapshots *state)
{
	struct hw_heap *heap = &state->heap;
	struct hw_walk_job job = { &state->transcript, state->kernel.pagemap,
				   walk_allowance_ns(state),
				   state->occasion == HW_FOR_LEDGER ||
					   (heap->arrival && state->occasion == HW_AT_END),
				   heap->arrival };
	bool on_credit = earns_credit(state) && job.most_ns < CREDIT_WALK_NS;
	job.most_ns = on_credit ? CREDIT_WALK_NS : job.most_ns;
	/* A heap that has come to rest is walked again once that can be done much better. */
	bool can_improve = heap->walk.error_bytes > heap->walk.sums.used / 100 &&
			   job.most_ns > 2 * state->walk_allowance_ns;
	/* While it moves, a walk is soon out of date, so they wait until they can be of use. */
	bool rested =
		job.most_ns >= MIN(state->accounts.last_costs_ns[HW_CHORE_WALK], 4 * LEAST_WALK_NS);

	if (!heap->map.is_known || job.most_ns < LEAST_WALK_NS ||
	    (!rested && state->occasion < HW_FOR_LEDGER) ||
	    !starts(state, HW_CHORE_WALK,
		    on_credit ? ON_CREDIT
			      : heap->wants_walk || !heap->walk.covered || job.is_thorough,
		    state->changes_since_walk || can_improve
			    ? widening(state, 16, 400 * HW_MS, 10 * HW_SECOND)
			    : INT64_MAX))
		return;

	int64_t unmeasured = unmeasured_bytes(state);
	hw_heap_measure(heap, &job, state->gauges);
	if (!heap->map.is_known)
		take_rest_as_other(state);
	state->census_gap_bytes += unmeasured_bytes(state) - unmeasured;
	state->walk_allowance_ns = job.most_ns;
	state->credit_ns = on_credit ? state->age_ns : state->credit_ns;
	state->changes_since_walk = 0;
	state->changes_since_survey++;
	pay(state, HW_CHORE_WALK);
}

static void take_survey(struct hw_snapshots *state)
{
	int64_t waste_bytes = hw_pool_waste_of(state->gauges);
	int64_t outside_bytes = gauge(state, HW_GAUGE_STACKS) +
				gauge(state, HW_GAUGE_OTHER_ANONYMOUS) +
				gauge(state, HW_GAUGE_PROFILER);

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		waste_bytes +=
			(int64_t)hw_whole(hw_ledger_class_waste(FIGURES(state), size_class)) +
			hw_bounded(state->heap.tables.bins[size_class][HW_BIN_DIRTY_BYTES]);
	bool moved = llabs(waste_bytes - state->survey_waste_bytes) >
		     MAX(state->survey_waste_bytes / 8, MIB);
	/* A reservation may fill with no call to the allocator. */
	int64_t untouched_bytes = outside_bytes - hw_gap_of(state->gauges);
	bool changed = state->changes_since_survey ||
		       llabs(untouched_bytes - state->survey_untouched_bytes) > MIB;
	/* Only a survey names the code behind waste. So each doubling gets one, even on credit. */
	bool doubled = waste_bytes > MAX(2 * state->most_surveyed_bytes, LEAST_URGENT_WASTE_BYTES);
	if (!starts(state, HW_CHORE_SURVEY, doubled ? ON_CREDIT : moved,
		    changed ? widening(state, 16, 400 * HW_MS, 10 * HW_SECOND) : INT64_MAX))
		return;

	hw_survey_write(&(struct hw_survey_job){
		.transcript = &state->transcript,
		.heap = &state->heap,
		.kernel = untouched_bytes > 6 * MIB && state->occasion != HW_AFTER_DEATH
				  ? &state->kernel
				  : NULL,
		.age_ns = state->age_ns,
		.most_ages_bytes = state->output.most_bytes / AGES_PER_FILE,
		.effort = state->occasion >= HW_AT_END && state->settings.overhead_percent >= 1
				  ? FINAL_SURVEY_EFFORT
				  : 1,
	});
	state->survey_waste_bytes = waste_bytes;
	state->most_surveyed_bytes = MAX(state->most_surveyed_bytes, waste_bytes);
	state->survey_untouched_bytes = untouched_bytes;
	state->changes_since_survey = 0;
	pay(state, HW_CHORE_SURVEY);
}

void hw_snapshots_outlive_kills(struct hw_snapshots *state)
{
	uint64_t *kills = &state->gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT],
		 now = state->cgroup.version ? hw_cgroup_oom_kills(state->cgroup.oom_counter_path)
					     : *kills;

	if (now != *kills && !hw_kernel_is_dying(&state->kernel))
		*kills = now;
}

static void read_container(struct hw_snapshots *state)
{
	bool first = !state->cgroup.version;

	/* Without the first reading, an OOM kill could not be told. */
	if (!starts(state, HW_CHORE_CONTAINER, state->container_readings == 0,
		    widening(state, 24, 400 * HW_MS, 15 * HW_SECOND)) &&
	    state->container_readings > 0)
		return;
	/* A process can be moved, but seldom is, and the search costs more than the reading. */
	if (state->container_readings++ % CGROUP_READINGS_PER_SEARCH == 0)
		hw_cgroup_find(&state->cgroup, "memory", state->kernel.pid, state->kernel.directory,
			       "/proc/self");
	state->gauges[HW_GAUGE_RECORDER] =
		hw_kernel_own_bytes() / state->output.store->output_count;
	hw_kernel_read_io(&state->kernel, state->gauges);
	hw_quotas_read(&state->kernel, state->gauges);
	hw_cgroup_read(&state->cgroup, "/proc", state->gauges);
	if (first && state->cgroup.version) {
		state->gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT] =
			hw_cgroup_oom_kills(state->cgroup.oom_counter_path);
		hw_encode_text(&state->output.encoder, HW_TEXT_OOM_COUNTER_PATH,
			       state->cgroup.oom_counter_path);
	}
	pay(state, HW_CHORE_CONTAINER);
}

static void read_rollup(struct hw_snapshots *state)
{
	int64_t rss_bytes = hw_rss_of(state->gauges);
	bool moved = llabs(rss_bytes - state->rollup_rss_bytes) > state->rollup_rss_bytes / 4;
	double affordable_ns =
		MIN(MAX(state->accounts.common_balance_ns,
			state->accounts.balances_ns[HW_CHORE_ROLLUP] +
				state->settings.overhead_percent * HW_MS),
		    state->idle_snapshots >= 2 ? LONGEST_IDLE_ROLLUP_NS : LONGEST_ROLLUP_NS);

	/* Its cost is known beforehand, and a large one waits until it has been saved up. */
	if ((double)rss_bytes / MIB * ROLLUP_NS_PER_MIB > affordable_ns ||
	    !starts(state, HW_CHORE_ROLLUP, moved, widening(state, 2, HW_SECOND, 300 * HW_SECOND)))
		return;
	hw_kernel_read_rollup(&state->kernel, state->gauges);
	state->rollup_rss_bytes = rss_bytes;
	pay(state, HW_CHORE_ROLLUP);
}

enum hw_presence hw_snapshots_glance(struct hw_snapshots *state)
{
	uint64_t *gauges = state->gauges;
	enum hw_presence presence = hw_kernel_read_status(&state->kernel, gauges);

	if (presence != HW_PRESENT)
		return presence;
	/* The channel is the profiler's, and no file of the program's. */
	state->channel_bytes = state->facts[HW_FACT_ARRIVAL] == HW_WATCHED
				       ? 0
				       : hw_view_resident_bytes(state->view);
	state->channel_bytes = MIN(state->channel_bytes, gauges[HW_GAUGE_RSS_SHARED]);
	gauges[HW_GAUGE_RSS_SHARED] -= state->channel_bytes;
	gauges[HW_GAUGE_RSS_ANONYMOUS] += state->channel_bytes;

	if (gauges[HW_GAUGE_RSS_PEAK] <= state->scanned_peak_bytes)
		gauges[HW_GAUGE_RSS_PEAK] = MAX(state->own_peak_bytes, (uint64_t)hw_rss_of(gauges));
	state->own_peak_bytes = gauges[HW_GAUGE_RSS_PEAK];
	return presence;
}

static void read_hosts_gauges(struct hw_snapshots *state, int64_t now_ns)
{
	const struct hw_channel *channel = state->view->header;
	int64_t since_ns = HW_LOAD(channel->paused_since_ns),
		paused_ns = hw_bounded((uint64_t)HW_LOAD(channel->paused_before_ns));

	for (enum hw_gauge which = HW_GAUGE_OPERATION_COUNT;
	     which <= (state->census.jvm.is_found ? HW_GAUGE_ISOLATED_COUNT
						  : HW_GAUGE_MANAGED_PROMPTED_COUNT);
	     which++)
		state->gauges[which] = HW_LOAD(channel->gauges[which]);
	for (enum hw_gauge which = HW_GAUGE_POOL_RESIDENT; which <= HW_GAUGE_POOL_USED; which++)
		state->gauges[which] = (uint64_t)hw_bounded(HW_LOAD(channel->gauges[which]));
	for (enum hw_gauge which = HW_GAUGE_MANAGED_KEPT; which <= HW_GAUGE_MANAGED_EXHAUSTED_COUNT;
	     which++)
		state->gauges[which] = HW_LOAD(channel->gauges[which]);
	for (enum hw_gauge which = HW_GAUGE_DENIAL_COUNT; which <= HW_GAUGE_DENIED_BYTES; which++)
		state->gauges[which] = HW_LOAD(channel->gauges[which]);
	for (size_t stripe = 0; stripe < 1 << HW_OPERATION_STRIPE_BITS; stripe++)
		state->gauges[HW_GAUGE_OPERATION_COUNT] +=
			HW_LOAD(channel->operations[stripe].count);
	if (since_ns > 0 && since_ns < now_ns)
		paused_ns += MIN(now_ns - since_ns, state->age_ns);
	state->gauges[HW_GAUGE_PAUSED_US] = (uint64_t)paused_ns / 1000;
	state->gauges[HW_GAUGE_SAMPLE_COUNT] = HW_LOAD(channel->sample_count);
	hw_accounts_note_host(&state->accounts, hw_bounded((uint64_t)HW_LOAD(channel->sampling_ns)),
			      hw_bounded((uint64_t)HW_LOAD(channel->reading_ns)));
}

static void read_jvm(struct hw_snapshots *state)
{
	if (!hw_jvm_read(&state->census.jvm, state->gauges) || state->facts[HW_FACT_RUNTIME])
		return;
	state->facts[HW_FACT_RUNTIME] = HW_JVM;
	hw_encode_row(&state->output.encoder, HW_TABLE_FACTS, HW_FACT_RUNTIME,
		      &state->facts[HW_FACT_RUNTIME]);
}

static void read_journal(struct hw_snapshots *state)
{
	struct hw_output *output = &state->output;

	if (hw_transcript_catch_up(&state->transcript, hw_notices_take, &state->notices) ||
	    output->has_failed)
		return;
	output->has_failed = true;
	snprintf(output->problem, sizeof output->problem,
		 "the program has written over the profiler's memory; recording stopped");
}

int64_t hw_snapshots_origin_ns(const struct hw_snapshots *state)
{
	int64_t origin_ns = HW_LOAD(state->view->header->origin_ns);

	return MIN(MAX(origin_ns, state->first_origin_ns), hw_now_ns());
}

static void measure(struct hw_snapshots *state)
{
	bool is_alive = state->occasion != HW_AFTER_DEATH;

	/* The founder waits for the first snapshot, so it has only what is cheap. */
	if (state->occasion == HW_ON_SCHEDULE && state->age_ns < LEAST_INTERVAL_NS &&
	    !state->output.snapshots)
		return;
	/* One that grows may be killed before any other snapshot. */
	if (state->occasion == HW_ON_GROWTH && !state->container_readings)
		read_container(state);
	if (is_alive) {
		take_census(state);
		take_rest_as_other(state);
	}
	if (state->occasion == HW_ON_GROWTH)
		return;
	if (is_alive)
		walk_heap(state);
	if (state->heap.arrival == HW_ATTACHED &&
	    (!state->heap.map.is_known || state->done_ns[HW_CHORE_WALK] == state->age_ns))
		hw_earlier_write(&state->earlier, &state->heap, &state->output.catalogue);
	take_survey(state);
	if (is_alive && (state->age_ns >= LEAST_INTERVAL_NS || state->heap.arrival)) {
		read_container(state);
		hw_snapshots_outlive_kills(state);
		read_rollup(state);
	}
}

void hw_snapshots_take(struct hw_snapshots *state, enum hw_occasion occasion)
{
	const struct hw_accounts *accounts = &state->accounts;
	int64_t origin_ns = hw_snapshots_origin_ns(state), now_ns = hw_now_ns();

	state->occasion = occasion;
	state->age_ns = MAX(now_ns - origin_ns, state->age_ns + 1000);

	int64_t cpu_ns =
		MAX(hw_kernel_cpu_ns(&state->kernel) - state->earlier_cpu_ns, state->host_cpu_ns);
	/* With no samples, all that shows a change in the heap is that the process has run. */
	state->changes_since_walk += state->heap.arrival && cpu_ns > state->host_cpu_ns;
	state->gauges[HW_GAUGE_SUSPENDED] =
		cpu_ns == state->host_cpu_ns && occasion != HW_AFTER_DEATH &&
		(state->kernel.is_suspended || hw_cgroup_is_frozen(&state->cgroup));
	state->host_cpu_ns = cpu_ns;
	hw_accounts_earn(&state->accounts, MAX(state->age_ns, state->host_cpu_ns));

	const struct hw_accounts before = *accounts;
	read_hosts_gauges(state, now_ns);
	state->notices.age_ns = state->age_ns;
	state->notices.is_answered = occasion >= HW_ON_REQUEST;
	read_journal(state);

	size_t changes = hw_counts_write(&state->counts);
	state->changes_since_survey += changes;
	state->changes_since_walk += changes;
	hw_heap_update(&state->heap, state->gauges);
	state->idle_snapshots = changes || (state->heap.arrival && state->changes_since_walk)
					? 0
					: state->idle_snapshots + 1;
	measure(state);
	read_jvm(state);

	pay(state, own_chore(state));
	state->gauges[HW_GAUGE_CPU_US] = (uint64_t)(state->host_cpu_ns + accounts->spent_ns) / 1000;
	state->gauges[HW_GAUGE_COST_US] =
		(uint64_t)(accounts->spent_ns + accounts->sampling_ns + accounts->reading_ns) /
		1000;
	hw_output_write_snapshot(&state->output, state->age_ns, state->gauges, &state->heap.tables);
	if (occasion < HW_AT_END)
		hw_output_tend(&state->output);
	pay(state, own_chore(state));
	/* The program chose this cost. A debt would only hold up the snapshots that follow. */
	if (occasion >= HW_ON_REQUEST)
		hw_accounts_forgive(&state->accounts, &before);
}

void hw_snapshots_take_scan(struct hw_snapshots *state)
{
	uint64_t gauges[HW_GAUGES] = { 0 };

	hw_kernel_read_status(&state->kernel, gauges);
	state->scanned_peak_bytes = gauges[HW_GAUGE_RSS_PEAK];
	read_journal(state);
	/* Some buckets are newer than the last snapshot. */
	hw_counts_write(&state->counts);
	hw_encoder_flush(&state->output.encoder);
}

int64_t hw_snapshots_ledger(struct hw_snapshots *state, int64_t ledger[HW_TERMS])
{
	int64_t rss_bytes = hw_ledger_measure(FIGURES(state), &state->counts.totals, ledger);

	hw_ledger_settle(ledger, state->facts[HW_FACT_HUGE_PAGES] || gauge(state, HW_GAUGE_HUGE));
	return rss_bytes;
}

int64_t hw_snapshots_next_ns(const struct hw_snapshots *state)
{
	int64_t least_ns = MIN(
		MAX(state->output.store->output_count * INTERVAL_A_MEMBER_NS, LEAST_INTERVAL_NS),
		MOST_INTERVAL_NS);
	int64_t interval_ns = (int64_t)(state->settings.interval_seconds * HW_SECOND)
				      ?: widening(state, 110, least_ns, MOST_INTERVAL_NS);
	int64_t wait_ns = hw_accounts_snapshot_wait_ns(
		&state->accounts, widening(state, 8, MOST_INTERVAL_NS / 4, MOST_INTERVAL_NS));

	return hw_snapshots_origin_ns(state) + state->done_ns[HW_CHORE_SNAPSHOT] +
	       MAX(interval_ns, wait_ns);
}

void hw_snapshots_begin(struct hw_snapshots *state, const char *program, int memory)
{
	struct hw_encoder *encoder = &state->output.encoder;

	state->first_origin_ns = hw_now_ns() - OLDEST_CHANNEL_NS;
	state->first_origin_ns = hw_snapshots_origin_ns(state);
	state->transcript = (struct hw_transcript){ .view = state->view,
						    .catalogue = &state->output.catalogue };
	state->counts.transcript = state->notices.transcript =
		state->census.books.names.transcript = &state->transcript;
	state->census.kernel = &state->kernel;
	state->earlier_cpu_ns =
		state->facts[HW_FACT_ARRIVAL] ? hw_kernel_cpu_ns(&state->kernel) : 0;
	hw_accounts_open(&state->accounts, &state->settings,
			 state->facts[HW_FACT_ALLOCATOR] == HW_ALLOCATOR_GLIBC);
	state->census.heap = &state->heap;
	hw_heap_begin(&state->heap, state->view, &state->counts,
		      state->kernel.pagemap < 0 ? -1 : memory);

	hw_output_write_head(&state->output, state->facts, state->heap.slabs);
	hw_encode_text(encoder, HW_TEXT_PROGRAM, program);
	hw_facts_write_allocator(state->view, encoder);
	for (size_t i = 0; i < state->settings.tag_count; i++)
		hw_encode_text(encoder, HW_TEXT_TAG, state->settings.tags[i]);
}

void hw_snapshots_free(struct hw_snapshots *state)
{
	hw_kernel_close(&state->kernel);
	hw_heap_free(&state->heap);
	hw_census_free(&state->census);
	hw_counts_free(&state->counts);
	hw_transcript_free(&state->transcript);
}
