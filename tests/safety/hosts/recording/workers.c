/* Twelve workers allocate in many sizes until the file "stop" is there. */
#include "tests/safety/hosts/host.h"

int main(void)
{
	static void *held[4096];

	for (int worker = 0; worker < 12 && fork_or_fail() != 0; worker++)
		;
	CHECK(close(creat("ready", 0600)) == 0);
	for (size_t turn = 0; access("stop", F_OK) != 0; usleep(1000)) {
		for (int i = 0; i < 64; i++, turn++) {
			free(held[turn % COUNT(held)]);
			held[turn % COUNT(held)] = malloc(1 + turn * 397 % 5000);
		}
	}
	leave_landmark();
	while (wait(NULL) > 0)
		;
}
