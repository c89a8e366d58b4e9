/* crew WORKERS LEAK_KIB HELPER_MIB: workers that hold 20 MiB and leak at each request, and a brief
 * helper. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUESTS 300

static void *volatile block;

static void take(size_t bytes)
{
	block = memset(malloc(bytes), 1, bytes);
}

static void work(size_t leak_bytes)
{
	take(20 << 20);
	for (int i = 0; i < REQUESTS; i++, usleep(10000)) {
		take(1000);
		free(block);
		if (leak_bytes)
			take(leak_bytes);
	}
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;

	size_t helper_bytes = strtoul(argv[3], NULL, 10) << 20;
	for (unsigned long left = strtoul(argv[1], NULL, 10); left > 0; left--)
		if (fork() == 0) {
			work(strtoul(argv[2], NULL, 10) << 10);
			return 0;
		}
	sleep(1);
	if (helper_bytes && fork() == 0) {
		take(helper_bytes);
		usleep(700000);
		return 0;
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
