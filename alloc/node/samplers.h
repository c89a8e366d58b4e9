/*
 * alloc/node/samplers.h: allocation samplers of our own, beside the one that V8 offers the app.
 *
 * V8's HeapProfiler holds one sampler, at one interval. We need two whose intervals move, and the
 * app's inspector must find the place free. So ours are put into the HeapProfiler only for the
 * length of each call. No offset is assumed: the words that hold a sampler and its table of names
 * are those that change when one starts and stops, and the words that hold its interval are those
 * that have the value we gave. All of this is for the isolate's own thread.
 */
#pragma once
#include "alloc/node/engine.h"

#define HW_SCRIPT_DEPTH 14

struct hw_script_sampler {
	void *profiler;
	void *engine_sampler, *names; /* the names outlive a stop, and suit any isolate */
	uint64_t interval_bytes;
	int depth;
	uint64_t interval_words; /* a bit for each */
};

/* False if V8 is not built as expected, or the process was started with a sampler running. */
bool hw_script_sampler_open(struct hw_script_sampler *sampler, struct v8_isolate *isolate);
void hw_script_sampler_start(struct hw_script_sampler *sampler, double interval_bytes, int depth,
			     int flags);
/* It keeps its samples. */
void hw_script_sampler_retune(struct hw_script_sampler *sampler, double interval_bytes);
/* Needs a handle scope. The caller releases the profile, which outlives a stop. */
struct v8_profile *hw_script_sampler_read(struct hw_script_sampler *sampler);
void hw_script_sampler_stop(struct hw_script_sampler *sampler);
