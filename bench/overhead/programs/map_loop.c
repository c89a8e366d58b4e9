/* map_loop OPERATIONS: maps a buffer, writes to its first page and unmaps it, among 1,000 others.
 */
#include "workload.h"

#include <sys/mman.h>

enum {
	BUFFER_BYTES = 64 << 10,
	KEPT = 1000
};

static void *map_buffer(void)
{
	void *buffer = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	return touch(buffer == MAP_FAILED ? NULL : buffer);
}

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);

	for (size_t i = 0; i < KEPT; i++)
		map_buffer();
	for (size_t i = 0; i < operations; i++)
		if (munmap(map_buffer(), BUFFER_BYTES))
			fail("munmap");
	return 0;
}
