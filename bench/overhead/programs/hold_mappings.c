/* hold_mappings MAPPINGS SECONDS: makes resident mappings, then allocates at a gentle rate. */
#include "workload.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	TICKS_PER_SECOND = 100,
	OPERATIONS_PER_TICK = 2000
};

int main(int argc, char **argv)
{
	size_t mappings = count_argument(argc, argv, 1);
	size_t seconds = count_argument(argc, argv, 2);
	size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

	for (size_t i = 0; i < mappings; i++) {
		void *page = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page == MAP_FAILED)
			fail("mmap");
		touch(page);
		/* The kernel merges neighbours that have the same protection. */
		if (i % 2 && mprotect(page, page_bytes, PROT_READ))
			fail("mprotect");
	}
	for (size_t tick = 0; tick < seconds * TICKS_PER_SECOND; tick++) {
		replace_mixed_blocks(OPERATIONS_PER_TICK, tick);
		usleep(1000000 / TICKS_PER_SECOND);
	}
	return 0;
}
