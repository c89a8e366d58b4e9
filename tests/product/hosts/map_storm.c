/*
 * map_storm: maps and unmaps from many threads, from a handler on a small stack, and around fork
 * and vfork, and checks each result. Ends holding 8 MiB from keep_last and nothing else.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

#define THREADS 4
#define PAGE ((size_t)4096)
#define MAP(bytes) mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

static atomic_bool stopping;

static void require(bool condition)
{
	if (!condition)
		abort();
}

APART static void map_and_unmap(void)
{
	errno = ENOTTY;

	char *start = MAP(4 * PAGE);
	require(start != MAP_FAILED);
	start[PAGE] = 7;
	require(munmap(start, PAGE) == 0);
	start = mremap(start + PAGE, 3 * PAGE, 9 * PAGE, MREMAP_MAYMOVE);
	require(start != MAP_FAILED && *start == 7 && munmap(start, 9 * PAGE) == 0);
	require(errno == ENOTTY && MAP(0) == MAP_FAILED && errno == EINVAL);
}

static void on_alarm(int signal)
{
	int saved_errno = errno;

	(void)signal;
	map_and_unmap();
	errno = saved_errno;
}

static void *storm(void *unused)
{
	size_t bytes = (size_t)sysconf(_SC_MINSIGSTKSZ) + PAGE;
	char *guarded = MAP(bytes + PAGE);
	stack_t stack = { .ss_sp = guarded + PAGE, .ss_size = bytes };

	require(mprotect(guarded, PAGE, PROT_NONE) == 0 && sigaltstack(&stack, NULL) == 0);
	while (!stopping)
		map_and_unmap();
	return unused;
}

/* It unmaps the place where its pthread_t was put. */
static void *unmap_own_handle(void *handle)
{
	pthread_detach(pthread_self());
	munmap(handle, PAGE);
	return NULL;
}

static void start_unmapper(void)
{
	pthread_t *handle = MAP(PAGE);

	require(pthread_create(handle, NULL, unmap_own_handle, handle) == 0);
}

__attribute__((noreturn)) static void live_briefly(void)
{
	for (int i = 0; i < 400; i++)
		map_and_unmap();
	_exit(0);
}

static void make_relatives(bool borrows_memory)
{
	int status;
	pid_t child = borrows_memory ? vfork() : fork(); // NOLINT(*fork): the hazard under test

	if (child == 0)
		live_briefly(); // NOLINT(*Vfork): the same
	require(waitpid(child, &status, 0) == child && status == 0);
	start_unmapper();
}

APART static void keep_last(void)
{
	keep(memset(MAP(8 * MIB), 1, 8 * MIB));
}

int main(void)
{
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_ONSTACK | SA_RESTART };
	struct itimerval often = { { 0, 1000 }, { 0, 1000 } };
	pthread_t threads[THREADS];
	sigset_t alarm;

	map_and_unmap(); /* the loader needs much stack to bind a call */
	/* So many that some unmap it at the worst moment. */
	for (int i = 0; i < 5000; i++)
		start_unmapper();
	sigaction(SIGALRM, &action, NULL);
	for (int i = 0; i < THREADS; i++)
		require(pthread_create(&threads[i], NULL, storm, NULL) == 0);
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	for (int i = 0; i < 12; i++)
		make_relatives(i % 2);
	stopping = true;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	keep_last();
	usleep(100000);
	return 0;
}
