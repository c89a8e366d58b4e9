/* Under an address-space limit allocation fails cleanly, and works after a free. */
#include "tests/safety/hosts/host.h"

#include <pthread.h>
#include <sys/resource.h>

enum {
	BLOCK_BYTES = 1 << 20,
	ROOM_BYTES = 64 << 20,
	LATECOMERS = 3
};

static rlim_t mapped_bytes(void)
{
	char pages[64] = "";
	int statm = open("/proc/self/statm", O_RDONLY);

	CHECK(read(statm, pages, sizeof pages - 1) > 0 && close(statm) == 0);
	return strtoul(pages, NULL, 10) * (rlim_t)getpagesize();
}

static pthread_barrier_t exhausted, tried;

/* jemalloc needs memory to set a thread up, and on its own crashes if there is none. */
static void *allocate_for_the_first_time(void *unused)
{
	pthread_barrier_wait(&exhausted);
	CHECK(!escape(malloc(ROOM_BYTES)) && errno == ENOMEM);
	free(escape(malloc(100)));
	/* A thread that had ended would leave its arena to the next. */
	pthread_barrier_wait(&tried);
	return unused;
}

int main(void)
{
	pthread_t latecomers[LATECOMERS];
	static void *blocks[4096];
	struct rlimit limit;
	size_t count = 0;

	churn(100);
	CHECK(pthread_barrier_init(&exhausted, NULL, LATECOMERS + 1) == 0);
	CHECK(pthread_barrier_init(&tried, NULL, LATECOMERS) == 0);
	for (size_t i = 0; i < LATECOMERS; i++)
		latecomers[i] = start_thread(allocate_for_the_first_time, 0);
	CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
	limit.rlim_cur = mapped_bytes() + ROOM_BYTES;
	CHECK(setrlimit(RLIMIT_AS, &limit) == 0);

	while ((blocks[count] = escape(malloc(BLOCK_BYTES))))
		CHECK(++count < COUNT(blocks));
	CHECK(errno == ENOMEM && count > 0);
	CHECK(!escape(calloc(1, ROOM_BYTES)));
	CHECK(!escape(aligned_alloc(4096, ROOM_BYTES)));
	for (size_t size = BLOCK_BYTES / 2; size >= 4096; size /= 2)
		while (count < COUNT(blocks) && (blocks[count] = escape(malloc(size))))
			count++;
	pthread_barrier_wait(&exhausted);
	for (size_t i = 0; i < LATECOMERS; i++)
		join(latecomers[i]);
	/* The recorder must get through some snapshots with no memory to be had. */
	usleep(200000);

	while (count > 0)
		free(blocks[--count]);
	churn(10000);
}
