/* Requests for no bytes give distinct blocks that can be freed. */
#include "tests/safety/hosts/host.h"

#include <malloc.h>

/* NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI): zero sizes are the subject */
int main(void)
{
	size_t zero = opaque(0);
	void *blocks[] = {
		malloc(zero),
		malloc(zero),
		calloc(zero, 8),
		calloc(8, zero),
		realloc(NULL, zero),
		memalign(64, zero),
		aligned_alloc(64, zero),
		valloc(zero),
		NULL,
	};

	CHECK(posix_memalign(&blocks[COUNT(blocks) - 1], 64, zero) == 0);
	for (size_t i = 0; i < COUNT(blocks); i++) {
		CHECK(escape(blocks[i]));
		for (size_t j = 0; j < i; j++)
			CHECK(escape(blocks[i]) != blocks[j]);
	}
	for (size_t i = 0; i < COUNT(blocks); i++)
		free(blocks[i]);
	free(escape(NULL));
	CHECK(!escape(realloc(escape(malloc(100)), zero)));
	leave_landmark();
}
/* NOLINTEND(clang-analyzer-optin.portability.UnixAPI) */
