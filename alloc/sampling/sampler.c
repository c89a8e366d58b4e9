#include "alloc/sampling/sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/backend/backend.h"
#include "alloc/backend/glibc/frontier.h"
#include "alloc/base/host.h"
#include "alloc/base/ranges.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/sampling/lifetimes.h"
#include "alloc/stack/frames.h"

#define IDLE_CREDIT_BYTES ((size_t)1 << 20)
#define MAX_SAMPLE_BYTES ((UINT64_C(1) << 40) - 1)
/* The interval's floor rises so that the heap needs about this many samples. */
#define USUAL_SAMPLES 65536
#define MOST_SAMPLES (2 * USUAL_SAMPLES)
/* A reading goes over the tables until it has met this many slots. */
#define SLOTS_PER_READING 8192

struct hw_budget hw_sampler_budget;
int64_t hw_sampler_origin_ns;
const struct hw_runtime_hooks *hw_sampler_runtime;
void (*hw_sampler_when_idle)(void);

static bool exact;
static bool configured, constructed, pool_was_seen;
static int64_t paused_since_ns, paused_before_ns; /* the first is 0 unless it is paused */

static void allow_stacks(uint64_t rss_bytes)
{
	/* In the file they cannot be thinned. */
	if (exact)
		hw_buckets_allow(UINT64_MAX, hw_settings.max_bytes);
	else
		hw_buckets_allow((2 << 20) + rss_bytes / 256, hw_settings.max_bytes / 2);
}

static const char *configuration_in(char **environment)
{
	static const char name[] = "HEAPWHY_CONF=";

	for (; environment && *environment; environment++)
		if (strncmp(*environment, name, sizeof name - 1) == 0)
			return *environment + sizeof name - 1;
	return "";
}

/* Written once and never again, so it stays shared for as long as a relative by fork lives. */
static _Alignas(HW_MOST_PAGE_BYTES) volatile char canary[HW_MOST_PAGE_BYTES];

static void build_tables(void)
{
	if (!hw_channel_open()) {
		hw_stop("not recording: cannot share memory with the recorder: %s",
			strerrordesc_np(errno));
		return;
	}
	if (!hw_frames_init() || !hw_buckets_init(exact))
		return;
	hw_live_init(exact);
	allow_stacks(0);
	hw_budget_init(&hw_sampler_budget, hw_settings.overhead_percent);
	canary[0] = 1;
	hw_channel->canary = (uintptr_t)canary;
	hw_channel->origin_ns = hw_sampler_origin_ns = hw_now_ns();
	hw_channel->reading_due_ns = INT64_MAX;
	hw_start_tracking();
	hw_ranges_publish();
	if (!hw_walk_works())
		hw_stop("not recording: stacks cannot be walked, since the library's unwind tables "
			"are missing or wrong");
}

void hw_sampler_init(char **environment)
{
	static bool claimed;

	if (hw_thread.internal)
		HW_STORE(constructed, true);
	if (HW_SWAP(claimed, true))
		return;
	hw_say_init();
	/* Whoever starts a setuid program must not choose where it writes, or read its addresses.
	 */
	hw_settings_parse(&hw_settings, getauxval(AT_SECURE) || !hw_host_puts_us_first()
						? "mode:off"
						: configuration_in(environment));
	exact = hw_settings.mode == HW_MODE_EXACT;
	if (hw_settings.mode != HW_MODE_OFF)
		build_tables();
	HW_STORE(configured, true);
}

void hw_sampler_after_fork(void)
{
	hw_buckets_after_fork();
	hw_live_after_fork();
	hw_sampler_restart();
	if (hw_sampler_runtime && hw_sampler_runtime->after_fork)
		hw_sampler_runtime->after_fork();
}

void hw_sampler_restart(void)
{
	uint64_t floor_bytes = hw_sampler_budget.floor_bytes;

	hw_budget_init(&hw_sampler_budget, hw_settings.overhead_percent);
	hw_sampler_budget.floor_bytes = floor_bytes;
	hw_channel->origin_ns = hw_sampler_origin_ns = hw_now_ns();
	hw_channel->paused_since_ns = paused_since_ns;
	paused_before_ns = 0;
	/* Draw again, or every child would sample the same calls. */
	hw_thread.credit_bytes = 0;
	hw_thread.interval_bytes = 0;
}

void hw_sampler_pause(bool paused)
{
	int64_t now_ns = hw_now_ns(), since_ns = 0;

	if (paused)
		HW_CAS(paused_since_ns, &since_ns, now_ns);
	else if ((since_ns = HW_SWAP(paused_since_ns, 0)))
		HW_ADD(paused_before_ns, now_ns - MAX(since_ns, hw_sampler_origin_ns));
	if (!HW_LOAD(hw_tracking))
		return;
	HW_STORE(hw_channel->paused_since_ns, HW_LOAD(paused_since_ns));
	HW_STORE(hw_channel->paused_before_ns, HW_LOAD(paused_before_ns));
}

int64_t hw_sampler_paused_ns(void)
{
	int64_t since_ns = HW_LOAD(paused_since_ns);

	return HW_LOAD(paused_before_ns) +
	       (since_ns ? hw_now_ns() - MAX(since_ns, hw_sampler_origin_ns) : 0);
}

static void draw_credit(int64_t now_ns)
{
	hw_thread.interval_bytes =
		hw_budget_small_interval(&hw_sampler_budget, now_ns - hw_sampler_origin_ns);
	hw_thread.credit_bytes = hw_poisson_credit(&hw_thread.random, hw_thread.interval_bytes) - 1;
}

static void insert(const struct hw_sample *sample)
{
	struct hw_sample stale;

	if (!hw_live_insert(sample, &stale))
		hw_buckets_uncount_birth(sample);
	else if (stale.address)
		hw_buckets_count_death(&stale);
}

HW_INLINE unsigned class_of(void *block, size_t size, bool aligned)
{
	const struct hw_backend_kind *kind = hw_backend.kind;

	return kind->class_of ? kind->class_of(block, size, aligned) : hw_class_of(MAX(size, 1));
}

__attribute__((noinline)) void hw_sampler_rename(struct hw_trace *trace, size_t size, unsigned door)
{
	hw_leave_tables();
	hw_sampler_runtime->rename(trace, size, door);
	hw_enter_tables();
}

HW_INLINE void note_move(struct hw_bucket_kind kind, int64_t bytes, int64_t now_ns)
{
	if (!HW_UNLIKELY(kind.memory_kind == HW_MEMORY_POOLED))
		return hw_readings_note(kind.size_class, bytes, now_ns);
	hw_thread.pooled_bytes += bytes;
	hw_readings_note_slow(HW_MIXED_CLASS, 0, now_ns);
}

static void count_death(const struct hw_sample *sample)
{
	int64_t now_ns = hw_lifetimes_note_death(sample, exact, HW_LOAD(hw_sampler_origin_ns));
	uint64_t bytes = hw_weight_bytes(sample->weight, sample->size);
	const struct hw_runtime_hooks *runtime = HW_LOAD(hw_sampler_runtime);

	hw_buckets_count_death(sample);
	note_move(hw_buckets_at(sample->bucket)->kind, -(int64_t)bytes, now_ns);
	if (runtime && runtime->is_collecting && runtime->is_collecting())
		HW_ADD(hw_channel->gauges[HW_GAUGE_COLLECTED_KIB_MS],
		       bytes * (uint64_t)((hw_lifetimes_age_ticks(sample, now_ns)
					   << HW_TICK_SHIFT) /
					  HW_MS) >>
			       10);
	if (!exact)
		hw_budget_note_death(&hw_sampler_budget);
}

/* `old` is a sample that it replaces, or NULL. */
HW_INLINE void admit(const struct hw_sample *sample, struct hw_bucket_kind kind, int64_t now_ns,
		     const struct hw_sample *old)
{
	if (old)
		count_death(old);
	hw_buckets_count_birth(sample);
	insert(sample);
	note_move(kind, (int64_t)hw_weight_bytes(sample->weight, sample->size), now_ns);
}

HW_INLINE void record(void *block, size_t size, unsigned door, hw_weight_t weight, int64_t now_ns,
		      const struct hw_caller *caller, const struct hw_sample *old)
{
	struct hw_trace trace;

	hw_live_prefetch((uintptr_t)block);
	hw_walk(caller, &trace);
	if (HW_UNLIKELY(HW_LOAD(hw_sampler_runtime)))
		hw_sampler_rename(&trace, size, door);
	const struct hw_bucket_kind kind = {
		.label = hw_thread.label,
		.size_class = door & HW_DOOR_POOLED
				      ? 0
				      : (uint8_t)class_of(block, size, door & HW_DOOR_ALIGNED),
		.memory_kind = door & HW_DOOR_POOLED ? HW_MEMORY_POOLED : HW_MEMORY_HEAP,
		.resized = (door & (HW_DOOR_RESIZED | HW_DOOR_RECYCLED)) != 0,
	};
	struct hw_sample sample = {
		.address = (uintptr_t)block,
		/* An empty block takes as much as one of a byte, and can leak too. */
		.size = MIN(MAX(size, 1), MAX_SAMPLE_BYTES),
		.bucket = hw_buckets_find(&trace, kind),
		.birth_tick = (uint32_t)(now_ns >> HW_TICK_SHIFT),
		.weight = weight,
	};
	if (!sample.bucket) {
		hw_stop("the table of stacks is full; recording stopped");
		return;
	}
	admit(&sample, kind, now_ns, old);
}

/* Draws the next credit. False if this block turns out to be no sample. */
static bool weigh(size_t size, int64_t now_ns, hw_weight_t *weight)
{
	if (hw_thread.interval_bytes == 0) {
		hw_thread.random ^=
			(uint64_t)now_ns * UINT64_C(0xd1342543de82ef95) ^ (uintptr_t)&hw_thread;
		draw_credit(now_ns);
		if (hw_sampler_passes(size))
			return false;
	}
	*weight = hw_poisson_weight(MIN(size, MAX_SAMPLE_BYTES) + 1, hw_thread.interval_bytes);
	draw_credit(now_ns);
	return true;
}

static bool is_thinned_away(size_t size, int64_t now_ns, hw_weight_t *weight)
{
	if (size < HW_LEAST_THINNED_BYTES || hw_thread.probes ||
	    hw_poisson_thin(&hw_thread.random, size,
			    hw_budget_interval(&hw_sampler_budget, now_ns - hw_sampler_origin_ns),
			    weight))
		return false;
	hw_budget_charge_thinning(&hw_sampler_budget);
	return true;
}

static void record_sampled(void *block, size_t size, unsigned door, const struct hw_caller *caller)
{
	int64_t now_ns = hw_now_ns();
	hw_weight_t weight = HW_WEIGHT_ONE;
	bool is_claimed = door & HW_DOOR_CLAIMED;

	if (!is_claimed && !weigh(size, now_ns, &weight))
		return;
	/* The fast paths of the aligned calls do not ask the frontier. */
	if (HW_LOAD(hw_frontier_is_open) && !(door & HW_DOOR_POOLED) &&
	    (door & (HW_DOOR_ALIGNED | HW_DOOR_RESIZED)) != HW_DOOR_ALIGNED) {
		hw_frontier_charge((double)hw_weight_bytes(weight, 1), now_ns);
		if (hw_frontier_claims(caller, size)) {
			is_claimed = true;
			weight = HW_WEIGHT_ONE;
		}
	}
	if (!block || HW_LOAD(paused_since_ns) ||
	    (!is_claimed && is_thinned_away(size, now_ns, &weight)))
		return;
	record(block, size, door & ~(unsigned)HW_DOOR_CLAIMED, weight, now_ns, caller, NULL);

	int64_t end_ns = hw_now_ns();
	hw_lifetimes_note_birth((uintptr_t)block, end_ns);
	hw_budget_charge_sample(&hw_sampler_budget, size, end_ns - now_ns);
}

/* Exact mode is not held to the budget, but reports its cost. Timing every block would add to it.
 */
static void record_exact(void *block, size_t size, unsigned door, const struct hw_caller *caller)
{
	enum {
		TIMED_ONE_IN = 64
	};

	if (!block || HW_LOAD(paused_since_ns))
		return;
	int64_t start_ns = HW_UNLIKELY(++hw_thread.random * UINT64_C(0x9e3779b97f4a7c15) <
				       UINT64_MAX / TIMED_ONE_IN)
				   ? hw_now_ns()
				   : 0;
	record(block, size, door, HW_WEIGHT_ONE, hw_clock_ns(CLOCK_MONOTONIC_COARSE), caller, NULL);
	if (start_ns) {
		int64_t end_ns = hw_now_ns();

		hw_lifetimes_note_birth((uintptr_t)block, end_ns);
		HW_ADD(hw_sampler_budget.spent_ns, MIN(end_ns - start_ns, 5000) * TIMED_ONE_IN);
		HW_ADD(hw_sampler_budget.samples, TIMED_ONE_IN);
	}
}

/* Before the settings are known, or after recording has ended. */
HW_SLOW void pass_untracked(void)
{
	if (!HW_LOAD(configured))
		return;
	hw_say_pending();
	hw_thread.credit_bytes = IDLE_CREDIT_BYTES;
	hw_thread.interval_bytes = 0;
	if (hw_sampler_when_idle)
		hw_sampler_when_idle();
}

/*
 * The C++ runtime, which jemalloc brings into every program, takes a pool for exceptions. That
 * block is not the program's, and would head the sites of a small one.
 */
HW_SLOW bool is_runtimes_pool(const struct hw_caller *caller)
{
	struct dl_find_object object;

	return _dl_find_object(hw_pointer(caller->ip), &object) == 0 &&
	       strstr(object.dlfo_link_map->l_name, "/libstdc++.so") &&
	       !HW_SWAP(pool_was_seen, true);
}

void *hw_sampler_allocated(void *block, size_t size, unsigned door, const struct hw_caller *caller)
{
	if (hw_thread.busy || hw_thread.internal || hw_thread.starting ||
	    (HW_UNLIKELY(!HW_LOAD(constructed)) && is_runtimes_pool(caller)))
		return block;

	int *error = &errno, saved_error = *error;
	if (HW_UNLIKELY(!block) && size > 0 && saved_error == ENOMEM)
		hw_channel_note_denial(size);
	hw_enter_tables();
	if (HW_UNLIKELY(!HW_LOAD(configured)) && environ)
		hw_sampler_init(environ);
	if (HW_UNLIKELY(!HW_LOAD(configured) || !HW_LOAD(hw_tracking)))
		pass_untracked();
	else if (exact)
		record_exact(block, size, door, caller);
	else
		record_sampled(block, size, door, caller);
	hw_leave_tables();
	*error = saved_error;
	hw_readings_settle();
	return block;
}

bool hw_sampler_lift(void *block, struct hw_sample *sample)
{
	if (HW_UNLIKELY(hw_thread.busy))
		hw_live_expect_stale();
	if (!block || hw_thread.busy || !HW_LOAD(hw_tracking))
		return false;
	hw_enter_tables();
	bool found = hw_live_remove((uintptr_t)block, sample);
	hw_leave_tables();
	return found;
}

void hw_sampler_settle(const struct hw_sample *sample, bool freed)
{
	int saved_errno = errno;

	hw_enter_tables();
	if (freed)
		count_death(sample);
	else
		insert(sample);
	hw_leave_tables();
	errno = saved_errno;
}

void hw_sampler_freeing(void *block)
{
	struct hw_sample sample;

	if (!hw_sampler_lift(block, &sample))
		return;
	hw_enter_tables();
	count_death(&sample);
	hw_leave_tables();
}

void hw_sampler_replace(const struct hw_sample *old, void *block, size_t size, unsigned door,
			const struct hw_caller *caller)
{
	if (hw_thread.internal || HW_LOAD(paused_since_ns)) {
		hw_sampler_settle(old, true);
		return;
	}

	int saved_errno = errno;
	int64_t now_ns = hw_now_ns();
	hw_enter_tables();
	record(block, size, door, HW_WEIGHT_ONE, now_ns, caller, old);
	hw_budget_charge_sample(&hw_sampler_budget, size, hw_now_ns() - now_ns);
	hw_leave_tables();
	errno = saved_errno;
}

void hw_sampler_claim(void *block)
{
	struct hw_sample old;

	if (!hw_sampler_lift(block, &old))
		return;

	int saved_errno = errno;
	struct hw_sample sample = old;
	sample.weight = HW_WEIGHT_ONE;
	hw_enter_tables();
	admit(&sample, hw_buckets_at(old.bucket)->kind, hw_now_ns(), &old);
	hw_budget_charge_sample(&hw_sampler_budget, old.size, 0);
	hw_leave_tables();
	errno = saved_errno;
}

static bool survives_thinning(void *least_bytes, struct hw_sample *sample)
{
	struct hw_sample before = *sample;
	bool kept = hw_poisson_thin(&hw_thread.random, sample->size, *(double *)least_bytes,
				    &sample->weight);

	if (kept && sample->weight == before.weight)
		return true;
	hw_buckets_uncount_birth(&before);
	if (kept)
		hw_buckets_count_birth(sample);
	return kept;
}

/* Thins or shrinks a few shards, since all at once would be a pause. */
static void bound_tables(double least_bytes)
{
	static unsigned shard, shards_to_thin;
	size_t slots = 0;

	if (!exact && !shards_to_thin && hw_live_count() > MOST_SAMPLES)
		shards_to_thin = HW_LIVE_SHARDS;
	for (unsigned i = 0; i < HW_LIVE_SHARDS && slots < SLOTS_PER_READING; i++) {
		size_t size = hw_live_slots(shard = (shard + 1) % HW_LIVE_SHARDS);

		if (shards_to_thin) {
			hw_live_sift(shard, survives_thinning, &least_bytes);
			shards_to_thin--;
			slots += size;
		}
		slots += hw_live_shrink(shard) ? size : 0;
	}
}

void hw_sampler_tend(int64_t now_ns, uint64_t heap_bytes, uint64_t rss_bytes)
{
	uint64_t least_bytes =
		MAX(MIN(heap_bytes, rss_bytes) / USUAL_SAMPLES, HW_LEAST_INTERVAL_BYTES);
	int64_t age_ns = now_ns - hw_sampler_origin_ns;

	allow_stacks(rss_bytes);
	HW_STORE(hw_sampler_budget.floor_bytes, least_bytes);
	hw_budget_settle(&hw_sampler_budget, age_ns, HW_LOAD(hw_channel->cpu_ns));
	HW_STORE(hw_channel->sampling_ns, HW_LOAD(hw_sampler_budget.spent_ns));
	HW_STORE(hw_channel->sample_count, HW_LOAD(hw_sampler_budget.samples));
	HW_STORE(hw_channel->live_count, hw_live_count());
	HW_STORE(hw_channel->interval_bytes,
		 exact ? 0 : (uint64_t)hw_budget_interval(&hw_sampler_budget, age_ns));
	bound_tables((double)least_bytes);
}
