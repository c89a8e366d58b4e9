/* Leaks through a jemalloc that is linked in with its names hidden, as Rust's crates have it. */
#include <jemalloc/jemalloc.h>

#include "tests/product/hosts/host.h"

int main(void)
{
	for (int tick = 0; tick < 300; tick++, usleep(10000))
		for (int i = 0; i < 100; i++) {
			keep(memset(keep(mallocx(2000, 0)), 1, 2000));
			free(FILLED(500));
		}
	return 0;
}
