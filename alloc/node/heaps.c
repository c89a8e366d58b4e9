#include "alloc/node/heaps.h"

#include <pthread.h>
#include <signal.h>
#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/channel/requests.h"
#include "alloc/sampling/sampler.h"

#define MOST_HEAPS 256
/* As often as the recorder takes its snapshots. */
#define LEAST_TICK_NS (45 * HW_MS)
#define MOST_TICK_NS (800 * HW_MS)
#define TICKS_PER_AGE 110
/* A worker that ends this shortly before the process is part of its tear-down. */
#define LINGER_NS (400 * HW_MS)

static struct hw_script_heap *heaps[MOST_HEAPS];
static __thread struct hw_script_heap *own;

static void visit(struct v8_isolate *isolate, void *context);

void hw_heaps_request_visit(struct hw_script_heap *heap)
{
	if (!HW_SWAP(heap->interrupt_requested, true))
		v8_request_interrupt(heap->isolate, visit, heap);
}

static void detach(void *context)
{
	struct hw_script_heap *heap = context;

	if (heap != own)
		return;
	own = NULL;
	hw_watch_end(heap);

	bool locked = hw_lock(&heap->lock);
	HW_STORE(heap->isolate, NULL);
	if (locked)
		hw_unlock(&heap->lock);
	HW_STORE(heap->ended_ns, hw_now_ns());
}

/* Node.js is about to free all that the app held, which is what the recording should end with. */
static void before_tear_down(void *context)
{
	bool is_main = context == own && own->watch.is_main;

	detach(context);
	if (is_main)
		hw_request_last();
}

static void visit(struct v8_isolate *isolate, void *context)
{
	struct hw_script_heap *heap = context;

	(void)isolate;
	/* A request may outlast the watch. */
	if (heap != own)
		return;
	HW_STORE(heap->interrupt_requested, false);
	if (HW_LOAD(hw_tracking))
		hw_watch_attend(heap, false);
	else if (!heap->watch.visiting)
		detach(heap);
}

bool hw_heaps_tick(void)
{
	if (own && HW_LOAD(hw_tracking))
		hw_watch_attend(own, true);
	else if (own)
		detach(own);
	return own;
}

static struct hw_script_heap *take_heap(void)
{
	for (size_t i = 0; i < MOST_HEAPS; i++) {
		struct hw_script_heap *none = NULL,
				      *heap = HW_LOAD(heaps[i])
						      ?: hw_pages_take(
								 sizeof(struct hw_script_heap));

		if (!heap)
			return NULL;
		HW_CAS(heaps[i], &none, heap);
		if (!HW_SWAP(heaps[i]->taken, true))
			return heaps[i];
	}
	return NULL;
}

static void interrupt_all(void)
{
	for (size_t i = 0; i < MOST_HEAPS && HW_LOAD(heaps[i]); i++) {
		struct hw_script_heap *heap = heaps[i];
		int64_t ended_ns = HW_LOAD(heap->ended_ns);

		if (ended_ns && hw_now_ns() - ended_ns > LINGER_NS) {
			hw_watch_forget(heap);
			HW_STORE(heap->ended_ns, 0);
			HW_STORE(heap->taken, false);
		}
		if (!hw_lock(&heap->lock))
			return;
		if (HW_LOAD(heap->isolate))
			hw_heaps_request_visit(heap);
		hw_unlock(&heap->lock);
	}
}

/* A script that never yields runs no timer. Node.js has threads already, and ends by exit(). */
static void *tick(void *unused)
{
	hw_thread.internal = true;
	while (HW_LOAD(hw_tracking)) {
		hw_sleep_ns(MIN(
			MAX((hw_now_ns() - hw_sampler_origin_ns) / TICKS_PER_AGE, LEAST_TICK_NS),
			MOST_TICK_NS));
		interrupt_all();
	}
	return unused;
}

static void start_ticking(void)
{
	static bool started;
	pthread_t thread;
	sigset_t all, before;

	if (HW_SWAP(started, true))
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	hw_thread.internal = true;
	if (pthread_create(&thread, NULL, tick, NULL) == 0)
		pthread_detach(thread);
	hw_thread.internal = false;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool hw_heaps_attach(napi_env env)
{
	struct hw_script_heap *heap = own ? NULL : take_heap();

	if (!heap)
		return false;
	if (!hw_watch_begin(heap, env)) {
		HW_STORE(heap->taken, false);
		return false;
	}
	own = heap;
	napi_add_env_cleanup_hook(env, before_tear_down, heap);
	start_ticking();
	HW_STORE(heap->interrupt_requested, false);
	HW_STORE(heap->isolate, v8_current_isolate());
	return true;
}

struct hw_buffer_stacks *hw_heaps_buffer_stacks(void)
{
	return own && !own->watch.visiting ? &own->buffer_stacks : NULL;
}
