/* stats/attribution.h: which code answers for each stack: its first call that is not a wrapper's.
 */
#pragma once
#include "stats/timeline.h"

/* One function's part in a frame. With inlining, a frame has several. */
struct hw_call {
	const char *function, *file; /* NULL where no symbol covers the address */
	const char *module;
	int line; /* 0 if unknown */
	uint32_t frame;
	uint32_t function_id; /* from 0 up, the same wherever the function appears */
	enum hw_wrapper_hint wrapper_hint;
};

struct hw_namer {
	/* A frame's calls, innermost first: at least one. They stay where they are. */
	size_t (*calls_of)(void *context, uint32_t frame, const struct hw_call **calls);
	/* Optional. Only stacks with a frame that matches are attributed. */
	bool (*in_focus)(void *context, uint32_t frame);
	void *context;
	/* Optional. The allocator that a call to mmap belongs to, or NULL. */
	const char *(*allocator_of)(const struct hw_recording *recording,
				    const struct hw_call *call);
};

/* Functions that are taken for wrappers, however they behave in this recording. */
struct hw_known_wrappers {
	bool (*includes)(const void *context, const struct hw_call *call);
	const void *context;
};

#define HW_NOWHERE UINT32_MAX

/* A site is a function. A call site is one call within it. */
struct hw_attribution {
	const struct hw_recording *recording;
	const struct hw_call **call_of_stack;         /* NULL for a stack with no frames */
	uint32_t *site_of_stack, *call_site_of_stack; /* HW_NOWHERE if it is out of focus */
	size_t site_count, call_site_count;
	bool focused;
	struct hw_namer namer; /* that it was made with, whose context must outlive it */
};

/* `known` may be NULL. Returns 0 or -ENOMEM. Call hw_attribution_free either way. */
int hw_attribute(struct hw_attribution *attribution, const struct hw_recording *recording,
		 const struct hw_bucket_history *histories, const struct hw_namer *namer,
		 const struct hw_known_wrappers *known);
void hw_attribution_free(struct hw_attribution *attribution);

/* Zeroed, it is at a stack's innermost call. */
struct hw_stack_place {
	uint16_t frame, call;
};

/* Returns the call at a place and moves outwards; NULL at the stack's end. */
const struct hw_call *hw_stack_next(const struct hw_attribution *attribution, uint32_t stack,
				    struct hw_stack_place *place);
