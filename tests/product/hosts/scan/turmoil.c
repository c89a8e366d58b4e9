/* Scans a program that loses nothing, while its threads do all that could mislead or harm a scan.
 */
#include "tests/product/hosts/scan/scanned.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#define SCANS 40
#define CHILDREN 200
#define PAGE 4096

static void *volatile kept[4];
static ucontext_t caller, coroutine;

SITE struct node *node_new(struct node *next)
{
	return NODE(48, next);
}

/* For a moment, the only pointers to the children are in a block that is in no table. */
static void *resize(void *unused)
{
	struct node **children = keep(malloc(CHILDREN * sizeof(void *)));

	for (size_t i = 0; i < CHILDREN; i++)
		children[i] = node_new(NULL);
	for (size_t round = 0;; round++)
		children = keep(realloc(children, (CHILDREN + round % 7 * 900) * sizeof(void *)));
	return unused;
}

/* Most of the list hangs from a register. */
static void *reverse(void *unused)
{
	struct node *head = NULL;

	for (size_t i = 0; i < CHILDREN; i++)
		head = node_new(head);
	for (;;) {
		struct node *reversed = NULL;

		for (struct node *next; head; head = next) {
			next = head->next;
			head->next = reversed;
			reversed = head;
		}
		head = keep(reversed);
	}
	return unused;
}

static void *free_argument(void *block)
{
	free(block);
	return node_new(NULL);
}

static void *start_threads(void *unused)
{
	for (void *result;; free(result))
		pthread_join(start_thread(free_argument, node_new(NULL)), &result);
	return unused;
}

static void *map_and_load(void *unused)
{
	for (;; usleep(100)) {
		char *pages = mmap(NULL, 8 * PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		mprotect(pages, PAGE, PROT_NONE);
		munmap(pages, 8 * PAGE);
		dlclose(keep(dlopen("libresolv.so.2", RTLD_NOW)));
	}
	return unused;
}

static void *fork_children(void *unused)
{
	for (int status;; usleep(1000)) {
		pid_t child = fork();

		if (child == 0) {
			free(keep(malloc(1)));
			_exit(7);
		}
		CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
	}
	return unused;
}

static void sleep_on_own_stack(void)
{
	for (struct node *volatile node = node_new(NULL);; keep(node))
		usleep(1000);
}

static void *run_coroutine(void *unused)
{
	struct node *volatile node = node_new(NULL);

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = keep(malloc(MIB)), .ss_size = MIB };
	makecontext(&coroutine, sleep_on_own_stack, 0);
	swapcontext(&caller, &coroutine);
	keep(node);
	return unused;
}

SITE void set_traps(void)
{
	int file = open("shrunk", O_RDWR | O_CREAT, 0600);
	char *guarded = keep(aligned_alloc(PAGE, 4 * PAGE));
	void **slack = keep(malloc(33));

	CHECK(ftruncate(file, 2 * PAGE) == 0);
	memset(mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), 1, 2 * PAGE);
	CHECK(ftruncate(file, 0) == 0);

	memset(guarded, 0, 4 * PAGE);
	*(void **)(guarded + 2 * PAGE) = node_new(NULL);
	CHECK(mprotect(guarded + PAGE, PAGE, PROT_NONE) == 0);
	slack[malloc_usable_size(slack) / sizeof *slack - 1] = node_new(NULL);
	kept[0] = guarded;
	kept[1] = slack;
	kept[2] = (void *)((uintptr_t)node_new(NULL) | (uintptr_t)0xfff9 << 48 | 1);
	kept[3] = keep(malloc(1024 * MIB));
}

static void *scan_and_exit(void *unused)
{
	for (int complete = 0, tries = 0; complete < SCANS; usleep(2000)) {
		complete += heapwhy_scan() == 0;
		CHECK(++tries < 10 * SCANS);
	}
	exit(0);
	return unused;
}

int main(void)
{
	void *(*const jobs[])(void *) = { resize,        reverse,       start_threads, map_and_load,
					  fork_children, run_coroutine, scan_and_exit };

	set_traps();
	for (size_t i = 0; i < COUNT(jobs); i++)
		start_thread(jobs[i], NULL);
	pthread_exit(NULL);
}
