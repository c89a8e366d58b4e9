/* mapper KIND [SECONDS]: takes memory past malloc at an even pace, while other threads keep busy.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>

#include "tests/product/hosts/host.h"

#define STEPS 96
#define STEP (MIB / 2) /* so each kind comes to 48 MiB */
#define PAGE ((size_t)4096)
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define MAP(bytes, protection, flags, file) mapped(mmap(NULL, bytes, protection, flags, file, 0))
#define SITE APART static

static char table[STEPS * STEP], *region;

static inline char *mapped(void *start)
{
	return keep(start == MAP_FAILED ? NULL : start);
}

static char *filled(char *start, size_t bytes)
{
	return keep(memset(start, 1, bytes));
}

static void require(bool condition)
{
	if (!condition)
		abort();
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

SITE void use_scratch(void)
{
	munmap(filled(MAP(4 * PAGE, READ_WRITE, ANONYMOUS, -1), 1), 4 * PAGE);
}

static void *keep_busy(void *unused)
{
	for (;; usleep(500)) {
		use_scratch();
		free(FILLED(1000));
	}
	return unused;
}

SITE void lose_mapping(size_t step)
{
	(void)step;
	filled(MAP(4 * STEP, READ_WRITE, ANONYMOUS, -1), STEP);
}

/* More than are listed, since the kernel cannot merge neighbours that differ. */
SITE void lose_pages(size_t step)
{
	(void)step;
	for (size_t page = 0; page < STEP / PAGE; page++)
		mprotect(filled(MAP(PAGE, READ_WRITE, ANONYMOUS, -1), 1), PAGE,
			 page % 2 ? PROT_READ : READ_WRITE);
}

SITE void *get_pages(size_t bytes)
{
	return filled(MAP(bytes, READ_WRITE, ANONYMOUS, -1), bytes);
}

SITE void borrow_pages(void)
{
	munmap(get_pages(PAGE), PAGE);
}

SITE void keep_pages(void)
{
	keep(get_pages(PAGE));
}

static void lose_in_tight_loop(size_t step)
{
	(void)step;
	for (size_t turn = 0; turn < 8 * STEP / PAGE; turn++)
		(turn % 8 ? borrow_pages : keep_pages)();
}

SITE void reserve_heap(size_t step)
{
	if (!region)
		region = MAP((size_t)256 << 30, READ_WRITE, ANONYMOUS | MAP_NORESERVE, -1);
	filled(region + ((size_t)100 << 30) + step * STEP, STEP);
}

SITE void move_break(size_t step)
{
	(void)step;
	for (int half = 0; half < 2; half++)
		filled(mapped(sbrk(STEP / 2 + 100)), STEP / 2 + 100);
}

static void map_raw(size_t step)
{
	(void)step;
	filled(mapped((void *)syscall(SYS_mmap, NULL, STEP, READ_WRITE, ANONYMOUS, -1, 0)), STEP);
}

static void fill_table(size_t step)
{
	filled(table + step * STEP, STEP);
}

SITE void read_archive(size_t step)
{
	if (!region) {
		int file = open("an archive.bin", O_RDWR | O_CREAT, 0600);

		require(ftruncate(file, STEPS * STEP) == 0);
		region = MAP(STEPS * STEP, PROT_READ, MAP_SHARED, file);
	}
	require(!memchr(region + step * STEP, 1, STEP));
}

SITE void share_frame(size_t step)
{
	int file = memfd_create("frame", 0);

	(void)step;
	require(ftruncate(file, STEP) == 0);
	filled(MAP(STEP, READ_WRITE, MAP_SHARED, file), STEP);
	close(file);
}

static void *hang(void *unused)
{
	char frame[STEP];

	filled(frame, sizeof frame);
	pause();
	return unused;
}

static int end_at_once(void *unused)
{
	return unused != NULL;
}

static void *detach_and_end(void *unused)
{
	pthread_detach(pthread_self());
	return unused;
}

SITE void start_session(size_t step)
{
	static pthread_t thread; /* the other sites have theirs on the stack */
	pthread_attr_t attributes;

	(void)step;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, MIB);
	require(pthread_create(&thread, &attributes, hang, NULL) == 0);
}

SITE void run_and_forget(void)
{
	thrd_t thread;

	require(thrd_create(&thread, end_at_once, NULL) == thrd_success);
}

SITE void run_and_tidy(void)
{
	pthread_t detached;
	thrd_t joined;

	require(thrd_create(&joined, end_at_once, NULL) == thrd_success);
	require(pthread_create(&detached, NULL, detach_and_end, NULL) == 0);
	thrd_join(joined, NULL);
}

static void forget_threads(size_t step)
{
	(void)step;
	for (int i = 0; i < 25; i++)
		run_and_forget();
	run_and_tidy();
}

SITE void map_first(void)
{
	region = filled(MAP(32 * MIB, READ_WRITE, ANONYMOUS, -1), 32 * MIB);
}

SITE void map_over(void)
{
	filled(mapped(mmap(region + 4 * MIB, 3 * MIB, READ_WRITE, ANONYMOUS | MAP_FIXED, -1, 0)),
	       3 * MIB);
}

SITE void move_and_grow(void)
{
	filled(mapped(mremap(region + 10 * MIB, 2 * MIB, 6 * MIB, MREMAP_MAYMOVE)), 5 * MIB);
}

/* Leaves 32 - 3 - 2 - 8 MiB of the first mapping, and then puts 7 MiB in its hole unseen. */
static void cut_up(size_t step)
{
	if (step > 0)
		return;
	map_first();
	map_over();
	move_and_grow();
	require(munmap(region + 1, MIB) != 0 && munmap(region + 20 * MIB, 8 * MIB) == 0);
	filled(mapped((void *)syscall(SYS_mmap, region + 20 * MIB, 7 * MIB, READ_WRITE,
				      ANONYMOUS | MAP_FIXED, -1, 0)),
	       7 * MIB);
}

SITE void warm_cache(void)
{
	filled(MAP(4 * STEP, READ_WRITE, ANONYMOUS, -1), 4 * STEP);
}

static void lose_beside_cache(size_t step)
{
	if (step < STEPS / 3)
		warm_cache();
	lose_mapping(step);
}

SITE void *xmmap(size_t bytes)
{
	return MAP(bytes, READ_WRITE, ANONYMOUS, -1);
}

SITE void *map_or_die(size_t bytes)
{
	return keep(xmmap(bytes));
}

/* 2.25 MiB in all. */
SITE void map_tile(size_t step)
{
	(void)step;
	filled(map_or_die(6 * PAGE), 6 * PAGE);
}

SITE void take_burst(size_t step)
{
	if (step == STEPS / 4)
		region = filled(MAP(64 * MIB, READ_WRITE, ANONYMOUS, -1), 64 * MIB);
	if (step == STEPS * 5 / 8)
		munmap(region, 64 * MIB);
}

static void write_inherited(size_t step)
{
	filled(region + step * STEP, STEP);
}

static void read_inherited(size_t step)
{
	require(!memchr(region + step * STEP, 0, STEP));
}

static const struct kind {
	const char *name;
	void (*step)(size_t step);
	int workers;
} kinds[] = {
	{ "mappings", lose_mapping, 0 },    { "crowded", lose_pages, 0 },
	{ "loop", lose_in_tight_loop, 0 },  { "vast", reserve_heap, 0 },
	{ "break", move_break, 0 },         { "raw", map_raw, 0 },
	{ "static", fill_table, 0 },        { "file", read_archive, 0 },
	{ "shared", share_frame, 0 },       { "threads", start_session, 0 },
	{ "ended", forget_threads, 0 },     { "cuts", cut_up, 0 },
	{ "writers", write_inherited, 3 },  { "readers", read_inherited, 2 },
	{ "beside", lose_beside_cache, 0 }, { "tiles", map_tile, 0 },
	{ "burst", take_burst, 0 },         { NULL, NULL, 0 },
};

static void play(const struct kind *kind, double seconds)
{
	pthread_t thread;
	double start = now();

	for (int i = 0; i < 2; i++)
		require(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
	for (size_t step = 0; step < STEPS; step++) {
		while (now() < start + seconds * (double)step / STEPS)
			usleep(2000);
		kind->step(step);
	}
}

int main(int argc, char **argv)
{
	const struct kind *kind = kinds;
	double seconds = argc > 2 ? strtod(argv[2], NULL) : 2;

	while (kind->name && (argc < 2 || strcmp(kind->name, argv[1]) != 0))
		kind++;
	require(kind->name);
	if (kind->workers == 0) {
		play(kind, seconds);
		return 0;
	}
	region = FILLED(64 * MIB);
	for (int worker = 0; worker < kind->workers; worker++) {
		if (fork() == 0) {
			usleep(400000);
			play(kind, seconds);
			return 0;
		}
	}
	while (wait(NULL) > 0)
		continue;
	return 0;
}
