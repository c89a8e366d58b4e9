/* The block sizes that one site asks for. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct sizes {
	size_t low, high;
	bool snug;
};

struct sizes sizes_fixed(size_t size);

/* Any size in a band that is drawn from within the bounds, which must be an octave apart. */
struct sizes sizes_ragged(size_t low, size_t high);

/* The same, moved up to jemalloc's size classes, so that rounding is not a second cause. */
struct sizes sizes_snug(size_t low, size_t high);

/* One size class with 64 or more regions to a slab, which few survivors are enough to pin. */
struct sizes sizes_pinnable(void);

size_t sizes_draw(struct sizes sizes);
