/* A block cache gives way to keep a budget, so cursors that are never closed leave the total flat.
 */
#include "set.h"

#define BLOCK_BYTES (4 * KIB)
#define MAX_BLOCKS 32768

static void *blocks[MAX_BLOCKS];
static size_t block_count, cursor_bytes;

static struct cursor {
	struct cursor *next;
	size_t size;
} * cursors;

static OWN_FRAME void cache_block(void)
{
	blocks[block_count++] = touched(malloc(BLOCK_BYTES), BLOCK_BYTES);
}

static void evict_block(void)
{
	size_t victim = draw_count(0, --block_count);

	free(blocks[victim]);
	blocks[victim] = blocks[block_count];
}

static OWN_FRAME void open_cursor(void)
{
	size_t size = draw_count(3600, 4096);
	struct cursor *cursor = touched(malloc(size), size);

	*cursor = (struct cursor){ cursors, size };
	cursors = cursor;
	cursor_bytes += size;
}

static void close_cursor(void)
{
	struct cursor *cursor = cursors;

	cursors = cursor->next;
	cursor_bytes -= cursor->size;
	free(cursor);
}

void play_squeezed_cache(void)
{
	size_t budget = draw_mib(50, 80);
	double queries = (double)budget / BLOCK_BYTES * draw_real(2, 2.6);
	struct traffic traffic = { 0 };

	shop_open(draw_real(10, 16), 5);
	while (block_count * BLOCK_BYTES < budget)
		cache_block();
	while (shop_tick()) {
		for (size_t due = traffic_due(&traffic, queries); due; due--) {
			open_cursor();
			cache_block();
			if (draw_count(1, 4) > 1)
				close_cursor();
			while (block_count && block_count * BLOCK_BYTES + cursor_bytes > budget)
				evict_block();
		}
	}
}
