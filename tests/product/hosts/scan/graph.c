/* graph SEED: a random graph, part of which hangs from each kind of root, with threads running. */
#include "tests/product/hosts/scan/scanned.h"

#include <sys/mman.h>

#define NODES 3000
#define EDGES 2600
#define ROOTS 24
#define THREADS 3

static void *volatile globals[ROOTS];
static __thread void *volatile thread_locals[ROOTS];
static void **nodes;
static pthread_barrier_t barrier;
static pthread_key_t key;

/* NOLINTNEXTLINE(cert-msc30-c,cert-msc50-cpp): it must repeat. */
#define BELOW(bound) ((size_t)rand() % (bound))

SITE void *node_new(void)
{
	return keep(calloc(4 + BELOW(60), sizeof(void *)));
}

/* One in eight points inside its block. */
static void *any_node(void)
{
	char *node = nodes[BELOW(NODES)];

	return node + (BELOW(8) ? 0 : 1 + BELOW(31));
}

SITE void fill(void *volatile *roots)
{
	for (size_t i = 0; i < ROOTS; i++)
		roots[i] = any_node();
}

static void *hold(void *unused)
{
	void *volatile locals[ROOTS];

	fill(locals);
	fill(thread_locals);
	pthread_setspecific(key, any_node());
	pthread_barrier_wait(&barrier);
	for (;;) {
		free(keep(malloc(100)));
		usleep(200);
	}
	return unused;
}

/* Its stack and variables hold nothing once it has ended, though glibc keeps them for reuse. */
static void *hold_briefly(void *unused)
{
	void *volatile locals[ROOTS];

	fill(locals);
	fill(thread_locals);
	return unused;
}

/* Nor does a freed block, even when it is handed out again. */
SITE void leave_stale_pointers(void)
{
	static void *volatile reused;
	void *volatile *block = keep(malloc(ROOTS * sizeof *block));

	fill(block);
	free((void *)block);
	reused = keep(malloc(ROOTS * sizeof *block));
	keep(reused);
	block = keep(malloc(ROOTS * sizeof *block));
	fill(block);
	free((void *)block);
}

/* Nor the stack beneath its pointer. */
SITE void leave_dead_frame(void)
{
	void *volatile frame[4096];

	fill(frame);
}

SITE void build(void)
{
	nodes = keep(malloc(NODES * sizeof *nodes));
	for (size_t i = 0; i < NODES; i++)
		nodes[i] = node_new();
	for (size_t i = 0; i < EDGES; i++) {
		void **from = nodes[BELOW(NODES)], *to = any_node();

		from[BELOW(4)] = to;
	}
	fill(globals);
	fill(thread_locals);
	fill(mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	fill(mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	for (size_t i = 0; i < THREADS; i++) {
		start_thread(hold, NULL);
		pthread_barrier_wait(&barrier);
	}
	pthread_join(start_thread(hold_briefly, NULL), NULL);
	leave_stale_pointers();
	leave_dead_frame();
	free(nodes);
	nodes = NULL;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	/*
	 * Memcheck's heap starts near 75 million, where the loader's counts of cycles pass for
	 * pointers into it. This moves it above 4 GiB.
	 */
	while ((uintptr_t)mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) <
	       4096 * MIB)
		;
	srand((unsigned)strtoul(argv[1], NULL, 10));
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_key_create(&key, NULL);
	build();
	usleep(20000);
	return 0;
}
