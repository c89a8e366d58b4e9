#include "sizes.h"

#include <math.h>

#include "draw.h"

/* jemalloc has four classes to each doubling, and at least 16 bytes between them. */
static size_t size_class_of(size_t size)
{
	size_t spacing = 16;

	while (spacing * 8 < size)
		spacing *= 2;
	return (size + spacing - 1) / spacing * spacing;
}

struct sizes sizes_fixed(size_t size)
{
	return (struct sizes){ size, size, false };
}

struct sizes sizes_ragged(size_t low, size_t high)
{
	size_t start = (size_t)exp2(draw_real(log2((double)low), log2((double)high) - 1));

	return (struct sizes){ start, draw_count(start, 2 * start), false };
}

struct sizes sizes_snug(size_t low, size_t high)
{
	struct sizes sizes = sizes_ragged(low, high);

	sizes.snug = true;
	return sizes;
}

struct sizes sizes_pinnable(void)
{
	static const size_t classes[] = { 160, 192, 224, 320, 448 };

	return sizes_fixed(classes[draw_count(0, sizeof classes / sizeof *classes - 1)]);
}

size_t sizes_draw(struct sizes sizes)
{
	size_t size = draw_count(sizes.low, sizes.high);

	return sizes.snug ? size_class_of(size) : size;
}
