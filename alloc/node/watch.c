#include "alloc/node/watch.h"

#include <sys/param.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/channel/requests.h"
#include "alloc/node/heaps.h"
#include "alloc/node/holders.h"
#include "alloc/node/marking.h"
#include "alloc/sampling/sampler.h"
#include "alloc/scan/schedule.h"

#define BUSY_GAP_NS (700 * HW_MS)
/* Exact mode cannot meet every object, but is not held to the budget. */
#define EXACT_OVERHEAD_PERCENT 25
/* More than a nursery that fills. */
#define LEAST_FILLING_BYTES (20 << 20)
/* A snapshot of V8's takes about 30 ms and 8 MiB for each MiB of small objects. */
#define MOST_SCANNED_BYTES (400 << 20)
#define SCAN_BYTES_A_BYTE 10
#define SCAN_REST_FACTOR 1
/* About a millisecond for each. */
#define MOST_BYTES_IN_ONE_PAUSE (14 << 20)
/* Measured: a call and its statistics, and waking the event loop for the timer. */
#define VISIT_NS 30000
#define TICK_NS 150000

static void before_collection(struct v8_isolate *isolate, int type, int flags, void *context)
{
	struct hw_script_watch *watch = &((struct hw_script_heap *)context)->watch;

	(void)flags;
	/* The helpers may share the last pause. */
	if (type == V8_COLLECTION_MAJOR)
		hw_marking_end(isolate);
	watch->is_marking |= type == V8_COLLECTION_MARKING;
	watch->collections += type != V8_COLLECTION_MARKING;
	watch->pause_start_ns = hw_now_ns();
}

static struct hw_script_moment moment_now(void)
{
	return (struct hw_script_moment){ hw_now_ns(), hw_clock_ns(CLOCK_PROCESS_CPUTIME_ID) };
}

static void begin_prompt(struct hw_script_watch *watch)
{
	watch->prompting = true;
	watch->prompted_bytes = (double)watch->gauges.now[HW_GAUGE_MANAGED_USED];
	watch->prompted = moment_now();
}

/* The app works between the steps, and is taken to be as busy as it was since the last prompt. */
static void end_prompt(struct hw_script_watch *watch)
{
	struct hw_script_moment now = moment_now(), *begun = &watch->prompted, *calm = &watch->calm;
	double busy_ns = (double)(now.cpu_ns - begun->cpu_ns);
	double apps_ns = (double)(begun->cpu_ns - calm->cpu_ns) * (double)(now.ns - begun->ns) /
			 (double)MAX(begun->ns - calm->ns, 1);
	double cost_ns = hw_pace_note_prompt(&watch->pace, watch->prompted_bytes, busy_ns);

	watch->prompting = false;
	watch->calm = now;
	watch->gauges.now[HW_GAUGE_MANAGED_PROMPTED_COUNT]++;
	hw_budget_charge_aside(&hw_sampler_budget, (int64_t)MAX(cost_ns, busy_ns - apps_ns));
}

static bool is_flooded(const struct hw_script_heap *heap)
{
	const struct hw_script_watch *watch = &heap->watch;
	uint64_t bytes =
		(watch->collections - watch->collections_when_read) * watch->gauges.nursery_bytes;

	return hw_pace_is_flooded(&watch->pace, (double)bytes);
}

/* A reading allocates, so it waits for a safer place than this. */
static void after_collection(struct v8_isolate *isolate, int type, int flags, void *context)
{
	struct hw_script_heap *heap = context;
	struct hw_script_watch *watch = &heap->watch;
	uint64_t *now = watch->gauges.now;
	int64_t now_ns = hw_now_ns();
	uint64_t pause_us = watch->prompting || watch->is_scanning
				    ? 0
				    : (uint64_t)(now_ns - watch->pause_start_ns) / 1000;
	bool full = type == V8_COLLECTION_MAJOR;

	(void)flags;
	now[HW_GAUGE_MANAGED_MINOR_COUNT] += !full;
	now[full ? HW_GAUGE_MANAGED_MAJOR_PAUSE_US : HW_GAUGE_MANAGED_MINOR_PAUSE_US] += pause_us;
	now[HW_GAUGE_MANAGED_LONGEST_PAUSE_US] =
		MAX(now[HW_GAUGE_MANAGED_LONGEST_PAUSE_US], pause_us);
	hw_pace_advance(&watch->pace, now_ns - watch->start_ns);
	if (full) {
		hw_script_gauges_measure(&watch->gauges, isolate);
		watch->full_collections++;
		heap->buffer_stacks.epoch = (uint64_t)now_ns;
		watch->grew = watch->retained_bytes &&
			      now[HW_GAUGE_MANAGED_USED] >
				      watch->retained_bytes + HW_LEAST_SCRIPT_GROWTH_BYTES;
		watch->retained_bytes = now[HW_GAUGE_MANAGED_USED];
		watch->pace.collected_ns = watch->pace.age_ns;
		watch->is_marking = false;
		if (watch->prompting)
			end_prompt(watch);
	}
	watch->collection_gap_ns = now_ns - watch->collected_ns;
	watch->collected_ns = now_ns;
	watch->just_collected =
		full || is_flooded(heap) || hw_pace_allows_reading(&watch->pace, false);
	if (watch->just_collected)
		hw_heaps_request_visit(heap);
}

/* What only a full collection frees. */
static uint64_t tenured_bytes(const struct hw_script_watch *watch)
{
	return watch->gauges.now[HW_GAUGE_MANAGED_USED] -
	       watch->gauges.now[HW_GAUGE_MANAGED_NEW_SPACE];
}

static int64_t rise(int64_t *least, int64_t bytes)
{
	*least = MIN(*least, bytes);
	return bytes - *least;
}

/* How much more there is than after the last full collection, leaving out a busy nursery. */
static double unproven_bytes(struct hw_script_heap *heap)
{
	struct hw_script_watch *watch = &heap->watch;
	const uint64_t *now = watch->gauges.now;
	int64_t old = rise(&watch->least_old_bytes, (int64_t)tenured_bytes(watch));
	int64_t live = rise(&watch->least_live_bytes, heap->objects.live_bytes);

	return (double)(MAX(old, live) + rise(&watch->least_external_bytes,
					      (int64_t)now[HW_GAUGE_MANAGED_EXTERNAL]));
}

static void forget_least(struct hw_script_watch *watch)
{
	watch->least_old_bytes = watch->least_live_bytes = watch->least_external_bytes = INT64_MAX;
}

/*
 * One pause is exact, where steps also keep what dies meanwhile, so a small heap gets that. Steps
 * are tasks of the event loop, so a larger one gets none while a script does not yield.
 */
static void prompt_collection(struct hw_script_heap *heap, bool ticked)
{
	struct hw_script_watch *watch = &heap->watch;
	const uint64_t *now = watch->gauges.now;
	double used_bytes = (double)now[HW_GAUGE_MANAGED_USED];
	/* Of the nursery, only what is alive costs anything. */
	double live_bytes = MAX((double)tenured_bytes(watch), (double)heap->objects.live_bytes);

	if (!hw_settings.collect || watch->is_marking || watch->prompting ||
	    !hw_pace_wants_collection(&watch->pace, used_bytes, unproven_bytes(heap)))
		return;
	if (live_bytes <= MOST_BYTES_IN_ONE_PAUSE) {
		begin_prompt(watch);
		hw_objects_collect(&heap->objects);
	} else if (ticked && hw_marking_begin(heap->isolate)) {
		begin_prompt(watch);
	}
}

/* Only a heap that grows is worth its pause, and the scan must not be what brings on the kill. */
static void scan_if_due(struct hw_script_heap *heap)
{
	struct hw_script_watch *watch = &heap->watch;
	const uint64_t *now = watch->gauges.now;
	/* With its old garbage, since a script that never yields may get no other collection. */
	uint64_t bytes = tenured_bytes(watch) + now[HW_GAUGE_MANAGED_EXTERNAL];

	if (!hw_settings.scan || !hw_engine_takes_snapshots() || watch->prompting ||
	    watch->pace.age_ns < MAX(watch->scan_due_ns, HW_SECOND / 2) ||
	    bytes < watch->scanned_bytes + watch->scanned_bytes / 32 +
			    HW_LEAST_SCRIPT_GROWTH_BYTES ||
	    now[HW_GAUGE_MANAGED_USED] >
		    MIN(MOST_SCANNED_BYTES, HW_LOAD(hw_channel->spare_bytes) / SCAN_BYTES_A_BYTE))
		return;
	watch->is_scanning = true;
	int64_t pause_ns = hw_scan_runtime(hw_holders_scan, heap->objects.env);
	watch->is_scanning = false;
	if (pause_ns == 0)
		return;
	watch->scanned_bytes = bytes;
	watch->tick_due_ns += pause_ns;
	watch->scan_due_ns = watch->pace.age_ns * 5 / 4 + (1 + SCAN_REST_FACTOR) * pause_ns;
}

static uint64_t kept_bytes(const struct hw_script_heap *heap)
{
	int64_t start_ns = heap->watch.start_ns;
	double age_ns = (double)heap->watch.pace.collected_ns;

	return hw_objects_bytes_born(&heap->objects,
				     start_ns + (int64_t)(HW_KEPT_FROM_SHARE * age_ns),
				     start_ns + (int64_t)(HW_KEPT_UNTIL_SHARE * age_ns));
}

static void read_objects(struct hw_script_heap *heap)
{
	struct hw_script_watch *watch = &heap->watch;
	uint64_t *now = watch->gauges.now;
	int64_t start_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	bool swept = now[HW_GAUGE_MANAGED_MAJOR_COUNT] != watch->full_collections;

	if (swept)
		forget_least(watch);
	now[HW_GAUGE_MANAGED_MAJOR_COUNT] = watch->full_collections;
	now[HW_GAUGE_MANAGED_RETAINED] = watch->retained_bytes;

	struct hw_script_reading reading =
		hw_objects_read(&heap->objects, watch->collections - watch->collections_when_read);
	if (swept)
		now[HW_GAUGE_MANAGED_KEPT] = kept_bytes(heap) + 1;

	int64_t cost_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	double sampling_ns = hw_pace_note_reading(
		&watch->pace, reading.allocated_bytes,
		(double)reading.frames / (double)MAX(reading.samples, 1), (double)cost_ns);

	hw_budget_charge_aside(&hw_sampler_budget, cost_ns + (int64_t)sampling_ns);
	now[HW_GAUGE_MANAGED_ALLOCATED] += (uint64_t)reading.allocated_bytes;
	/* The pace takes a few readings to forget a burst. */
	watch->filling_readings =
		(double)now[HW_GAUGE_MANAGED_USED] - (double)watch->most_used_bytes >
				MAX(reading.allocated_bytes / 4, LEAST_FILLING_BYTES)
			? 3
			: MAX(watch->filling_readings - 1, 0);
	watch->most_used_bytes = MAX(watch->most_used_bytes, now[HW_GAUGE_MANAGED_USED]);
	watch->collections_when_read = watch->collections;
	watch->used_when_read = now[HW_GAUGE_MANAGED_USED];
}

static void resume(struct hw_script_heap *heap)
{
	struct hw_script_pace *pace = &heap->watch.pace;
	bool may_grow = heap->watch.full_collections < 2 &&
			unproven_bytes(heap) > HW_LEAST_SCRIPT_GROWTH_BYTES;

	if (heap->watch.grew)
		hw_pace_note_growth(pace);
	hw_pace_choose_intervals(pace, (double)heap->objects.live_bytes,
				 heap->watch.filling_readings   ? HW_SCRIPT_FILLING
				 : heap->watch.grew || may_grow ? HW_SCRIPT_GROWING
								: HW_SCRIPT_LEVEL);
	hw_objects_resume(&heap->objects, &pace->intervals);
}

static bool has_news(const struct hw_script_heap *heap)
{
	const struct hw_script_watch *watch = &heap->watch;

	return watch->collections != watch->collections_when_read ||

	       watch->gauges.now[HW_GAUGE_MANAGED_USED] >
		       watch->used_when_read + 2 * heap->objects.survivor_sampler.interval_bytes;
}

/* A busy nursery is mostly garbage, which a reading just after a collection does not take as live.
 */
static bool awaits_collection(const struct hw_script_watch *watch, int64_t now_ns)
{
	return !watch->just_collected && watch->collection_gap_ns < BUSY_GAP_NS &&
	       now_ns - watch->collected_ns < 2 * watch->collection_gap_ns;
}

static void look(struct hw_script_heap *heap, int64_t now_ns, bool ticked)
{
	struct hw_script_watch *watch = &heap->watch;
	const uint64_t *now = watch->gauges.now;

	hw_pace_advance(&watch->pace, now_ns - watch->start_ns);
	hw_script_gauges_measure(&watch->gauges, heap->isolate);
	scan_if_due(heap);
	prompt_collection(heap, ticked);

	bool swept = now[HW_GAUGE_MANAGED_MAJOR_COUNT] != watch->full_collections;
	/* The verdict dates a collection by its snapshot, so a few get one at once, at any cost. */
	bool is_dated = swept && watch->pace.age_ns >= watch->dating_due_ns;
	if (is_dated || is_flooded(heap) ||
	    (has_news(heap) && !awaits_collection(watch, now_ns) &&
	     hw_pace_allows_reading(&watch->pace, swept))) {
		read_objects(heap);
		resume(heap);
	}
	watch->just_collected = false;
	hw_script_gauges_publish(&watch->gauges);
	if (is_dated) {
		watch->dating_due_ns =
			watch->pace.age_ns + MAX(watch->pace.age_ns / 4, HW_SECOND / 2);
		hw_request_snapshot_soon();
	}
}

/* The timer's lateness is the event loop's delay. One that is still to fire is late already. */
static void note_delay(struct hw_script_watch *watch, int64_t now_ns, bool ticked)
{
	uint64_t *now = watch->gauges.now;
	double late_ns = (double)MAX(now_ns - watch->tick_due_ns, 0);

	if (ticked) {
		watch->mean_delay_ns += (late_ns - watch->mean_delay_ns) / 8;
		watch->tick_due_ns = now_ns + HW_TICK_MS * HW_MS;
	}
	if (!watch->is_main)
		return;
	now[HW_GAUGE_MANAGED_MEAN_DELAY_US] =
		(uint64_t)MAX(watch->mean_delay_ns, ticked ? 0 : late_ns) / 1000;
	now[HW_GAUGE_MANAGED_LONGEST_DELAY_US] =
		MAX(now[HW_GAUGE_MANAGED_LONGEST_DELAY_US], (uint64_t)late_ns / 1000);
}

void hw_watch_attend(struct hw_script_heap *heap, bool ticked)
{
	struct hw_script_watch *watch = &heap->watch;
	int64_t now_ns = hw_now_ns();

	note_delay(watch, now_ns, ticked);
	if (ticked) {
		hw_objects_note_turn(&heap->objects);
		hw_budget_charge_aside(&hw_sampler_budget, TICK_NS);
	}
	if (watch->visiting)
		return;
	watch->visiting = hw_thread.internal = true;
	look(heap, now_ns, ticked);
	watch->visiting = hw_thread.internal = false;
	/* An app that makes few objects may make many Buffers. */
	if (watch->is_main)
		hw_budget_grant(&hw_sampler_budget, (int64_t)watch->pace.unused_ns);
	watch->pace.unused_ns = 0;
	hw_budget_charge_aside(&hw_sampler_budget, VISIT_NS);
}

bool hw_watch_begin(struct hw_script_heap *heap, napi_env env)
{
	struct hw_script_watch *watch = &heap->watch;
	struct v8_isolate *isolate = v8_current_isolate();
	int64_t now_ns = hw_now_ns();

	*watch = (struct hw_script_watch){ .is_main = gettid() == getpid(),
					   .dating_due_ns = HW_SECOND / 2,
					   .calm = moment_now(),
					   .start_ns = now_ns,
					   .tick_due_ns = now_ns + HW_TICK_MS * HW_MS };
	forget_least(watch);
	hw_pace_init(&watch->pace, hw_settings.mode == HW_MODE_EXACT
					   ? EXACT_OVERHEAD_PERCENT
					   : hw_settings.overhead_percent);
	if (!hw_objects_open(&heap->objects, env, &watch->pace.intervals))
		return false;
	heap->buffer_stacks.env = env;
	heap->buffer_stacks.epoch = (uint64_t)now_ns;
	hw_script_gauges_measure(&watch->gauges, isolate);
	hw_script_gauges_publish(&watch->gauges);
	v8_add_prologue(isolate, before_collection, heap,
			V8_COLLECTION_MINOR | V8_COLLECTION_MAJOR | V8_COLLECTION_MARKING);
	v8_add_epilogue(isolate, after_collection, heap, V8_COLLECTION_MINOR | V8_COLLECTION_MAJOR);
	return true;
}

void hw_watch_end(struct hw_script_heap *heap)
{
	hw_marking_end(heap->isolate);
	v8_remove_prologue(heap->isolate, before_collection, heap);
	v8_remove_epilogue(heap->isolate, after_collection, heap);
	hw_thread.internal = true;
	read_objects(heap);
	hw_objects_close(&heap->objects);
	hw_thread.internal = false;
	hw_script_gauges_measure(&heap->watch.gauges, heap->isolate);
	hw_script_gauges_publish(&heap->watch.gauges);
}

void hw_watch_forget(struct hw_script_heap *heap)
{
	hw_objects_free(&heap->objects);
	hw_script_gauges_withdraw(&heap->watch.gauges);
}
