/* A service that forgets each failed request's audit entry. It runs for four seconds. */
#include <stdlib.h>
#include <string.h>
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

static void handle_request(int number)
{
	char *reply = xmalloc(8000);

	audit_request(number % 4 == 0);
	free(reply);
}

int main(void)
{
	for (int number = 0; number < 80000; number++) {
		handle_request(number);
		if (number % 200 == 0)
			usleep(10000);
	}
	return 0;
}
