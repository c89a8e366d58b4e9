#include "stats/diff/wrappers.h"

#include <errno.h>
#include <stdlib.h>

#define MOST_WRAPPERS 256

struct agreement {
	const struct hw_diff_run *run, *other;
	const struct hw_call *wrappers[MOST_WRAPPERS]; /* of the other run */
	size_t count;
	struct hw_call **copies; /* by frame, with their wrapper hints changed */
	bool out_of_memory;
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
static void collect_wrappers(struct agreement *agreement, size_t index)
{
	const struct hw_diff_run *other = agreement->other;
	const struct hw_recording *recording = other->profile->recording;
	const struct hw_recorded_stack *stack = &recording->stacks[index];

	for (size_t depth = 0; depth < stack->depth; depth++) {
		const struct hw_call *calls;
		size_t count = other->profile->attribution->namer.calls_of(
			other->profile->attribution->namer.context,
			recording->stack_frames[stack->first + depth], &calls);

		for (const struct hw_call *call = calls; call < calls + count; call++) {
			if (call == other->profile->attribution->call_of_stack[index])
				return;
			if (call->wrapper_hint != HW_HINT_WRAPPER)
				note_wrapper(agreement, call);
		}
	}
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

static bool is_others_wrapper(const struct agreement *agreement, const struct hw_call *call)
{
	for (size_t i = 0; call && i < agreement->count; i++) {
		const struct hw_call *wrapper = agreement->wrappers[i];

		if (call->function && wrapper->function
			    ? strcmp(call->function, wrapper->function) == 0
			    : are_at_one_address(agreement, call, wrapper))
			return true;
	}
	return false;
}

static size_t calls_of(void *context, uint32_t frame, const struct hw_call **calls)
{
	struct agreement *agreement = context;
	const struct hw_namer *namer = &agreement->run->profile->attribution->namer;
	size_t count = namer->calls_of(namer->context, frame, calls);
	struct hw_call **copies = &agreement->copies[frame];

	if (!*copies && (*copies = calloc(count, sizeof **copies)))
		for (size_t i = 0; i < count; i++) {
			(*copies)[i] = (*calls)[i];
			if (is_others_wrapper(agreement, &(*calls)[i]))
				(*copies)[i].wrapper_hint = HW_HINT_WRAPPER;
		}
	agreement->out_of_memory |= !*copies;
	*calls = *copies ?: *calls;
	return count;
}

static bool in_focus(void *context, uint32_t frame)
{
	const struct hw_namer *namer =
		&((struct agreement *)context)->run->profile->attribution->namer;

	return namer->in_focus(namer->context, frame);
}

/* Views find a site in its stack by its call's address. */
static void point_at_originals(const struct agreement *agreement,
			       struct hw_attribution *attribution)
{
	const struct hw_namer *namer = &agreement->run->profile->attribution->namer;

	for (size_t stack = 0; stack < agreement->run->profile->recording->stack_count; stack++) {
		const struct hw_call *copy = attribution->call_of_stack[stack], *calls;

		if (!copy)
			continue;
		namer->calls_of(namer->context, copy->frame, &calls);
		attribution->call_of_stack[stack] = calls + (copy - agreement->copies[copy->frame]);
	}
}

static int attribute_again(struct agreement *agreement, struct hw_attribution *attribution)
{
	const struct hw_profile *profile = agreement->run->profile;
	const struct hw_namer namer = {
		calls_of, agreement->run->profile->attribution->namer.in_focus ? in_focus : NULL,
		agreement
	};

	agreement->copies = calloc(profile->recording->frame_count + 1, sizeof(void *));
	if (!agreement->copies)
		return -ENOMEM;

	int error =
		hw_attribute(attribution, profile->recording, profile->timeline->histories, &namer);
	error = agreement->out_of_memory ? -ENOMEM : error;
	if (!error)
		point_at_originals(agreement, attribution);
	attribution->namer = profile->attribution->namer;
	for (size_t frame = 0; frame < profile->recording->frame_count; frame++)
		free(agreement->copies[frame]);
	free(agreement->copies);
	return error;
}

int hw_agreed_profile_build(struct hw_agreed_profile **agreed, const struct hw_diff_run *run,
			    const struct hw_diff_run *other)
{
	const struct hw_profile *own = run->profile;
	struct agreement agreement = { .run = run, .other = other };
	bool differs = false;

	*agreed = NULL;
	for (size_t stack = 0; stack < other->profile->recording->stack_count; stack++)
		collect_wrappers(&agreement, stack);
	for (size_t stack = 0; stack < own->recording->stack_count && !differs; stack++)
		differs = is_others_wrapper(&agreement, own->attribution->call_of_stack[stack]);
	if (!differs)
		return 0;

	*agreed = calloc(1, sizeof **agreed);
	if (!*agreed)
		return -ENOMEM;
	return attribute_again(&agreement, &(*agreed)->attribution)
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
