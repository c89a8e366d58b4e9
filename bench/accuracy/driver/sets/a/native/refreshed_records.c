/* A replica loads a snapshot, and updates replace its records: one site grows as another shrinks.
 */
#include "set.h"

#define MAX_RECORDS 50000

static void *records[MAX_RECORDS];

static size_t record_size(size_t key)
{
	return 640 + 128 * (key % 4);
}

static OWN_FRAME void load_from_snapshot(size_t key)
{
	records[key] = touched(malloc(record_size(key)), record_size(key));
}

static OWN_FRAME void apply_update(size_t key)
{
	void *old = records[key];

	records[key] = touched(malloc(record_size(key)), record_size(key));
	free(old);
}

void play_refreshed_records(void)
{
	size_t count = draw_count(30000, MAX_RECORDS);
	double updates = (double)count * draw_real(0.7, 1.2);
	struct traffic traffic = { 0 };

	shop_open(draw_real(125, 170), 5);
	for (size_t key = 0; key < count; key++)
		load_from_snapshot(key);
	while (shop_tick())
		for (size_t due = traffic_due(&traffic, updates); due; due--)
			apply_update(draw_count(0, count - 1));
}
