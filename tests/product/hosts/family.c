/* Process trees. Usage: host leaking|fixed|recycled|jobs|daemon */
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

#define REQUESTS 300
#define ROUNDS 3

APART static void *handle(void)
{
	return FILLED(128 << 10);
}

/* Each request takes 10 ms. */
static void serve(int requests, int leaks)
{
	for (int i = 0; i < requests; i++, usleep(10000)) {
		void *block = handle();

		if (!leaks)
			free(block);
	}
	exit(0);
}

static void wait_for_all(void)
{
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "job") == 0) {
		serve(REQUESTS / 2, 1);
	} else if (strcmp(mode, "daemon") == 0) {
		if (fork() == 0 && setsid() > 0 && fork() == 0)
			serve(REQUESTS, 1);
		return 0;
	} else if (strcmp(mode, "recycled") == 0 || strcmp(mode, "jobs") == 0) {
		for (int round = 0; round < ROUNDS; round++, wait_for_all()) {
			if (fork() != 0)
				continue;
			if (strcmp(mode, "recycled") == 0)
				serve(REQUESTS / 2, 1);
			execl("./job", "job", "job", (char *)NULL);
			abort();
		}
	} else {
		for (int worker = 0; worker < 2; worker++)
			if (fork() == 0)
				serve(REQUESTS, worker == 1 && strcmp(mode, "leaking") == 0);
	}
	wait_for_all();
}
