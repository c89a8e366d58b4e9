/* alloc/stack/walk.h: the calling thread's stack, at one lookup per frame. May change errno. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

/* A call's registers, as they will be when it returns. */
struct hw_caller {
	uintptr_t ip, sp, bp;
};

/* The caller of the function that says this, which thereby gets a frame pointer. */
#define HW_CALLER()                                                                                \
	(&(struct hw_caller){ (uintptr_t)__builtin_return_address(0), HW_CALLERS_SP(),             \
			      *(uintptr_t *)__builtin_frame_address(0) })

struct hw_trace {
	uint64_t digest; /* of the frames */
	uint32_t depth;
	bool truncated;
	uintptr_t last_bp; /* where the walk ended, from which generated code may be followed */
	uint32_t frames[HW_MAX_DEPTH]; /* ids, innermost first */
};

/* False if the walker cannot step over a frame of our own, whose caller is known. */
bool hw_walk_works(void);
void hw_walk(const struct hw_caller *caller, struct hw_trace *trace);
/* Stops after so many frames, for calls that are too frequent to afford more. */
#define HW_INNERMOST_DEPTH 4
void hw_walk_innermost(const struct hw_caller *caller, struct hw_trace *trace);
/* Reads a word of the calling thread's stack. False if there is none there. */
bool hw_walk_peek(uintptr_t address, uintptr_t *value);
/* Keeps the innermost frames. */
void hw_trace_cut(struct hw_trace *trace, uint32_t depth);
