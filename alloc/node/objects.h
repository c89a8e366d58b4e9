/*
 * alloc/node/objects.h: counts one isolate's objects for their buckets.
 *
 * One sampler keeps collected objects, and so gives the flow; it starts afresh at each reading, and
 * so stays small. The other forgets them and is never restarted, and so gives the survivors, which
 * count as live. The rest of the flow counts as allocated and freed.
 */
#pragma once
#include "alloc/node/calls.h"
#include "alloc/node/inlining.h"
#include "alloc/node/pace.h"
#include "alloc/node/samplers.h"

#define HW_OWED_PLACES 1024

/* Zeroed at first. */
struct hw_objects {
	napi_env env;
	struct hw_script_sampler flow_sampler, survivor_sampler, collecting_sampler;
	struct hw_calls calls;
	struct hw_inlining inlining; /* of the flow */

	struct hw_scratch flow_room;
	int64_t read_ns, born_ns; /* the latest reading, and the mean birth of what was new in it */
	/* Bytes counted as survivors, which the flow must not count again. */
	struct hw_owed {
		uint32_t place;
		int64_t bytes;
	} owed[HW_OWED_PLACES];

	struct hw_scratch survivor_rooms[2];
	struct hw_script_object *survivors; /* in order of birth */
	size_t survivor_count;
	uint64_t counted_ordinal;
	uint64_t drawn_bytes[2]; /* the interval at the last small survivor, and the last large one
				  */
	int64_t live_bytes;
};

/* What V8 did between two readings. */
struct hw_script_reading {
	double allocated_bytes;
	size_t samples, frames; /* of the flow */
};

bool hw_objects_open(struct hw_objects *objects, napi_env env,
		     const struct hw_script_intervals *intervals);
/* `collections` is how many there have been since the last reading. */
struct hw_script_reading hw_objects_read(struct hw_objects *objects, uint64_t collections);
/* Of the survivors. A later table counts too: it may be a copy, and as old as its entries. */
uint64_t hw_objects_bytes_born(const struct hw_objects *objects, int64_t from_ns, int64_t until_ns);
/* The event loop has turned since the last reading. */
void hw_objects_note_turn(struct hw_objects *objects);
/* One of these two follows each reading. */
void hw_objects_resume(struct hw_objects *objects, const struct hw_script_intervals *intervals);
void hw_objects_close(struct hw_objects *objects);
/* After a close, from any thread: counts the survivors as freed. It may then be opened again. */
void hw_objects_free(struct hw_objects *objects);

/* Has V8 make a full collection, in one pause. */
void hw_objects_collect(struct hw_objects *objects);
