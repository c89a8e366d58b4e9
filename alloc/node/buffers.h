/*
 * alloc/node/buffers.h: gives the blocks behind ArrayBuffers the JavaScript stack that made them.
 *
 * Asking V8 for a stack may start a collection, so it is done only under V8's
 * BackingStore::Allocate, which may start one itself. The block is sampled and counted once, like
 * any other from malloc.
 */
#pragma once
#include "alloc/node/engine.h"
#include "alloc/stack/walk.h"

#define HW_BUFFER_DEPTH 10
#define HW_BUFFER_STACKS 256

/* One heap's latest stacks, which spare V8 the work of naming them again. */
struct hw_buffer_stacks {
	napi_env env;
	bool asking;    /* V8 allocates as it answers */
	uint64_t epoch; /* must move whenever code may have */
	struct hw_buffer_stack {
		uint64_t key;
		uint32_t depth, frames[HW_BUFFER_DEPTH];
	} known[HW_BUFFER_STACKS];
};

/* Learns what such a stack looks like. `make` is JavaScript that makes an ArrayBuffer of a size. */
void hw_buffers_init(napi_env env, napi_value make);
/* Takes each sampled block's native stack, and may replace it. */
void hw_buffers_rename(struct hw_trace *trace, size_t size, unsigned door);
