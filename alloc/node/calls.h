/* alloc/node/calls.h: one profile of V8's, as samples in order of birth and their traces. */
#pragma once
#include "alloc/base/pages.h"
#include "alloc/node/engine.h"
#include "alloc/stack/walk.h"

#define HW_KNOWN_FUNCTIONS 2048

/* Zeroed at first, and good for one isolate. */
struct hw_calls {
	struct hw_scratch node_room, sample_room;
	struct hw_call_node *nodes; /* hashed by id */
	uint32_t node_mask, depth;
	struct v8_profile *profile;
	napi_env env;
	struct hw_known_function {
		int script_id, start_position;
		uint32_t frame, author;
	} known[HW_KNOWN_FUNCTIONS];

	const struct v8_sample **samples;
	size_t sample_count;
};

/* Takes over a profile of stacks of that depth. False if there is no memory; close it either way.
 */
bool hw_calls_open(struct hw_calls *calls, napi_env env, struct v8_profile *profile, int depth);
/* Leaves the trace unsealed. */
void hw_calls_trace(struct hw_calls *calls, const struct v8_sample *sample, struct hw_trace *trace);
void hw_calls_close(struct hw_calls *calls);
