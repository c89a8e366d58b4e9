/* alloc/node/names.h: frames for JavaScript functions. Takes no lock. */
#pragma once
#include "alloc/stack/named.h"

/* From the library's own directory. */
#define HW_AGENT "heapwhy-node/agent.cjs"

struct hw_script_call {
	const char *function;  /* empty if it has no name */
	const char *script;    /* a path or a URL; empty for a built-in */
	uint32_t line, column; /* from 1 */
	bool top_level;
	bool charged_to_caller;
};

/* Scripts in this one's directory, or else in the working one, are named from there. Call once. */
void hw_script_names_init(const char *main_script);
/* 0 for the agent's own, or if there is no room. A function keeps the wrapper hint that it was
 * first given. */
uint32_t hw_script_frame(const struct hw_script_call *call);
/* A frame that is no call, but says something about the stack. It is never the site. */
uint32_t hw_script_remark(const char *remark);

bool hw_script_is_built_in(uint32_t frame);
/* Whether an anonymous function that it passes to a built-in is best known by its name. */
bool hw_script_answers_for_callbacks(uint32_t frame);
/* Seals a trace, with any remark on Buffers. One with none of the app's code loses the calls that
 * would say least. */
void hw_script_trace_seal(struct hw_trace *trace, bool in_script_heap);
