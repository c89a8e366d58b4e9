/* frames KIND: allocates beneath frames of one kind, and prints what backtrace() sees there. */
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>

#include "tests/product/hosts/host.h"

static void *volatile block;

APART static void allocate_here(void)
{
	void *addresses[128];
	struct dl_find_object object;

	block = malloc(64 * MIB);
	int count = backtrace(addresses, 128);
	for (int i = 1; i < count && _dl_find_object(addresses[i], &object) == 0; i++)
		printf("%s%lu", i > 1 ? "," : "[",
		       (unsigned long)addresses[i] - object.dlfo_link_map->l_addr);
	puts("]");
}

APART static void recurse(int depth)
{
	if (depth > 0)
		recurse(depth - 1);
	else
		allocate_here();
	keep(&depth);
}

APART static void with_alloca(size_t bytes)
{
	keep(alloca(bytes));
	recurse(2);
}

/* With alloca too, the compiler must keep the caller's stack pointer in the frame. */
APART static void realigned(size_t bytes)
{
	_Alignas(128) char aligned[128];

	keep(aligned);
	keep(alloca(bytes));
	with_alloca(bytes);
}

APART static void with_huge_frame(void)
{
	char buffer[2 * MIB];

	keep(buffer);
	recurse(1);
}

static int compare(const void *a, const void *b)
{
	allocate_here();
	return a < b;
}

static void handle(int number)
{
	recurse(number); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it interrupts only raise
			  */
}

static void *start(void *unused)
{
	realigned(100);
	return unused;
}

int main(int argc, char **argv)
{
	static char side_stack[256 << 10];
	const char *kind = argv[argc - 1];
	pthread_t thread;

	if (strcmp(kind, "deep") == 0)
		recurse(100);
	if (strcmp(kind, "realigned") == 0)
		realigned(strlen(kind));
	if (strcmp(kind, "huge") == 0)
		with_huge_frame();
	if (strcmp(kind, "callback") == 0)
		qsort((int[]){ 1, 2 }, 2, sizeof(int), compare);
	if (strcmp(kind, "thread") == 0 && pthread_create(&thread, NULL, start, NULL) == 0)
		pthread_join(thread, NULL);
	if (strstr(kind, "signal")) {
		sigaltstack(&(stack_t){ .ss_sp = side_stack, .ss_size = sizeof side_stack }, NULL);
		sigaction(SIGUSR1,
			  &(struct sigaction){ .sa_handler = handle,
					       .sa_flags = *kind == 'a' ? SA_ONSTACK : 0 },
			  NULL);
		raise(SIGUSR1);
	}
	return 0;
}
