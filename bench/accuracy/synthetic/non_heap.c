/* Growth that never passes through malloc, beside a heap that stays level. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../support/support.h"

#define STACK_USE_BYTES (512 * KIB)

static char *map_or_fail(size_t bytes, int protection, int flags, int fd)
{
	void *memory = mmap(NULL, bytes, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		scenario_fail("mmap");
	return memory;
}

static char *map_anonymous(size_t bytes, int sharing)
{
	return map_or_fail(bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1);
}

static void lose_mappings(int sharing)
{
	size_t size = 64 * KIB * draw_count(1, 16), total_bytes = draw_mib(40, 120);
	size_t mapped_bytes = 0;

	service_start_typical();
	while (service_tick())
		for (; mapped_bytes < run_ramp(total_bytes, 0, 1); mapped_bytes += size)
			touched(map_anonymous(size, sharing), size);
}

static void private_mappings(void)
{
	lose_mappings(MAP_PRIVATE);
}

static void shared_mappings(void)
{
	lose_mappings(MAP_SHARED);
}

/* One reservation, made resident as the runtime's objects fill it. */
static void runtime_heap(void)
{
	size_t total_bytes = draw_mib(50, 140), used_bytes = 0;
	char *heap = map_anonymous(4 * total_bytes, MAP_PRIVATE | MAP_NORESERVE);
	double full_at = draw_real(0.4, 1);

	service_start_typical();
	while (service_tick()) {
		size_t due_bytes = run_ramp(total_bytes, 0, full_at);

		touched(heap + used_bytes, due_bytes - used_bytes);
		used_bytes = due_bytes;
	}
}

static void use_stack_and_hang(void *unused)
{
	char frame[STACK_USE_BYTES];

	(void)unused;
	touched(frame, sizeof frame);
	workers_park();
}

static void thread_stacks(void)
{
	size_t threads = draw_count(100, 220), started = 0;

	service_start_typical();
	while (service_tick())
		for (size_t due = run_ramp(threads, 0, 1); started < due; started++)
			workers_start(1, use_stack_and_hang, NULL);
}

static void mapped_file(void)
{
	size_t total_bytes = draw_mib(40, 100), read_bytes = 0;
	FILE *file = tmpfile();

	if (!file || ftruncate(fileno(file), (off_t)total_bytes))
		scenario_fail("temporary file");

	const volatile char *data = map_or_fail(total_bytes, PROT_READ, MAP_SHARED, fileno(file));

	fclose(file);
	service_start_typical();
	while (service_tick())
		for (size_t due = run_ramp(total_bytes, 0, 1); read_bytes < due; read_bytes += KIB)
			(void)data[read_bytes];
}

const struct scenario non_heap_scenarios[] = {
	{ "non-heap-mappings", private_mappings, .verdict = { "non-heap", NULL } },
	{ "non-heap-shared-memory", shared_mappings, .verdict = { "non-heap", NULL } },
	{ "non-heap-runtime", runtime_heap, .verdict = { "non-heap", NULL } },
	{ "non-heap-thread-stacks", thread_stacks, .verdict = { "non-heap", NULL } },
	{ "non-heap-mapped-file", mapped_file, .verdict = { "non-heap", NULL } },
	{ 0 },
};
