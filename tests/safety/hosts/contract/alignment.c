/* Every aligning function aligns, and bad alignments are refused. */
#include "tests/safety/hosts/host.h"

#include <malloc.h>

static void use(void *block, size_t alignment, size_t size)
{
	CHECK(is_aligned(block, alignment));
	CHECK(malloc_usable_size(block) >= size);
	memset(block, 1, size);
	free(escape(block));
}

int main(void)
{
	const size_t sizes[] = { 1, 24, 4095, 4097, 100000 }, bad_alignments[] = { 0, 4, 24, 4097 };
	size_t page = (size_t)getpagesize();
	void *block;

	for (size_t i = 0; i < COUNT(sizes); i++) {
		size_t size = sizes[i];

		for (size_t alignment = sizeof(void *); alignment <= 4 << 20; alignment *= 2) {
			CHECK(posix_memalign(&block, alignment, size) == 0);
			use(block, alignment, size);
			use(aligned_alloc(alignment, size), alignment, size);
			use(memalign(alignment, size), alignment, size);
		}
		use(valloc(size), page, size);
		use(pvalloc(size), page, (size + page - 1) / page * page);
	}
	for (size_t size = 16; size < 1024; size++)
		use(malloc(size), 16, size);
	for (size_t i = 0; i < COUNT(bad_alignments); i++)
		CHECK(posix_memalign(&block, opaque(bad_alignments[i]), 8) == EINVAL);
	leave_landmark();
}
