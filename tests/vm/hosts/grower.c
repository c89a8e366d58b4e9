/*
 * grower STEP=NUMBER...: takes each step in turn. Sizes are in MiB, and rates in MiB a second.
 *
 * hold, cache, lock, names: so much heap, page cache, locked file, or directory cache
 * fragment: so much heap, of which one block in sixteen survives
 * leak, lazy, map: for ever, at that rate: heap, pages given up with MADV_FREE, or a mapped file
 * for: ends after so many seconds of that
 *
 * The file "progress" has two ages, in seconds: when it began to grow, and the latest.
 */
#include "tests/safety/hosts/host.h"

#include <sys/mman.h>
#include <sys/stat.h>

#define MIB ((size_t)1 << 20)
#define PIECE_BYTES ((size_t)64 << 10)
#define SMALL_BYTES 200
/* About what the kernel keeps for a long name that does not exist. */
#define NAME_BYTES 448

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static NOINLINE void leak_a_piece(void)
{
	for (size_t bytes = 0; bytes < PIECE_BYTES; bytes += 4000)
		escape(memset(escape(malloc(4000)), 1, 4000));
}

static NOINLINE void keep_a_survivor(void)
{
	escape(memset(escape(malloc(SMALL_BYTES)), 1, SMALL_BYTES));
}

static char *map_new_file(size_t bytes)
{
	char name[] = "mapped-XXXXXX";
	int file = mkstemp(name);

	CHECK(unlink(name) == 0 && ftruncate(file, (off_t)bytes) == 0);

	char *start = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);
	CHECK(start != MAP_FAILED);
	return start;
}

static void touch(const volatile char *start, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += 4096)
		(void)start[at];
}

static NOINLINE void prepare(const char *step, size_t bytes)
{
	void **temporaries = NULL, **next;
	char name[201];

	if (strcmp(step, "hold") == 0)
		escape(memset(escape(malloc(bytes)), 1, bytes));
	if (strcmp(step, "lock") == 0)
		CHECK(mlock(map_new_file(bytes), bytes) == 0);
	if (strcmp(step, "cache") == 0) {
		char *start = map_new_file(bytes);

		touch(start, bytes);
		munmap(start, bytes);
	}
	for (size_t i = 0; strcmp(step, "fragment") == 0 && i < bytes / SMALL_BYTES; i++) {
		if (i % 16 == 0)
			keep_a_survivor();
		next = temporaries;
		*(temporaries = memset(malloc(SMALL_BYTES), 1, SMALL_BYTES)) = next;
	}
	for (; temporaries; temporaries = next) {
		next = *temporaries;
		free(temporaries);
	}
	for (size_t i = 0; strcmp(step, "names") == 0 && i < bytes / NAME_BYTES; i++) {
		snprintf(name, sizeof name, "%0200zu", i);
		CHECK(access(name, F_OK) != 0);
	}
}

int main(int argc, char **argv)
{
	static const char *const paces[] = { "leak", "lazy", "map", "for" };
	double born = seconds_now(), numbers[COUNT(paces)] = { 0, 0, 0, 1e9 };
	size_t done[COUNT(paces)] = { 0 };

	for (int i = 1; i < argc; i++) {
		const char *step = strsep(&argv[i], "=");
		double number = strtod(argv[i], NULL);

		prepare(step, (size_t)(number * MIB));
		for (size_t pace = 0; pace < COUNT(paces); pace++)
			numbers[pace] = strcmp(step, paces[pace]) == 0 ? number : numbers[pace];
	}

	char *pool = mmap(NULL, 2048 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0),
	     *file = map_new_file(2048 * MIB), text[32];
	int progress = open("progress", O_WRONLY | O_CREAT, 0600);
	madvise(pool, 2048 * MIB, MADV_NOHUGEPAGE);

	double start = seconds_now(), now;
	while ((now = seconds_now()) - start < numbers[3]) {
		double mib_per_rate = (now - start) * MIB;

		for (; (double)done[0] < numbers[0] * mib_per_rate; done[0] += PIECE_BYTES)
			leak_a_piece();
		for (; (double)done[1] < numbers[1] * mib_per_rate; done[1] += PIECE_BYTES)
			CHECK(madvise(memset(pool + done[1], 1, PIECE_BYTES), PIECE_BYTES,
				      MADV_FREE) == 0);
		for (; (double)done[2] < numbers[2] * mib_per_rate; done[2] += PIECE_BYTES)
			touch(file + done[2], PIECE_BYTES);
		CHECK(pwrite(progress, text,
			     (size_t)sprintf(text, "%9.3f %9.3f\n", start - born, now - born),
			     0) > 0);
		usleep(20000);
	}
}
