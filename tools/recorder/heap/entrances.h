/*
 * tools/recorder/heap/entrances.h: finds a chunk to start from, in a heap that has no samples.
 *
 * Two ways take turns: stepping on from the last chunk that is known, which is quick among large
 * ones; and searching for a chain of headers, which is quick among small ones. Old headers linger
 * in free space, but their chains break within two steps.
 */
#pragma once
#include "tools/recorder/heap/chunks.h"

struct hw_entrances {
	const struct hw_arena_heap *heap;
	struct hw_chunk last;    /* the highest that is known; the caller may move it on */
	uintptr_t searched;      /* how far up no other was found */
	bool is_broken;          /* the chain beneath it */
	bool is_fenced;          /* and it broke at the program's own sbrk */
	bool has_stepped;        /* all the way to it */
	uint64_t stepping_reads; /* spent on such ways, which more entrances would not add to */
};

/*
 * Makes `last` the chunk that has this address in it, or ends there. The start of a used one may be
 * a guess. False if it gave up. Within a heap, addresses must not go down.
 */
bool hw_entrances_find(struct hw_entrances *entrances, struct hw_chunks *chunks,
		       const struct hw_arena_heap *heap, uintptr_t address);
