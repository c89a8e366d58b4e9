/*
 * alloc/stack/named.h: frames that are known by name and not by address, such as a script's
 * function or a mapped file. They stand in a trace like any other. Takes no lock.
 */
#pragma once
#include "alloc/stack/walk.h"
#include "stats/format/encoder.h"

/* The frame's id, the same for the same names, which are copied. 0 if there is no room. */
uint32_t hw_named_frame(const char *module, const struct hw_frame_name *name);

/* Call once the frames and depth of a trace have been set by hand. */
static inline void hw_trace_seal(struct hw_trace *trace)
{
	hw_trace_cut(trace, trace->depth);
}
