/* Forked workers leak on every request, and the master replaces each after its quota. */
#include <sys/wait.h>
#include <unistd.h>

#include "set.h"

#define WORKERS 3

static struct entry {
	struct entry *older;
} * audit_trail;

static OWN_FRAME void audit_request(void)
{
	size_t size = draw_count(1000, 5000);
	struct entry *entry = touched(malloc(size), size);

	entry->older = audit_trail;
	audit_trail = entry;
}

static void fork_worker(double requests_per_run, size_t quota)
{
	uint64_t seed = draw_bits();
	struct traffic traffic = { .progress = run_progress() };
	pid_t child = fork();

	if (child < 0)
		scenario_fail("fork");
	if (child)
		return;
	draw_seed(seed, "worker");
	for (size_t served = 0; served < quota && shop_tick();)
		for (size_t due = traffic_due(&traffic, requests_per_run); due; due--, served++)
			audit_request();
	exit(0);
}

void play_recycled_workers(void)
{
	size_t quota = draw_count(6000, 9000);
	double requests_per_run = (double)quota * draw_real(2.3, 3.2);
	int status;

	shop_open(draw_real(13, 19), 6);
	for (size_t i = 0; i < WORKERS; i++)
		fork_worker(requests_per_run, quota + draw_count(0, quota / 3));
	while (wait(&status) > 0) {
		if (status)
			scenario_fail("worker");
		if (run_progress() < 0.97)
			fork_worker(requests_per_run, quota + draw_count(0, quota / 3));
	}
}
