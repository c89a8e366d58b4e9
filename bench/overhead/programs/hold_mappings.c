/* hold_mappings MAPPINGS SECONDS PAUSE_US: makes resident mappings, then allocates, with pauses. */
#include "workload.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	OPERATIONS_PER_TICK = 2000
};

int main(int argc, char **argv)
{
	size_t mappings = count_argument(argc, argv, 1);
	size_t seconds = count_argument(argc, argv, 2);
	size_t pause_us = count_argument(argc, argv, 3);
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

	struct timespec start, now;
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (size_t tick = 0;
	     clock_gettime(CLOCK_MONOTONIC, &now) == 0 &&
	     (size_t)(now.tv_sec - start.tv_sec - (now.tv_nsec < start.tv_nsec)) < seconds;
	     tick++) {
		replace_mixed_blocks(OPERATIONS_PER_TICK, tick);
		if (pause_us)
			usleep((useconds_t)pause_us);
	}
	return 0;
}
