/* Learns who creates each thread. Its start routine is left alone, and so its stack is too. */
#include <errno.h>
#include <threads.h>

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/entry/diversions.h"
#include "alloc/entry/next.h"
#include "alloc/mappings/calls.h"
#include "alloc/mappings/threads.h"

/* More than one, so that the checks keep up with a program that does nothing but start threads. */
#define THREADS_PER_START 3

HW_DECLARE_NEXT(pthread_create)
HW_DECLARE_NEXT(thrd_create)

__attribute__((constructor)) static void find_thread_layout(void)
{
	hw_threads_init();
}

static void note_thread(const pthread_t *thread, const struct hw_stack_plan *plan,
			const struct hw_caller *caller)
{
	if (hw_thread.internal || !HW_LOAD(hw_tracking))
		return;

	struct hw_owned stack = hw_threads_stack(thread, plan);
	hw_calls_note(&stack, HW_MEMORY_STACK, caller);
	hw_owners_check_threads(THREADS_PER_START);
}

HW_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			     void *(*routine)(void *), void *argument)
{
	struct hw_stack_plan plan = hw_threads_plan(attributes);
	int error = next_pthread_create()(thread, attributes, routine, argument);

	if (!error)
		note_thread(thread, &plan, HW_CALLER());
	else if (error == EAGAIN)
		hw_channel_note_denial(0);
	return error;
}

HW_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct hw_stack_plan plan = hw_threads_plan(NULL);
	int result = next_thrd_create()(thread, routine, argument);

	if (result == thrd_success)
		note_thread(thread, &plan, HW_CALLER());
	return result;
}

HW_DIVERT_LATE(pthread_create);
HW_DIVERT_LATE(thrd_create);
