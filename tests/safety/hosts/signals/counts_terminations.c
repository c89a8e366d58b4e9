/* Prints how many times SIGTERM came, a while after the first. */
#include "tests/safety/hosts/host.h"

#include <signal.h>

static volatile sig_atomic_t count;

static void note(int number)
{
	count += number == SIGTERM;
}

int main(void)
{
	signal(SIGTERM, note);
	CHECK(close(creat("ready", 0600)) == 0);
	for (int ticks = 0; ticks < 30; usleep(10000))
		ticks += count > 0;
	printf("%d\n", count);
}
