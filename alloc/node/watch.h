/* alloc/node/watch.h: what is done for one JavaScript heap, and when. For the heap's own thread. */
#pragma once
#include "alloc/base/lock.h"
#include "alloc/node/buffers.h"
#include "alloc/node/gauges.h"
#include "alloc/node/objects.h"

#define HW_TICK_MS 100

struct hw_script_moment {
	int64_t ns, cpu_ns;
};

/* All of it starts from zero with each isolate. */
struct hw_script_watch {
	bool is_main, visiting, is_marking, is_scanning;
	uint64_t scanned_bytes;
	int64_t scan_due_ns, dating_due_ns; /* ages */
	bool prompting;                     /* and these two are as they were when it began */
	double prompted_bytes;
	struct hw_script_moment prompted;
	struct hw_script_moment calm; /* when the last one ended */
	bool grew;                    /* between the last two full collections */
	int64_t start_ns, tick_due_ns, pause_start_ns;
	int64_t collected_ns, collection_gap_ns;
	bool just_collected; /* and a visit has been asked for */
	double mean_delay_ns;
	struct hw_script_pace pace;
	struct hw_script_gauges gauges;
	/* These two reach the gauges with the reading that shows what they freed. */
	uint64_t full_collections, retained_bytes;
	uint64_t collections, collections_when_read, used_when_read, most_used_bytes;
	int filling_readings; /* for so many more, it counts as filling */
	/* The least since the last full collection. */
	int64_t least_old_bytes, least_live_bytes, least_external_bytes;
};

struct hw_script_heap {
	bool taken, interrupt_requested;
	hw_lock_t lock; /* keeps the isolate from going while another thread uses it */
	struct v8_isolate *isolate;
	int64_t ended_ns; /* 0 unless it waits to be forgotten */
	struct hw_script_watch watch;
	struct hw_objects objects;
	struct hw_buffer_stacks buffer_stacks;
};

/* False if V8's samplers cannot be had. */
bool hw_watch_begin(struct hw_script_heap *heap, napi_env env);
/* From the agent's timer, with `ticked`; or from an interrupt. */
void hw_watch_attend(struct hw_script_heap *heap, bool ticked);
void hw_watch_end(struct hw_script_heap *heap);
/* After the end, from any thread: takes the heap out of the recording. */
void hw_watch_forget(struct hw_script_heap *heap);
