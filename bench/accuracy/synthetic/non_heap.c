/* Growth that never passes through malloc, beside a heap that stays level. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/support.h"

#define STACK_USE_BYTES (512 * KIB)
/* Below the size of a huge page, so that no stack is ever backed by one. */
#define STACK_BYTES (1536 * KIB)
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)

static char *checked(void *memory)
{
	if (memory == MAP_FAILED)
		scenario_fail("mapping");
	return memory;
}

/* Takes memory in equal parts, at an even pace. */
static void lose_parts(char *(*take)(size_t bytes))
{
	size_t size = 64 * KIB * draw_count(1, 16), total_bytes = draw_mib(40, 120);
	size_t taken_bytes = 0;

	service_start_typical();
	while (service_tick())
		for (; taken_bytes < run_ramp(total_bytes, 0, 1); taken_bytes += size)
			touched(take(size), size);
}

OWN_FRAME static char *map_segment(size_t bytes)
{
	return checked(mmap(NULL, bytes, READ_WRITE, PRIVATE, -1, 0));
}

static void private_mappings(void)
{
	lose_parts(map_segment);
}

OWN_FRAME static char *map_channel(size_t bytes)
{
	return checked(mmap(NULL, bytes, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

static void shared_mappings(void)
{
	lose_parts(map_channel);
}

OWN_FRAME static char *extend_break(size_t bytes)
{
	return checked(sbrk((intptr_t)bytes));
}

static void moving_break(void)
{
	lose_parts(extend_break);
}

static char *map_past_libc(size_t bytes)
{
	return checked((void *)syscall(SYS_mmap, NULL, bytes, READ_WRITE, PRIVATE, -1, 0));
}

static void raw_calls(void)
{
	lose_parts(map_past_libc);
}

OWN_FRAME static char *extend_log(size_t bytes)
{
	static char *log;
	static size_t log_bytes;

	log = log ? checked(mremap(log, log_bytes, log_bytes + bytes, MREMAP_MAYMOVE))
		  : map_segment(bytes);
	log_bytes += bytes;
	return log + log_bytes - bytes;
}

static void remapped(void)
{
	lose_parts(extend_log);
}

/* Gives back only the header of what it borrowed, beside a site that gives back all. */
OWN_FRAME static char *release_short(size_t bytes)
{
	char *start = checked(mmap(NULL, 64 * KIB + bytes, READ_WRITE, PRIVATE, -1, 0));

	munmap(touched(map_segment(2 * bytes), 2 * bytes), 2 * bytes);
	munmap(start, 64 * KIB);
	return start + 64 * KIB;
}

static void partial_unmaps(void)
{
	touched(map_segment(16 * MIB), 16 * MIB);
	lose_parts(release_short);
}

OWN_FRAME static char *reserve_heap(size_t bytes)
{
	return checked(mmap(NULL, bytes, READ_WRITE, PRIVATE | MAP_NORESERVE, -1, 0));
}

/* One reservation, made resident as the runtime's objects fill it. */
static void runtime_heap(void)
{
	size_t total_bytes = draw_mib(50, 140), used_bytes = 0;
	char *heap = reserve_heap(4 * total_bytes);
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

static void *end_at_once(void *unused)
{
	return unused;
}

OWN_FRAME static void start_job(const pthread_attr_t *attributes)
{
	pthread_t thread;

	if (pthread_create(&thread, attributes, end_at_once, NULL))
		scenario_fail("pthread_create");
}

static void unjoined_threads(void)
{
	size_t threads = draw_count(1500, 4000), started = 0;
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	service_start_typical();
	while (service_tick())
		for (size_t due = run_ramp(threads, 0, 1); started < due; started++)
			start_job(&attributes);
}

OWN_FRAME static char *map_index(size_t bytes)
{
	FILE *file = tmpfile();

	if (!file || ftruncate(fileno(file), (off_t)bytes))
		scenario_fail("temporary file");

	char *data = checked(mmap(NULL, bytes, PROT_READ, MAP_SHARED, fileno(file), 0));
	fclose(file);
	return data;
}

static void mapped_file(void)
{
	size_t total_bytes = draw_mib(40, 100), read_bytes = 0;
	const volatile char *data = map_index(total_bytes);

	service_start_typical();
	while (service_tick())
		for (size_t due = run_ramp(total_bytes, 0, 1); read_bytes < due; read_bytes += KIB)
			(void)data[read_bytes];
}

const struct scenario non_heap_scenarios[] = {
	{ "non-heap-mappings", private_mappings, .verdict = { "non-heap", "map_segment" } },
	{ "non-heap-shared-memory", shared_mappings, .verdict = { "non-heap", "map_channel" } },
	{ "non-heap-break", moving_break, .verdict = { "non-heap", "extend_break" } },
	{ "non-heap-raw-calls", raw_calls, .verdict = { "non-heap", NULL } },
	{ "non-heap-remapped", remapped, .verdict = { "non-heap", "extend_log" } },
	{ "non-heap-partial-unmaps", partial_unmaps, .verdict = { "non-heap", "release_short" } },
	{ "non-heap-runtime", runtime_heap, .verdict = { "non-heap", "reserve_heap" } },
	{ "non-heap-thread-stacks", thread_stacks, .verdict = { "non-heap", "workers_start" } },
	{ "non-heap-unjoined-threads", unjoined_threads, .verdict = { "non-heap", "start_job" } },
	{ "non-heap-mapped-file", mapped_file, .verdict = { "non-heap", "map_index" } },
	{ 0 },
};
