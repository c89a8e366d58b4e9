/* Sizes that overflow, or that no address space holds, fail with ENOMEM. */
#include "tests/safety/hosts/host.h"

#include <malloc.h>

#define CHECK_REFUSED(call) (errno = 0, CHECK(!escape(call) && errno == ENOMEM))

int main(void)
{
	const size_t sizes[] = { SIZE_MAX, SIZE_MAX - 4096, SIZE_MAX / 2 + 1, (size_t)1 << 60 };

	for (size_t i = 0; i < COUNT(sizes); i++) {
		size_t size = opaque(sizes[i]);
		void *block = NULL;

		CHECK_REFUSED(malloc(size));
		CHECK_REFUSED(calloc(1, size));
		CHECK_REFUSED(calloc(size, 16));
		CHECK_REFUSED(reallocarray(NULL, size, 16));
		CHECK_REFUSED(memalign(64, size));
		CHECK_REFUSED(aligned_alloc(64, size));
		CHECK_REFUSED(valloc(size));
		CHECK_REFUSED(pvalloc(size));
		CHECK(posix_memalign(&block, 64, size) == ENOMEM && !block);
	}
	leave_landmark();
}
