/* forking_server CHILDREN MILLISECONDS: forks for each request, and each child lives that long. */
#include "tests/safety/hosts/host.h"

LANDMARK(handle_request)

int main(int argc, char **argv)
{
	CHECK(argc == 3);

	unsigned long life_us = 1000 * strtoul(argv[2], NULL, 10);
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		if (fork_or_fail() == 0) {
			handle_request();
			usleep((useconds_t)life_us);
			exit(0);
		}
		usleep((useconds_t)(2000 + life_us / 20));
	}
	while (wait(NULL) > 0)
		;
}
