/*
 * Start-up replays a journal and frees it, under a checkpoint that holds the heap up. Retries that
 * are never released then fill that free space, so RSS is level for most of the run.
 */
#include "set.h"

#define CHECKPOINT_BYTES (20 * KIB)

static struct entry {
	struct entry *next;
} * journal, *retries;
static void *checkpoint;

static void push(struct entry **list, struct entry *entry)
{
	entry->next = *list;
	*list = entry;
}

static void pop(struct entry **list)
{
	struct entry *entry = *list;

	*list = entry->next;
	free(entry);
}

static OWN_FRAME void replay_journal(size_t total_bytes)
{
	for (size_t bytes = 0, size; bytes < total_bytes; bytes += size) {
		size = draw_count(4 * KIB, 16 * KIB);
		push(&journal, touched(malloc(size), size));
	}
	checkpoint = touched(malloc(CHECKPOINT_BYTES), CHECKPOINT_BYTES);
	while (journal)
		pop(&journal);
}

static OWN_FRAME void schedule_retry(size_t size)
{
	push(&retries, touched(malloc(size), size));
}

void play_abandoned_retries(void)
{
	size_t journal_bytes = draw_mib(70, 120);
	/* One in three is abandoned, and they are 2000 bytes on average. */
	double requests = (double)journal_bytes * draw_real(0.85, 0.98) * 3 / 2000;
	struct traffic traffic = { 0 };

	relay_open(8);
	replay_journal(journal_bytes);
	while (relay_tick()) {
		for (size_t due = traffic_due(&traffic, requests); due; due--) {
			schedule_retry(draw_count(1000, 3000));
			if (draw_count(1, 3) > 1)
				pop(&retries);
		}
	}
}
