/* A hash table of products, and lookups whose replies wait a moment for their sockets. */
#include <stdio.h>

#include "set.h"

#define BUCKETS 8192
#define SOCKETS 48

static struct product {
	struct product *next;
	size_t id, length;
	char description[];
} * buckets[BUCKETS];
static size_t product_count;
static char *unsent[SOCKETS];

static OWN_FRAME void load_product(size_t length)
{
	size_t size = sizeof(struct product) + length, id = product_count++;
	struct product *product = touched(malloc(size), size);

	*product = (struct product){ buckets[id % BUCKETS], id, length };
	buckets[id % BUCKETS] = product;
}

void shop_open(double seconds, double table_mib)
{
	run_begin(seconds);
	for (size_t bytes = draw_mib(0.8 * table_mib, 1.2 * table_mib); bytes > 2000;) {
		size_t length = draw_count(600, 2000);

		load_product(length);
		bytes -= length;
	}
}

static OWN_FRAME void answer_lookup(size_t id, char **reply)
{
	const struct product *product = buckets[id % BUCKETS];

	while (product->id != id)
		product = product->next;
	free(*reply);
	if (asprintf(reply, "%zu: %.*s", id, (int)product->length, product->description) < 0)
		scenario_fail("asprintf");
}

bool shop_tick(void)
{
	for (size_t left = draw_count(0, 24); left; left--)
		answer_lookup(draw_count(0, product_count - 1),
			      &unsent[draw_count(0, SOCKETS - 1)]);
	return run_tick();
}
