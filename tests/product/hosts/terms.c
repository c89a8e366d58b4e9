/* terms TERM: makes a known amount of one term of the ledger, and prints the kernel's RSS. */
#include <fcntl.h>
#include <jemalloc/jemalloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include "tests/product/hosts/host.h"

#define AMOUNT (48 * MIB)
#define THREADS 96

static pthread_barrier_t ready;
static void *blocks[AMOUNT / 256];

static void fill(size_t size, size_t count)
{
	for (size_t i = 0; i < count; i++)
		blocks[i] = FILLED(size);
}

static size_t jemalloc_figure(const char *name)
{
	size_t figure = 0;

	mallctl("epoch", NULL, NULL, &(uint64_t){ 1 }, sizeof(uint64_t));
	mallctl(name, &figure, &(size_t){ sizeof figure }, NULL, 0);
	return figure;
}

static void tell_metadata(void)
{
	FILE *truth = keep(fopen("truth.txt", "w"));

	fprintf(truth, "%zu\n", jemalloc_figure("stats.metadata"));
	fclose(truth);
}

/* Sizes just above a power of two. Writes what was asked, and what jemalloc says that it gave. */
static APART void fill_large(void)
{
	FILE *truth = keep(fopen("truth.json", "w"));
	size_t page = jemalloc_figure("arenas.page"), asked = 0, rounding = 0, count = 0;

	fputs("{ \"classes\": {", truth);
	for (size_t base = 16 * page; base < AMOUNT / 2; base *= 4) {
		size_t given = 0;

		/* The last has one block, which is less than rounding to classes would add below
		 * it. */
		for (size_t i = 0; i < AMOUNT / base - 2; i++) {
			/* In one class, they vary. */
			size_t size = base + 100 + (base == 64 * page ? i * 307 : 0),
			       usable = sallocx(blocks[count++] = FILLED(size), 0);

			asked += size;
			given += usable;
			rounding += usable + page - size;
		}
		fprintf(truth, "%s\"%zu\": %zu", base > 16 * page ? "," : "", base / 4 * 5, given);
	}
	fprintf(truth, "}, \"asked\": %zu, \"rounding\": %zu }", asked, rounding);
	fclose(truth);
}

static APART void *lose_small(void)
{
	return FILLED(1000);
}

/* Held and lost blocks alternate, and each lost one is all that points to a small one. */
static void lose_between_held(void)
{
	size_t size = 65 * jemalloc_figure("arenas.page");

	for (size_t i = 0; i < 64; i++) {
		blocks[i] = FILLED(size);
		*(void *volatile *)FILLED(size) = lose_small();
	}
}

static void *map(size_t bytes, int flags, int file)
{
	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, 0);

	return keep(start == MAP_FAILED ? NULL : start);
}

static void *wait_forever(void)
{
	pthread_barrier_wait(&ready);
	for (;;)
		pause();
}

static void *use_stack(void *unused)
{
	char buffer[AMOUNT / THREADS];

	(void)unused;
	keep(memset(buffer, 1, sizeof buffer));
	return wait_forever();
}

/* Sixteen blocks of the largest class that a thread caches. */
static void *use_cache(void *unused)
{
	void *mine[16];

	(void)unused;
	for (int i = 0; i < 16; i++)
		mine[i] = FILLED(32768);
	for (int i = 0; i < 16; i++)
		free(mine[i]);
	return wait_forever();
}

static void start_threads(void *(*work)(void *))
{
	pthread_t thread;

	pthread_barrier_init(&ready, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&thread, NULL, work, NULL) != 0)
			abort();
	pthread_barrier_wait(&ready);
}

static void make_heap_term(const char *term)
{
	if (strcmp(term, "live") == 0) {
		fill(256, AMOUNT / 256);
	} else if (strcmp(term, "metadata") == 0) {
		fill(256, AMOUNT / 256);
		tell_metadata();
	} else if (strcmp(term, "rounding") == 0) {
		fill(4096 + 512, AMOUNT / 512 / 4); /* in 5120 */
	} else if (strcmp(term, "pads") == 0) {
		fill(16384, AMOUNT / 4096 / 4);
	} else if (strcmp(term, "large") == 0) {
		fill_large();
	} else if (strcmp(term, "lost") == 0) {
		lose_between_held();
	} else if (strcmp(term, "slab_waste") == 0) {
		fill(256, AMOUNT / 256); /* 16 to a slab */
		for (size_t i = 0; i < AMOUNT / 256; i++)
			free(i % 8 ? blocks[i] : NULL);
	} else if (strcmp(term, "dirty") == 0) {
		fill(MIB, AMOUNT / MIB);
		for (size_t i = 0; i < AMOUNT / MIB; i++)
			free(blocks[i]);
		for (int i = 0; i < 3; i++) {
			usleep(20000);
			mallctl("arena.0.decay", NULL, NULL, NULL, 0);
		}
	} else if (strcmp(term, "untouched") == 0) {
		blocks[0] = keep(calloc(AMOUNT, 1));
	} else if (strcmp(term, "huge_pages") == 0) {
		for (size_t i = 0; i < AMOUNT / MIB; i++)
			blocks[i] = keep(memset(keep(aligned_alloc(2 * MIB, MIB)), 1, MIB));
	} else if (strcmp(term, "thread_cache") == 0) {
		start_threads(use_cache);
	}
}

static void make_outside_term(const char *term)
{
	if (strcmp(term, "stacks") == 0) {
		start_threads(use_stack);
	} else if (strcmp(term, "other_anonymous") == 0 || strcmp(term, "vast") == 0) {
		/* Between two of jemalloc's mappings and with their flags, so that the kernel
		 * merges them. */
		blocks[0] = keep(calloc(AMOUNT, 1));
		char *start = map(*term == 'v' ? 4096 * MIB : 2 * AMOUNT,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
		blocks[1] = keep(calloc(2 * AMOUNT, 1));
		memset(start, 1, AMOUNT);
		/* Pages that are only read are the kernel's zero page, which is not resident. */
		keep(memchr(start + AMOUNT, 1, AMOUNT) ? NULL : start);
	} else if (strcmp(term, "crowded") == 0) {
		char *start = map(2 * AMOUNT, MAP_PRIVATE | MAP_ANONYMOUS, -1);

		for (size_t at = 0; at < 2 * AMOUNT; at += 8192)
			mprotect(memset(start + at, 1, 4096), 4096, PROT_READ);
	} else if (strcmp(term, "files") == 0) {
		int file = open("mapped", O_RDWR | O_CREAT, 0600);

		/* Locked, where that is allowed, or the kernel might reclaim the pages. */
		if (ftruncate(file, AMOUNT) == 0)
			mlock(memset(map(AMOUNT, MAP_SHARED, file), 1, AMOUNT), AMOUNT);
	}
}

int main(int argc, char **argv)
{
	char line[128];

	if (argc != 2)
		return 2;
	make_heap_term(argv[1]);
	make_outside_term(argv[1]);
	usleep(700000);

	FILE *status = keep(fopen("/proc/self/status", "r"));
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "VmRSS:", 6) == 0)
			printf("%ld\n", 1024 * strtol(line + 6, NULL, 10));
	return fclose(status);
}
