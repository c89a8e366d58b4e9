/* A realloc that fails sets errno and leaves the block as it was. */
#include "tests/safety/hosts/host.h"

static void *volatile block;

static NOINLINE void allocate_survivor(void)
{
	block = malloc(LANDMARK_BYTES);
	CHECK(block);
}

int main(void)
{
	const size_t sizes[] = { (size_t)1 << 60, SIZE_MAX };

	allocate_survivor();
	memset(block, 7, 4096);
	for (size_t i = 0; i < COUNT(sizes); i++) {
		errno = 0;
		CHECK(!escape(realloc(block, opaque(sizes[i]))) && errno == ENOMEM);
		errno = 0;
		CHECK(!escape(reallocarray(block, opaque(sizes[i]), 16)) && errno == ENOMEM);
	}
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): every realloc above has failed */
	CHECK(is_filled(block, 7, 4096));
	leave_landmark();
}
