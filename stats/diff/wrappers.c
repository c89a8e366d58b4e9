#include "stats/diff/wrappers.h"

#include <errno.h>
#include <stdlib.h>

#define MOST_WRAPPERS 256

struct agreement {
	const struct hw_diff_run *run, *other;
	const struct hw_call *wrappers[MOST_WRAPPERS]; /* of the other run */
	size_t count;
};

static void note_wrapper(struct agreement *agreement, const struct hw_call *call)
{
	for (size_t i = 0; i < agreement->count; i++)
		if (agreement->wrappers[i]->function_id == call->function_id)
			return;
	if (agreement->count < MOST_WRAPPERS)
		agreement->wrappers[agreement->count++] = call;
}

/* Those inside a stack's site that are wrappers by their behaviour alone. */
static void collect_wrappers(struct agreement *agreement, uint32_t stack)
{
	const struct hw_attribution *other = agreement->other->profile->attribution;
	struct hw_stack_place place = { 0, 0 };

	for (const struct hw_call *call;
	     (call = hw_stack_next(other, stack, &place)) != other->call_of_stack[stack];)
		if (call->wrapper_hint != HW_HINT_WRAPPER)
			note_wrapper(agreement, call);
}

static bool are_at_one_address(const struct agreement *agreement, const struct hw_call *own,
			       const struct hw_call *others)
{
	const struct hw_recording *one = agreement->run->profile->recording,
				  *other = agreement->other->profile->recording;
	const struct hw_recorded_frame *a = &one->frames[own->frame],
				       *b = &other->frames[others->frame];
	const struct hw_module_identity *first = &one->modules[a->module],
					*second = &other->modules[b->module];

	return a->address - first->bias == b->address - second->bias && first->build_id_bytes &&
	       memcmp(first->build_id, second->build_id, sizeof first->build_id) == 0;
}

static bool is_others_wrapper(const void *context, const struct hw_call *call)
{
	const struct agreement *agreement = context;

	for (size_t i = 0; call && i < agreement->count; i++) {
		const struct hw_call *wrapper = agreement->wrappers[i];

		if (call->function && wrapper->function
			    ? strcmp(call->function, wrapper->function) == 0
			    : are_at_one_address(agreement, call, wrapper))
			return true;
	}
	return false;
}

int hw_agreed_profile_build(struct hw_agreed_profile **agreed, const struct hw_diff_run *run,
			    const struct hw_diff_run *other)
{
	const struct hw_profile *own = run->profile;
	struct agreement agreement = { .run = run, .other = other };
	bool differs = false;

	*agreed = NULL;
	for (uint32_t stack = 0; stack < other->profile->recording->stack_count; stack++)
		collect_wrappers(&agreement, stack);
	for (size_t stack = 0; stack < own->recording->stack_count && !differs; stack++)
		differs = is_others_wrapper(&agreement, own->attribution->call_of_stack[stack]);
	if (!differs)
		return 0;

	*agreed = calloc(1, sizeof **agreed);
	if (!*agreed)
		return -ENOMEM;
	return hw_attribute(&(*agreed)->attribution, own->recording, own->timeline->histories,
			    &own->attribution->namer,
			    &(struct hw_known_wrappers){ is_others_wrapper, &agreement })
		       ?: hw_profile_build(&(*agreed)->profile, own->recording, own->timeline,
					   own->snapshot_count, &(*agreed)->attribution);
}

void hw_agreed_profile_free(struct hw_agreed_profile *agreed)
{
	if (!agreed)
		return;
	hw_profile_free(&agreed->profile);
	hw_attribution_free(&agreed->attribution);
	free(agreed);
}
