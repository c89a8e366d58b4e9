/* All the bytes that malloc_usable_size promises belong to the block. */
#include "tests/safety/hosts/host.h"

#include <malloc.h>

int main(void)
{
	static void *blocks[2000];

	CHECK(malloc_usable_size(NULL) == 0);
	for (size_t i = 0; i < COUNT(blocks); i++) {
		size_t size = 1 + i * i % 20000;

		blocks[i] = malloc(size);
		CHECK(blocks[i] && malloc_usable_size(blocks[i]) >= size);
		memset(blocks[i], (unsigned char)i, malloc_usable_size(blocks[i]));
	}
	for (size_t i = 0; i < COUNT(blocks); i++) {
		size_t usable = malloc_usable_size(blocks[i]);

		blocks[i] = realloc(blocks[i], usable * 2);
		CHECK(blocks[i] && is_filled(blocks[i], (unsigned char)i, usable));
		free(blocks[i]);
	}
	leave_landmark();
}
