/* What the benchmark programs share: counts from the command line, and blocks that stay real. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void fail(const char *what)
{
	perror(what);
	exit(EXIT_FAILURE);
}

static inline size_t count_argument(int argc, char **argv, int position)
{
	char *end = NULL;
	size_t count = position < argc ? strtoul(argv[position], &end, 10) : 0;

	if (!end || end == argv[position] || *end) {
		fprintf(stderr, "%s: argument %d must be a count\n", argv[0], position);
		exit(2);
	}
	return count;
}

/* The compiler must assume that the block is used, so it cannot drop the allocation. */
static inline void escape(const void *block)
{
	__asm__ volatile("" : : "r"(block) : "memory");
}

/* Writes the first byte only: that makes small blocks resident, and dilutes the cost least. */
static inline void *touch(void *block)
{
	if (!block)
		fail("allocation");
	*(char *)block = 1;
	escape(block);
	return block;
}

/* A linear congruential generator, because it is far cheaper than the malloc being measured. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((*state >> 32) * bound >> 32);
}

/* Mostly small sizes and a tail up to 4 KiB, as in real heaps. */
static inline size_t random_size(uint64_t *state)
{
	static const uint32_t bounds[] = { 32, 32, 64, 64, 128, 256, 1024, 4096 };
	uint32_t bound = bounds[random_below(state, 8)];

	return 1 + random_below(state, bound);
}

/* Replaces blocks of mixed sizes at random, in a heap that fits the processor's cache. */
static inline void replace_mixed_blocks(size_t operations, uint64_t seed)
{
	enum {
		SLOTS = 1024
	};
	void *blocks[SLOTS] = { NULL };

	for (size_t i = 0; i < operations; i++) {
		uint32_t slot = random_below(&seed, SLOTS);

		free(blocks[slot]);
		blocks[slot] = touch(malloc(random_size(&seed)));
	}
	for (size_t slot = 0; slot < SLOTS; slot++)
		free(blocks[slot]);
}
