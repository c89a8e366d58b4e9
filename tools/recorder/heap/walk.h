/*
 * tools/recorder/heap/walk.h: measures glibc's heaps: what is used, what is free and resident, and
 * which blocks keep it so.
 *
 * A heap that is too large to walk in the time given is sampled. The longer a segment is, the
 * likelier it is chosen, so a large free stretch is always met. On a grid the same cells are chosen
 * each time, so that two walks differ only where the heap does.
 */
#pragma once
#include "tools/recorder/heap/map.h"
#include "tools/recorder/transcript.h"

/* In bytes. `waste` and `dirty` are the resident parts of the free space. */
struct hw_heap_sums {
	double used, cached, free, waste, dirty, untrimmable;
};

struct hw_pinned {
	float waste_bytes, dirty_bytes, variance;
};

struct hw_heap_walk {
	struct hw_heap_sums sums;
	double error_bytes;       /* the standard error of `used` */
	double covered;           /* the share that was walked; 0 if there has been no walk */
	struct hw_pinned *pinned; /* by the host's bucket */
	uint32_t pinned_count;
	double last_points, last_ns; /* of its last pass */
	uint32_t break_count;
	bool is_in_pieces;     /* the program's own sbrk has taken much of the main heap's range */
	double page_end_bytes; /* the mean that a mapped block leaves over; 0 if not known */
	double thorough_share; /* of a grid's cells, in the last thorough walk */
};

struct hw_walk_job {
	struct hw_transcript *transcript;
	int pagemap;
	int64_t most_ns;
	bool is_thorough; /* it goes on past a result that is good enough */
	bool on_grid;
};

/* Leaves both as they were if it fails. */
bool hw_heap_walk(struct hw_heap_walk *walk, struct hw_heap_tables *tables,
		  const struct hw_heap_map *map, const struct hw_walk_job *job);
void hw_heap_walk_free(struct hw_heap_walk *walk);
