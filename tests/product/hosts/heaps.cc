/*
 * heaps SHAPE [trim]: leaves glibc's heap in a known shape, trims it if told to, and works on for
 * a while. It prints, as JSON, its RSS, what mallinfo2 says is in use, and what a trim returns.
 */
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/product/hosts/host.h"

static void *blocks[3 << 20];
static std::atomic<bool> done, ready;
static std::vector<std::thread> threads;

static void serve(unsigned seed)
{
	std::minstd_rand random(seed);
	void *in_flight[256] = {};

	for (; !done; usleep(1000))
		for (int i = 0; i < 200; i++) {
			void *&slot = in_flight[random() % 256];
			size_t size = 16 + random() % 900;

			free(slot);
			slot = FILLED(size);
		}
}

extern "C" APART void *load_record(size_t size)
{
	return FILLED(size);
}

extern "C" APART void *intern_name(size_t size)
{
	return FILLED(size);
}

extern "C" APART std::string *write_summary()
{
	return static_cast<std::string *>(keep(new std::string(180, 'x')));
}

/* Blocks of all sizes, of which nine in ten are freed, some of them in long runs. */
static void thin_out(void **own, size_t count, unsigned seed)
{
	std::minstd_rand random(seed);

	for (size_t i = 0; i < count; i++)
		own[i] = load_record(24 + random() % (random() % 8 ? 400 : 6000));
	for (size_t i = 0; i < count; i++)
		if (random() % 6 != 0 || i / 500 % 3 == 0)
			free(own[i]);
}

static void mixed()
{
	static std::atomic<int> thinned;

	for (unsigned i = 0; i < 4; i++)
		threads.emplace_back([i] {
			thin_out(blocks + i * 100000, 100000, i + 1);
			thinned++;
			serve(i + 1);
		});
	while (thinned < 4)
		usleep(1000);
}

/* No large block is freed or asked for afterwards, so the fast bins are never emptied. */
static void fast_bins()
{
	for (size_t i = 0; i < 2000000; i++)
		blocks[i] = load_record(56);
	for (size_t i = 0; i < 2000000; i++)
		if (i > 400000 && i % 150 != 0)
			free(blocks[i]);
}

static void pinned_top()
{
	for (size_t i = 0; i < 300000; i++)
		blocks[i] = load_record(300);
	write_summary();
	for (size_t i = 0; i < 300000; i++)
		free(blocks[i]);
}

/* Only the last wave leaves survivors. There is no exit, at which the heap would be walked. */
static void waves()
{
	for (int wave = 8; wave-- > 0;) {
		for (void *&block : blocks)
			block = load_record(96);
		for (size_t i = 0; i < std::size(blocks); i++)
			if (wave > 0 || i % 20)
				free(blocks[i]);
	}
	sleep(4);
	raise(SIGTERM);
}

static void survivors()
{
	for (size_t i = 0; i < 300000; i++)
		blocks[i] = i % 10 ? load_record(300) : intern_name(200);
	for (size_t i = 0; i < 300000; i++)
		if (i % 10)
			free(blocks[i]);
}

static void mapped()
{
	for (size_t i = 0; i < 200; i++)
		blocks[i] = load_record(200000 + i * 1000);
}

static void tiny()
{
	for (size_t i = 0; i < 1500000; i++)
		blocks[i] = intern_name(4);
}

static void aligned()
{
	for (size_t i = 0; i < 10000; i++)
		blocks[i] = keep(memset(keep(aligned_alloc(4096, 256)), 1, 256));
}

/* Each thread in turn, so that one arena would have served them all. */
static void arenas()
{
	static std::atomic<size_t> turn;

	for (size_t i = 0; i < 8; i++)
		threads.emplace_back([i] {
			while (turn != i)
				usleep(1000);
			for (size_t j = 0; j < 600; j++)
				blocks[j] = load_record(20000);
			intern_name(20000);
			for (size_t j = 0; j < 600; j++)
				free(blocks[j]);
			for (turn++; !done;)
				usleep(1000);
		});
	while (turn < 8)
		usleep(1000);
}

/* The first free raises the threshold, and a thread's arena then keeps the rest at its top. */
static void threshold()
{
	free(load_record(30 * MIB));
	threads.emplace_back([] {
		for (size_t i = 0; i < 5; i++)
			blocks[i] = load_record(10 * MIB);
		for (size_t i = 0; i < 5; i++)
			free(blocks[i]);
		for (ready = true; !done;)
			usleep(1000);
	});
	while (!ready)
		usleep(1000);
}

template <size_t count> static void thread_fast_bins()
{
	std::thread([] {
		for (size_t i = 0; i < count; i++)
			blocks[i] = load_record(56);
		for (size_t i = 0; i < count; i++)
			free(blocks[i]);
		ready = true;
		while (!done)
			usleep(1000);
	}).detach();
	while (!ready)
		usleep(1000);
}

/* One thread at a time fills its cache, so that what a cache lets go of is reused. */
static void caches()
{
	mallopt(M_ARENA_MAX, 1);
	for (int i = 0; i < 200; i++, ready = false) {
		std::thread([] {
			for (size_t j = 0; j < 7 * size_t{ 64 }; j++)
				blocks[j] = load_record(24 + j / 7 * 16);
			for (size_t j = 0; j < 7 * size_t{ 64 }; j++)
				free(blocks[j]);
			for (ready = true;;)
				pause();
		}).detach();
		while (!ready)
			usleep(100);
	}
}

/* With a mapping in its way, the main heap goes on in pieces. */
static void no_brk()
{
	auto *end = reinterpret_cast<char *>(sbrk(0));

	keep(mmap(end + -reinterpret_cast<uintptr_t>(end) % 4096, 4096, PROT_NONE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	pinned_top();
}

static void own_sbrk()
{
	for (size_t i = 0; i < 600; i++) {
		keep(memset(sbrk(64 << 10), 1, 64 << 10));
		blocks[i] = load_record(20000);
	}
}

/* Each was large enough for a mapping, and keeps a page of it. */
static void shrunk()
{
	for (size_t i = 0; i < 8000; i++)
		blocks[i] = realloc(memset(keep(malloc(1 << 20)), 1, 300), 300);
}

static double anonymous_bytes()
{
	static char buffer[4096];
	double kib = 0;
	char line[200];
	FILE *status = fopen("/proc/self/status", "r");

	setvbuf(status, buffer, _IOFBF, sizeof buffer);
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "RssAnon:", 8) == 0)
			kib = strtod(line + 8, nullptr);
	fclose(status);
	return 1024 * kib;
}

/* In a child, so that the heap that was recorded stays as it is. */
static void report()
{
	if (_Fork() == 0) {
		struct mallinfo2 heap = mallinfo2();
		double before = anonymous_bytes();

		malloc_trim(0);
		printf("{\"anonymous\": %.0f, \"in_use\": %zu, \"trimmed\": %.0f}\n", before,
		       heap.uordblks + heap.hblkhd, before - anonymous_bytes());
		fflush(stdout);
		_exit(0);
	}
	wait(nullptr);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*make)();
	} shapes[] = { { "mixed", mixed },
		       { "fast-bins", fast_bins },
		       { "pinned-top", pinned_top },
		       { "survivors", survivors },
		       { "waves", waves },
		       { "mapped", mapped },
		       { "tiny", tiny },
		       { "aligned", aligned },
		       { "arenas", arenas },
		       { "threshold", threshold },
		       { "thread-fast-bins", thread_fast_bins<700000> },
		       { "two-heaps-of-fast-bins", thread_fast_bins<1600000> },
		       { "caches", caches },
		       { "own-sbrk", own_sbrk },
		       { "shrunk", shrunk },
		       { "no-brk", no_brk } };

	for (const auto &shape : shapes)
		if (argc > 1 && strcmp(argv[1], shape.name) == 0)
			shape.make();
	if (argc > 2)
		malloc_trim(0);
	for (int tick = 0; tick < 320; tick++, usleep(10000))
		free(FILLED(900));
	done = true;
	for (std::thread &thread : threads)
		thread.join();
	report();
	return 0;
}
