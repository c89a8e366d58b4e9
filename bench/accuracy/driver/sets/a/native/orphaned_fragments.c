/* Reassembly with no timeout. Waves of whole messages, at the same call, hide the orphans. */
#include <math.h>
#include <sys/queue.h>

#include "set.h"

struct fragment {
	TAILQ_ENTRY(fragment) link;
	double complete_at;
};
TAILQ_HEAD(fragments, fragment);

static struct fragments waiting = TAILQ_HEAD_INITIALIZER(waiting);
static struct fragments orphans = TAILQ_HEAD_INITIALIZER(orphans);

static OWN_FRAME void hold_fragment(double complete_at, bool rest_is_lost)
{
	size_t size = draw_count(900, 1500);
	struct fragment *fragment = touched(malloc(size), size);
	struct fragments *queue = rest_is_lost ? &orphans : &waiting;

	fragment->complete_at = complete_at;
	TAILQ_INSERT_TAIL(queue, fragment, link);
}

static void deliver_complete(double now)
{
	for (struct fragment *first = TAILQ_FIRST(&waiting), *next;
	     first && first->complete_at <= now; first = next) {
		next = TAILQ_NEXT(first, link);
		TAILQ_REMOVE(&waiting, first, link);
		free(first);
	}
}

void play_orphaned_fragments(void)
{
	double waves = draw_real(5, 8), fragments = draw_real(260e3, 340e3);
	struct traffic traffic = { 0 };

	shop_open(draw_real(14, 19), 8);
	while (shop_tick()) {
		double now = run_progress(), load = 1 - cos(2 * M_PI * waves * now);

		for (size_t due = traffic_due(&traffic, fragments * load); due; due--)
			hold_fragment(now + 0.015, draw_count(1, 9) == 1);
		deliver_complete(now);
	}
}
