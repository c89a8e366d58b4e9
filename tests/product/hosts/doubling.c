/* Appends 16 MiB a second to a buffer that doubles by copying, and is killed in the last copy. */
#include <signal.h>

#include "tests/product/hosts/host.h"

#define STEP_BYTES ((size_t)160 << 10)

APART static char *enlarge(char *old, size_t used, size_t capacity)
{
	char *buffer = memcpy(keep(malloc(capacity)), old, used);

	if (capacity > 64 * MIB) {
		usleep(200000);
		raise(SIGKILL);
	}
	free(old);
	return keep(buffer);
}

int main(void)
{
	size_t capacity = MIB;
	char *buffer = FILLED(capacity);

	for (size_t used = 0;; used += STEP_BYTES, usleep(10000)) {
		free(FILLED(200));
		if (used + STEP_BYTES > capacity)
			buffer = enlarge(buffer, used, capacity *= 2);
		memset(buffer + used, 1, STEP_BYTES);
	}
}
