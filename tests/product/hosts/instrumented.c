/* A service that tells heapwhy about itself. It is also compiled as C++. */
#include <heapwhy.h>
#include <pthread.h>

#include "tests/product/hosts/clock.h"
#include "tests/product/hosts/host.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are the point
static APART void handle(const char *tenant, size_t kept_bytes)
{
	const char *outer = heapwhy_label(tenant);

	free(FILLED(1000));
	if (kept_bytes)
		FILLED(kept_bytes);
	heapwhy_label(outer);
	heapwhy_count_operations(1);
}

/* Requests come slowly and then fast. One tenant in two leaks. */
static void leak_by_request(void)
{
	for (long done = 0; seconds() < 3; usleep(2000)) {
		double now = seconds();

		for (; (double)done < (now < 2 ? 5000 * now : 50000 * now - 90000); done++)
			handle(done % 2 ? "acme" : "<b>initech", done % 2 ? 824 : 0);
	}
}

static void leak_until_the_load_stops(void)
{
	for (long done = 0; seconds() < 3; usleep(2000))
		for (; done < 40000 && (double)done < 30000 * seconds(); done++)
			handle(NULL, 412);
}

static APART void leak_by_timer(void)
{
	for (long done = 0, ticks = 0; seconds() < 3; usleep(2000)) {
		double now = seconds();

		for (; (double)done < (now < 2 ? 5000 * now : 50000 * now - 90000); done++)
			handle(NULL, 0);
		for (; (double)ticks < 1000 * now; ticks++)
			FILLED(8000);
	}
}

/* Each request's block is held for 0.2 s, and the rate of requests climbs. */
static APART void rising_load(void)
{
	static void *blocks[90000];

	for (long made = 0, freed = 0; seconds() < 3; usleep(2000)) {
		double now = seconds(), then = now > 0.2 ? now - 0.2 : 0;

		for (; made < 90000 && (double)made < 10000 * now * now; made++) {
			blocks[made] = FILLED(4000);
			heapwhy_count_operations(1);
		}
		for (; freed < made && (double)freed < 10000 * then * then; freed++)
			free(blocks[freed]);
	}
}

static APART void *warm_cache(void)
{
	return FILLED(8 * MIB);
}

static APART void *while_paused(void)
{
	return FILLED(4 * MIB);
}

static void *in_background(void *unused)
{
	heapwhy_label("background");
	FILLED(2 * MIB);
	return unused;
}

static void phases(void)
{
	struct heapwhy_ledger before, after;
	pthread_t thread;

	heapwhy_mark("=deploy()");
	int error = heapwhy_read_ledger(&before);
	heapwhy_mark("warm");
	warm_cache();
	heapwhy_mark("idle");
	heapwhy_pause();
	while_paused();
	heapwhy_resume();
	heapwhy_mark("warm");
	heapwhy_label("main");
	if (pthread_create(&thread, NULL, in_background, NULL) == 0)
		pthread_join(thread, NULL);
	heapwhy_mark("idle");
	error |= heapwhy_snapshot() | heapwhy_read_ledger(&after);

	int64_t rest = after.rss - after.live - after.rounding - after.slab_waste -
		       after.thread_cache - after.dirty - after.muzzy - after.metadata -
		       after.untouched - after.swapped - after.huge_pages - after.stacks -
		       after.other_anonymous - after.files - after.profiler - after.unexplained;
	printf("{\"error\": %d, \"live_growth\": %lld, \"rss_growth\": %lld, \"rest\": %lld}\n",
	       error, (long long)(after.live - before.live), (long long)(after.rss - before.rss),
	       (long long)rest);
}

static void flood(void)
{
	char text[32];

	for (int i = 0; i < 100000; i++) {
		snprintf(text, sizeof text, "tenant %d", i);
		heapwhy_mark(text);
		handle(text, 0);
	}
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	if (strcmp(what, "requests") == 0)
		leak_by_request();
	else if (strcmp(what, "stops") == 0)
		leak_until_the_load_stops();
	else if (strcmp(what, "timer") == 0)
		leak_by_timer();
	else if (strcmp(what, "load") == 0)
		rising_load();
	else if (strcmp(what, "flood") == 0)
		flood();
	else
		phases();
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
