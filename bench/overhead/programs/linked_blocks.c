/*
 * linked_blocks BLOCKS BYTES SHAPE: holds blocks from a table (0), in a list in random order (1),
 * or not at all (2), and exits.
 */
#include "workload.h"

enum shape {
	TABLE,
	SHUFFLED_LIST,
	LOST
};

static void *volatile root;

int main(int argc, char **argv)
{
	size_t count = count_argument(argc, argv, 1), bytes = count_argument(argc, argv, 2);
	size_t shape = count_argument(argc, argv, 3);
	void ***blocks = touch(calloc(count + 1, sizeof *blocks));
	uint64_t seed = 1;

	/* Filled with words that are no pointers, and dealt into random places as they come. */
	for (size_t i = 0; i < count; i++) {
		uint64_t *block = touch(malloc(bytes));
		size_t place = random_below(&seed, (uint32_t)i + 1);

		for (size_t word = 0; word < bytes / sizeof *block; word++)
			block[word] = seed + word;
		blocks[i] = blocks[place];
		blocks[place] = (void **)block;
	}
	for (size_t i = 0; shape == SHUFFLED_LIST && i < count; i++)
		*blocks[i] = blocks[i + 1];
	root = shape == TABLE ? (void *)blocks : shape == SHUFFLED_LIST ? blocks[0] : NULL;
	if (shape != TABLE)
		free(blocks);
	return 0;
}
