/* Writes fill a sorted table. A full one is frozen, and a thread flushes it while the next fills.
 */
#include <stdatomic.h>

#include "set.h"

struct row {
	struct row *child[2];
	uint64_t key;
};

static struct row *_Atomic frozen;

static OWN_FRAME void insert_row(struct row **slot, size_t size)
{
	uint64_t key = draw_bits();

	while (*slot)
		slot = &(*slot)->child[key > (*slot)->key];
	*slot = touched(malloc(size), size);
	**slot = (struct row){ .key = key };
}

static void write_out(struct row *row)
{
	if (!row)
		return;
	write_out(row->child[0]);
	write_out(row->child[1]);
	free(row);
}

static void flush_tables(void *unused)
{
	(void)unused;
	while (run_tick()) {
		if (!frozen)
			continue;
		run_pause(draw_real(0.2, 0.6));
		write_out(frozen);
		frozen = NULL;
	}
}

void play_memtable(void)
{
	static struct row *active;
	size_t limit = draw_mib(28, 44), bytes = 0;
	double writes = (double)limit / 2000 * draw_real(4.3, 6.8);
	struct traffic traffic = { 0 };

	shop_open(draw_real(13, 19), 10);
	workers_start(1, flush_tables, NULL);
	while (shop_tick()) {
		for (size_t due = traffic_due(&traffic, writes); due; due--) {
			size_t size = draw_count(500, 3500);

			insert_row(&active, size);
			bytes += size;
		}
		if (bytes >= limit && !frozen) {
			frozen = active;
			active = NULL;
			bytes = 0;
		}
	}
	workers_join();
}
