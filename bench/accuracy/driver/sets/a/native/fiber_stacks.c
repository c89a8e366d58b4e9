/* Each request runs on a fiber with a mapped stack. One that times out is never resumed. */
#include <sys/mman.h>
#include <ucontext.h>

#include "set.h"

#define STACK_BYTES (256 * KIB)

static ucontext_t scheduler;

static struct fiber {
	struct fiber *next;
	void *stack;
	bool finished;
	ucontext_t context;
} * fibers;

static void call_backend(void)
{
	char reply[72 * KIB];

	touched(reply, sizeof reply);
	if (draw_count(1, 6) == 1)
		swapcontext(&fibers->context, &scheduler);
	fibers->finished = true;
}

static OWN_FRAME void spawn_fiber(void)
{
	struct fiber *fiber = touched(malloc(sizeof *fiber), sizeof *fiber);

	*fiber = (struct fiber){ .next = fibers };
	fibers = fiber;
	fiber->stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (fiber->stack == MAP_FAILED || getcontext(&fibers->context))
		scenario_fail("fiber");
	fibers->context.uc_stack = (stack_t){ .ss_sp = fibers->stack, .ss_size = STACK_BYTES };
	fibers->context.uc_link = &scheduler;
	makecontext(&fibers->context, call_backend, 0);
}

static OWN_FRAME void run_newest_fiber(void)
{
	swapcontext(&scheduler, &fibers->context);

	struct fiber *fiber = fibers;

	if (!fiber->finished)
		return;
	fibers = fiber->next;
	munmap(fiber->stack, STACK_BYTES);
	free(fiber);
}

void play_fiber_stacks(void)
{
	double requests = draw_real(3200, 5000);
	struct traffic traffic = { 0 };

	shop_open(draw_real(9, 15), 12);
	while (shop_tick()) {
		for (size_t due = traffic_due(&traffic, requests); due; due--) {
			spawn_fiber();
			run_newest_fiber();
		}
	}
}
