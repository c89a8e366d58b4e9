/*
 * random_frees OPERATIONS: fills a heap of 2 GiB, then replaces its blocks at random.
 * The blocks are never written: the page faults would cost several times what the allocator does.
 */
#include "workload.h"

enum {
	BLOCKS = 1 << 20,
	MEAN_BYTES = 2048
};

static void *blocks[BLOCKS];

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);
	uint64_t random = 1;

	/* The blocks of the fill count as operations too. */
	for (size_t i = 0; i < operations; i++) {
		size_t slot = i < BLOCKS ? i : random_below(&random, BLOCKS);

		free(blocks[slot]);
		blocks[slot] = malloc(1 + random_below(&random, 2 * MEAN_BYTES));
		if (!blocks[slot])
			fail("malloc");
		escape(blocks[slot]);
	}
	return 0;
}
