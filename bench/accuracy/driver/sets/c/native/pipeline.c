/*
 * Many threads pass jobs to each other, and now and then borrow a mapped buffer. Their arenas
 * reserve much address space, and little of it is ever resident.
 */
#include <stdatomic.h>

#include "set.h"

#define MAILBOXES 96

static void *_Atomic mailboxes[MAILBOXES];

static OWN_FRAME void hand_over_job(size_t size)
{
	void *job = touched(malloc(size), size);

	free(atomic_exchange(&mailboxes[draw_count(0, MAILBOXES - 1)], job));
}

/* It is above the highest mmap threshold, and only its start is used. */
static OWN_FRAME void compress_reply(void)
{
	free(touched(malloc(40 * MIB), draw_count(16, 200) * KIB));
}

static void work(void *unused)
{
	(void)unused;
	while (run_tick()) {
		for (size_t left = draw_count(0, 6); left; left--)
			hand_over_job(draw_count(1100, 5000));
		if (draw_count(1, 60) == 1)
			compress_reply();
		run_pause(draw_real(0, 0.04));
	}
}

void play_pipeline(void)
{
	relay_open(45);
	workers_start(draw_count(16, 28), work, NULL);
	while (relay_tick())
		;
	workers_join();
}
