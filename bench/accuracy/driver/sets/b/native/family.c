/* Forked workers with seeded random streams. */
#include <sys/wait.h>
#include <unistd.h>

#include "set.h"

void family_run(size_t workers, void (*work)(size_t number))
{
	int status;

	/* This ends set-up, so that all of them follow one clock. */
	run_progress();
	for (size_t number = 0; number < workers; number++) {
		uint64_t seed = draw_bits();
		pid_t child = fork();

		if (child < 0)
			scenario_fail("fork");
		if (child)
			continue;
		draw_seed(seed, "worker");
		work(number);
		exit(0);
	}
	while (wait(&status) > 0)
		if (status)
			scenario_fail("worker");
}
