/* Coroutines take turns to allocate, each on a small stack of its own. */
#include "tests/safety/hosts/stacks/guarded_stack.h"

#include <ucontext.h>

enum {
	TURNS = 20
};
static ucontext_t scheduler, coroutines[8];
static size_t running, finished;

static void take_turns(void)
{
	for (int i = 0; i < TURNS; i++) {
		churn(100);
		CHECK(swapcontext(&coroutines[running], &scheduler) == 0);
	}
	if (++finished == COUNT(coroutines))
		leave_landmark();
}

static NOINLINE void create(ucontext_t *coroutine)
{
	CHECK(getcontext(coroutine) == 0);
	coroutine->uc_stack = (stack_t){ .ss_sp = map_guarded_stack(), .ss_size = STACK_BYTES };
	coroutine->uc_link = &scheduler;
	makecontext(coroutine, take_turns, 0);
}

int main(void)
{
	for (size_t i = 0; i < COUNT(coroutines); i++)
		create(&coroutines[i]);
	while (finished < COUNT(coroutines))
		for (running = 0; running < COUNT(coroutines); running++)
			CHECK(swapcontext(&scheduler, &coroutines[running]) == 0);
}
