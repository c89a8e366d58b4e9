/*
 * crew WORKERS KEPT_KIB HELPER_MIB [FULL]: workers that hold 20 MiB and keep more at each request,
 * until request FULL, and a brief helper. With no workers, it does the work itself.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUESTS 300

static void *volatile block;
static int helping[2]; /* a pipe that is open until the helper has gone */

static void take(size_t bytes)
{
	block = memset(malloc(bytes), 1, bytes);
}

static void work(size_t kept_bytes, long full)
{
	char byte;

	close(helping[1]);
	take(20 << 20);
	for (int i = 0; i < REQUESTS; i++, usleep(10000)) {
		take(1000);
		free(block);
		if (kept_bytes && i < full)
			take(kept_bytes);
		/* However slow the helper is, it is gone long before the end. */
		if (i == REQUESTS / 2 && read(helping[0], &byte, 1) != 0)
			exit(1);
	}
}

int main(int argc, char **argv)
{
	if (argc < 4 || pipe(helping) != 0)
		return 2;

	size_t helper_bytes = strtoul(argv[3], NULL, 10) << 20;
	unsigned long workers = strtoul(argv[1], NULL, 10);
	for (unsigned long left = workers ?: 1; left > 0; left--)
		if (!workers || fork() == 0) {
			work(strtoul(argv[2], NULL, 10) << 10,
			     argv[4] ? strtol(argv[4], NULL, 10) : REQUESTS);
			return 0;
		}
	sleep(1);
	if (helper_bytes && fork() == 0) {
		take(helper_bytes);
		usleep(700000);
		return 0;
	}
	close(helping[1]);
	while (wait(NULL) > 0)
		;
	return 0;
}
