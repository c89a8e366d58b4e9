/* Actors pass letters round a ring. Each thread frees only what another allocated, and keeps up. */
#include <stdatomic.h>

#include "set.h"

#define ACTORS 4

struct letter {
	struct letter *next;
};

static struct letter *_Atomic mailboxes[ACTORS];
static atomic_size_t actor_count;

static OWN_FRAME void post_letter(size_t to)
{
	size_t size = draw_count(40, 700);
	struct letter *letter = touched(malloc(size), size), *head = mailboxes[to];

	do
		letter->next = head;
	while (!atomic_compare_exchange_weak(&mailboxes[to], &head, letter));
}

static void act(void *unused)
{
	size_t self = actor_count++;
	double letters = draw_real(30e3, 70e3);
	struct traffic traffic = { 0 };

	(void)unused;
	while (run_tick()) {
		for (struct letter *letter = atomic_exchange(&mailboxes[self], NULL); letter;) {
			struct letter *next = letter->next;

			free(letter);
			letter = next;
		}
		for (size_t due = traffic_due(&traffic, letters); due; due--)
			post_letter((self + 1) % ACTORS);
	}
}

void play_mailboxes(void)
{
	shop_open(draw_real(8, 14), 24);
	workers_start(ACTORS, act, NULL);
	while (shop_tick())
		;
	workers_join();
}
