/*
 * restless MODE [MILLISECONDS]: checks all that it does, for as long as the file "ready" is there,
 * and then prints "ok". `busy` allocates, computes, forks, loads libraries and takes signals in
 * many threads, none of which waits. `all` adds a thread for each way to wait, and `alone` only
 * computes. `hasty` goes from one short wait to another, and `signalled` waits only for signals.
 * Any other mode waits in that one call, for so long each time, and has no other thread.
 */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/product/hosts/host.h"

#define CHECK(condition)                                                                           \
	((condition) ? (void)0                                                                     \
		     : (void)(fprintf(stderr, "line %d: errno %d\n", __LINE__, errno), abort()))

static int wait_ms = 20;
static double most_late_ms;

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool wait_in(const char *call, int poller, int socket)
{
	struct timespec length = { wait_ms / 1000, wait_ms % 1000 * 1000000L }, until;
	sigset_t set, mask;
	sem_t semaphore;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	sem_init(&semaphore, 0, 0);
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec += length.tv_sec + (until.tv_nsec + length.tv_nsec) / 1000000000;
	until.tv_nsec = (until.tv_nsec + length.tv_nsec) % 1000000000;
	errno = EDOM;
	if (strcmp(call, "nanosleep") == 0)
		return nanosleep(&length, NULL) == 0 && errno == EDOM;
	if (strcmp(call, "poll") == 0)
		return poll(NULL, 0, wait_ms) == 0 && errno == EDOM;
	if (strcmp(call, "pselect") == 0)
		return pselect(0, NULL, NULL, NULL, &length, &mask) == 0;
	if (strcmp(call, "epoll_wait") == 0)
		return epoll_wait(poller, &(struct epoll_event){ 0 }, 1, wait_ms) == 0;
	if (strcmp(call, "sem_clockwait") == 0)
		return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) < 0 && errno == ETIMEDOUT;
	if (strcmp(call, "sigtimedwait") == 0)
		return sigtimedwait(&set, NULL, &length) < 0 && errno == EAGAIN;
	return recv(socket, &set, 1, 0) < 0 && errno == EAGAIN;
}

static void *keep_waiting(void *call)
{
	int poller = epoll_create1(0), ends[2];
	struct timeval length = { wait_ms / 1000, wait_ms % 1000 * 1000L };
	sigset_t mask, now;

	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	setsockopt(*ends, SOL_SOCKET, SO_RCVTIMEO, &length, sizeof length);
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	while (access("ready", F_OK) == 0) {
		double start = now_ms();

		CHECK(wait_in(call, poller, *ends));

		/* A socket's timeout is in the kernel's ticks. */
		double late_ms = now_ms() - start - wait_ms;
		CHECK(late_ms > (strcmp(call, "recv") == 0 ? -11 : -1));
		most_late_ms = late_ms > most_late_ms ? late_ms : most_late_ms;
		pthread_sigmask(SIG_BLOCK, NULL, &now);
		CHECK(memcmp(&mask, &now, sizeof(long)) == 0);
		free(FILLED(100000));
	}
	return NULL;
}

static void allocate(void)
{
	static __thread unsigned char *blocks[256];
	static __thread unsigned seed;

	for (int i = 0; i < 5000; i++) {
		unsigned slot = (unsigned)rand_r(&seed) % 256;
		size_t bytes = 1 + (size_t)rand_r(&seed) % (i % 500 ? 2000 : 300000);

		CHECK(!blocks[slot] || *blocks[slot] == slot);
		if (i % 3) {
			free(blocks[slot]);
			blocks[slot] = i % 3 == 1 ? malloc(bytes)
						  : aligned_alloc(64, (bytes + 63) / 64 * 64);
		} else {
			blocks[slot] = realloc(blocks[slot], bytes);
		}
		*(unsigned char *)keep(blocks[slot]) = (unsigned char)slot;
	}
}

/* It lives in the vector registers and the flags. */
static void compute(void)
{
	static __thread double first;
	double sum = 0;

	errno = ERANGE;
	for (volatile int i = 1; i < 300000; i++)
		sum += i % 3 ? 1.0 / i : -0.5 / i;
	first = first == 0 ? sum : first;
	CHECK(sum == first && *(volatile int *)&errno == ERANGE);
}

static void fork_child(void)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		allocate();
		_exit(7);
	}
	CHECK(waitpid(child, &status, 0) == child && status == 7 << 8);
}

static void load_library(void)
{
	void *library = dlopen("libresolv.so.2", RTLD_NOW);

	CHECK(library && dlsym(library, "ns_get16") && dlclose(library) == 0);
	compute();
}

static void *pass(void *unused)
{
	free(FILLED(5000));
	return unused;
}

static void start_thread(void)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, pass, NULL) == 0 && pthread_join(thread, NULL) == 0);
	compute();
}

static void take_alarm(int number)
{
	(void)number;
}

/* Each wait is over before a tracer that saw it can stop the thread. Only one has an event. */
static void hurry(void)
{
	static int pollers[2], ends[2];
	struct epoll_event event = { EPOLLOUT, { 0 } };
	const struct timespec instant = { 0, 20000 };
	sigset_t none;

	if (!*pollers) {
		pollers[0] = epoll_create1(0), pollers[1] = epoll_create1(0);
		CHECK(pipe(ends) == 0 &&
		      epoll_ctl(pollers[1], EPOLL_CTL_ADD, ends[1], &event) == 0);
	}
	sigemptyset(&none);
	CHECK(epoll_pwait2(pollers[0], &event, 1, &instant, NULL) == 0);
	CHECK(sigtimedwait(&none, NULL, &instant) < 0 && errno == EAGAIN);
	CHECK(epoll_wait(pollers[1], &event, 1, 1) == 1);
}

/* The signal is let in only during the wait, so each one must end it. */
static void await_signals(void)
{
	int poller = epoll_create1(0);
	sigset_t alarm, none;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, &none);
	signal(SIGALRM, take_alarm);
	/* Some waits are long, or a slow tracer would never be let in. */
	for (unsigned turn = 0; access("ready", F_OK) == 0; turn++) {
		setitimer(ITIMER_REAL,
			  &(struct itimerval){ .it_value = { 0, turn % 64 ? 300 : 50000 } }, NULL);
		CHECK(epoll_pwait(poller, &(struct epoll_event){ 0 }, 1, 10000, &none) < 0 &&
		      errno == EINTR);
	}
}

static void *keep_working(void *job)
{
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
	while (access("ready", F_OK) == 0)
		((void (*)(void))job)();
	return NULL;
}

static void work(bool waits_too)
{
	static void *const jobs[] = { compute,    allocate,     allocate,
				      fork_child, load_library, start_thread };
	static char *const calls[] = { "epoll_wait",    "nanosleep",    "poll", "pselect",
				       "sem_clockwait", "sigtimedwait", "recv" };
	pthread_t threads[16];
	size_t count = 0;
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	signal(SIGALRM, take_alarm);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 3000 }, { 0, 3000 } }, NULL);
	for (size_t i = 0; waits_too && i < sizeof calls / sizeof *calls; i++)
		CHECK(pthread_create(&threads[count++], NULL, keep_waiting, calls[i]) == 0);
	for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
		CHECK(pthread_create(&threads[count++], NULL, keep_working, jobs[i]) == 0);
	keep_working(allocate);
	while (count > 0)
		pthread_join(threads[--count], NULL);
}

int main(int argc, char **argv)
{
	wait_ms = argc > 2 ? (int)strtol(argv[2], NULL, 10) : wait_ms;
	fclose(fopen("ready", "w"));
	if (strcmp(argv[1], "busy") == 0 || strcmp(argv[1], "all") == 0)
		work(*argv[1] == 'a');
	else if (strcmp(argv[1], "alone") == 0)
		keep_working(compute);
	else if (strcmp(argv[1], "hasty") == 0)
		keep_working(hurry);
	else if (strcmp(argv[1], "signalled") == 0)
		await_signals();
	else
		keep_waiting(argv[1]);
	fprintf(fopen("late.json", "w"), "{\"late_ms\": %f}\n", most_late_ms);
	puts("ok");
	return 0;
}
