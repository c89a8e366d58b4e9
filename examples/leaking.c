/*
 * A service that forgets each failed request's audit entry. It runs for four seconds, or for as
 * many as its argument says.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *volatile latest;

static void *xmalloc(size_t size)
{
	void *block = malloc(size);

	if (!block)
		abort();
	return latest = memset(block, 1, size);
}

static void audit_request(int failed)
{
	char *entry = xmalloc(2000);

	if (failed)
		return; /* NOLINT(clang-analyzer-unix.Malloc): the leak */
	free(entry);
}

static void handle_request(long number)
{
	char *reply = xmalloc(8000);

	audit_request(number % 4 == 0);
	free(reply);
}

int main(int argc, char **argv)
{
	long requests = 20000 * (argc > 1 ? strtol(argv[1], NULL, 10) : 4);

	/* So that `watch` and `attach` can be tried without root, as on Ubuntu. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (long number = 0; number < requests; number++) {
		handle_request(number);
		if (number % 200 == 0)
			usleep(10000);
	}
	return 0;
}
