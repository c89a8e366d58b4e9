/* Resident memory that the program does not hold, and that no survivor pins. */
#include <stdio.h>
#include <string.h>

#include "../support/support.h"

DEFINE_SITE(parse_input_row)
DEFINE_SITE(store_padded_record)

/* These classes have one-page slabs. Larger extents coalesce, and jemalloc purges them early. */
static struct pool input_rows(size_t max_bytes)
{
	return pool_holding(parse_input_row, sizes_fixed((size_t)512 << draw_count(0, 2)),
			    max_bytes);
}

static void parse_and_discard(size_t bytes)
{
	struct pool rows = input_rows(bytes);

	pool_grow_to(&rows, bytes);
	pool_steer_to(&rows, 0);
	free(rows.ring);
}

/* Decay advances only on calls to jemalloc, and an idle process makes none. */
static void idle_after_start_up(void)
{
	service_start_typical();
	parse_and_discard(draw_mib(60, 120));
	run_idle_to_end();
}

static void idle_after_load(void)
{
	size_t load_bytes = draw_mib(80, 160);
	struct pool rows = input_rows(load_bytes);
	double load_ends_at = draw_real(0.2, 0.35);

	service_start_typical();
	while (run_progress() < load_ends_at && service_tick())
		pool_grow_to(&rows, run_ramp(load_bytes, 0, load_ends_at));
	pool_steer_to(&rows, 0);
	run_idle_to_end();
}

static void decay_off(void)
{
	service_start_typical();
	parse_and_discard(draw_mib(60, 120));
	service_run_to_end();
}

static void start_gradually(size_t threads, void (*work)(void *shared))
{
	double all_started_at = draw_real(0.15, 0.4);
	size_t started = 0;

	while (service_tick())
		for (size_t due = run_ramp(threads, 0, all_started_at); started < due; started++)
			workers_start(1, work, NULL);
}

static OWN_FRAME void fill_thread_cache(void *unused)
{
	void *blocks[16];
	const size_t count = sizeof blocks / sizeof *blocks;

	(void)unused;
	for (size_t size = 2 * KIB; size <= 14 * KIB; size += 2 * KIB) {
		for (size_t i = 0; i < count; i++)
			blocks[i] = touched(malloc(size), size);
		for (size_t i = 0; i < count; i++)
			free(blocks[i]);
	}
	workers_park();
}

static void thread_caches(void)
{
	service_start_typical();
	start_gradually(draw_count(150, 280), fill_thread_cache);
}

static void burst_once(void *unused)
{
	(void)unused;
	parse_and_discard(draw_mib(1.5, 3));
	workers_park();
}

/* Each thread has an arena to itself, so none reuses the pages that another freed. */
static void many_arenas(void)
{
	service_start_typical();
	start_gradually(draw_count(40, 60), burst_once);
}

static void hold_records(size_t size, size_t total_bytes)
{
	struct pool records = pool_losing(store_padded_record, sizes_fixed(size));

	service_start(draw_mib(1, 4), MIB / 4);
	pool_grow_to(&records, total_bytes);
	service_run_to_end();
}

/* A header on a power of two: the worst case, a quarter more. */
static void rounding_past_power_of_two(void)
{
	size_t payload = KIB << draw_count(0, 2), header = draw_count(1, 16);

	hold_records(payload + header, draw_mib(100, 150));
}

static void rounding_tiny_blocks(void)
{
	size_t size = draw_count(17, 19);

	hold_records(size, draw_mib(25, 35));
}

/* Every large block starts at a random offset into an extra page. */
static void rounding_pad_pages(void)
{
	hold_records(16 * KIB, draw_mib(100, 150));
}

static size_t resident_huge_page_bytes(void)
{
	static const char key[] = "AnonHugePages:";
	FILE *rollup = fopen("/proc/self/smaps_rollup", "r");
	size_t bytes = 0;
	char line[128];

	if (!rollup)
		return 0;
	while (fgets(line, sizeof line, rollup))
		if (strncmp(line, key, strlen(key)) == 0)
			bytes = strtoul(line + strlen(key), NULL, 10) * KIB;
	fclose(rollup);
	return bytes;
}

static OWN_FRAME void hold_one_block(void *unused)
{
	void *block = touched(malloc(KIB), KIB);

	(void)unused;
	workers_park();
	free(block);
}

/* An arena's first block makes a whole huge page resident. */
static void huge_pages(void)
{
	size_t threads = draw_count(35, 60);

	service_start(draw_mib(2, 8), MIB / 4);
	start_gradually(threads, hold_one_block);
	if (resident_huge_page_bytes() < threads * MIB)
		exit(EXIT_SKIPPED);
}

/* Those for jemalloc only leave no waste on glibc. */
const struct scenario allocator_scenarios[] = {
	{ "allocator-idle-after-start-up", idle_after_start_up, .verdict = { "allocator", NULL },
	  .only_on = "jemalloc" },
	{ "allocator-idle-after-load", idle_after_load, .verdict = { "allocator", NULL } },
	{ "allocator-decay-off", decay_off, .verdict = { "allocator", NULL },
	  .malloc_conf = "dirty_decay_ms:-1", .only_on = "jemalloc" },
	{ "allocator-thread-caches", thread_caches, .verdict = { "allocator", NULL },
	  .only_on = "jemalloc" },
	{ "allocator-many-arenas", many_arenas, .verdict = { "allocator", NULL },
	  .malloc_conf = "narenas:64", .only_on = "jemalloc" },
	{ "allocator-rounding", rounding_past_power_of_two,
	  .verdict = { "allocator", "store_padded_record" }, .only_on = "jemalloc" },
	{ "allocator-rounding-tiny", rounding_tiny_blocks,
	  .verdict = { "allocator", "store_padded_record" } },
	{ "allocator-pad-pages", rounding_pad_pages,
	  .verdict = { "allocator", "store_padded_record" }, .only_on = "jemalloc" },
	{ "allocator-huge-pages", huge_pages, .verdict = { "allocator", NULL },
	  .malloc_conf = "thp:always,narenas:64", .only_on = "jemalloc" },
	{ 0 },
};
