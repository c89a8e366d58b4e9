/* Threads wait in every way while scans come thick and fast. None may notice. */
#include "tests/product/hosts/scan/scanned.h"

#include <fenv.h>
#include <linux/aio_abi.h>
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define WAIT_MS 400
/* A socket's timeout is counted in the kernel's ticks. */
#define TICK_MS 10
#define WAIT (&(struct timespec){ 0, WAIT_MS * 1000000L })
/* A wait that began anew at each scan would never end. */
#define PATIENCE_SECONDS 30

enum {
	SLEEP,
	SLEEP_UNTIL,
	POLL,
	PPOLL,
	SELECT,
	EPOLL,
	EPOLL_MASKED,
	SIGNAL_WAIT,
	FUTEX,
	SEMAPHORE,
	RECEIVE,
	READ_SOCKET,
	SYSTEM_V,
	EPOLL_PRECISE,
	EPOLL_RAW,
	ASYNCHRONOUS,
	TIMED_WAYS,
	PAUSE = TIMED_WAYS,
	SUSPEND,
	READ,
	ENDLESS_EPOLL,
	WAYS
};

static int finished, pipe_ends[2];

static bool wait_for_system_v(void)
{
	int set = semget(IPC_PRIVATE, 1, 0600);
	bool timed_out =
		semtimedop(set, &(struct sembuf){ .sem_op = -1 }, 1, WAIT) < 0 && errno == EAGAIN;

	return semctl(set, 0, IPC_RMID) == 0 && timed_out;
}

/* Where the kernel has it. Made through syscall(), it may report its timeout as EINTR. */
static bool wait_for_asynchronous_io(void)
{
	aio_context_t context = 0;
	struct io_event event;

	return syscall(SYS_io_setup, 1, &context)
		       ? usleep(WAIT_MS * 1000) == 0
		       : syscall(SYS_io_getevents, context, 1, 1, &event, WAIT) == 0 ||
				 errno == EINTR;
}

static bool wait_by(long way)
{
	struct epoll_event event;
	struct timespec until;
	sigset_t some;
	sem_t semaphore;
	int word = 0;

	sigemptyset(&some);
	sigaddset(&some, SIGUSR2);
	sem_init(&semaphore, 0, 0);
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec++;
	switch (way) {
	case SLEEP:
		return usleep(WAIT_MS * 1000) == 0;
	case SLEEP_UNTIL:
		return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0;
	case POLL:
		return poll(NULL, 0, WAIT_MS) == 0;
	case PPOLL:
		return ppoll(NULL, 0, WAIT, &some) == 0;
	case SELECT:
		return select(0, NULL, NULL, NULL, &(struct timeval){ 0, WAIT_MS * 1000L }) == 0;
	case EPOLL:
		return epoll_wait(epoll_create1(0), &event, 1, WAIT_MS) == 0;
	case EPOLL_MASKED:
		return epoll_pwait(epoll_create1(0), &event, 1, WAIT_MS, &some) == 0;
	case SIGNAL_WAIT:
		return sigtimedwait(&some, NULL, WAIT) < 0 && errno == EAGAIN;
	case FUTEX:
		return syscall(SYS_futex, &word, FUTEX_WAIT, 0, WAIT) < 0 && errno == ETIMEDOUT;
	case SEMAPHORE:
		return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) < 0 && errno == ETIMEDOUT;
	case RECEIVE:
		return recv(silent_socket(WAIT_MS + TICK_MS), &word, 1, 0) < 0 && errno == EAGAIN;
	case READ_SOCKET:
		return read(silent_socket(WAIT_MS + TICK_MS), &word, 1) < 0 && errno == EAGAIN;
	case SYSTEM_V:
		return wait_for_system_v();
	case EPOLL_PRECISE:
		return epoll_pwait2(epoll_create1(0), &event, 1, WAIT, NULL) == 0;
	case EPOLL_RAW:
		return syscall(SYS_epoll_wait, epoll_create1(0), &event, 1, WAIT_MS) == 0;
	case ASYNCHRONOUS:
		return wait_for_asynchronous_io();
	case PAUSE:
		return !pause();
	case SUSPEND:
		return !sigsuspend(&some);
	case READ:
		return read(pipe_ends[0], &word, 1) > 1;
	default:
		return epoll_wait(epoll_create1(0), &event, 1, -1) > 1;
	}
}

static void *run(void *way)
{
	double start = now_seconds();
	sigset_t mask;

	sigfillset(&mask);
	sigdelset(&mask, SIGWINCH);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	fesetround(FE_UPWARD);
	if (!wait_by((long)way) || now_seconds() - start < WAIT_MS / 1e3) {
		fprintf(stderr, "wait %ld ended after %.3f s: %m\n", (long)way,
			now_seconds() - start);
		abort();
	}
	pthread_sigmask(SIG_SETMASK, NULL, &mask);
	CHECK(sigismember(&mask, SIGTERM) && !sigismember(&mask, SIGWINCH));
	volatile double three = 3;
	CHECK(fegetround() == FE_UPWARD && 1 / three > 0.3333333333333333);
	__atomic_add_fetch(&finished, 1, __ATOMIC_SEQ_CST);
	return NULL;
}

static void do_nothing(int number)
{
	(void)number;
}

/* The program's own signals must still end these, even those that come during a pause. */
static void *await_signals(void *unused)
{
	char byte;

	for (int round = 0; round < 10; round++) {
		struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1 };
		timer_t timer;

		event._sigev_un._tid = gettid();
		CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
		timer_settime(timer, 0, &(struct itimerspec){ { 1, 0 }, { 0, 30000000 } }, NULL);
		CHECK((round % 2 ? pause() : read(pipe_ends[0], &byte, 1)) < 0 && errno == EINTR);
		timer_delete(timer);
	}
	__atomic_add_fetch(&finished, 1, __ATOMIC_SEQ_CST);
	return unused;
}

int main(void)
{
	double start = now_seconds();
	int scans = 0;

	CHECK(pipe(pipe_ends) == 0);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	/* glibc's own use of the signal still works. */
	CHECK(heapwhy_scan() == 0 && setgid(getgid()) == 0);
	for (long way = 0; way < WAYS; way++)
		start_thread(run, (void *)way);
	start_thread(await_signals, NULL);
	usleep(WAIT_MS * 1000 / 8);
	while (__atomic_load_n(&finished, __ATOMIC_SEQ_CST) < TIMED_WAYS + 1) {
		errno = EDOM;
		scans += heapwhy_scan() == 0;
		CHECK(errno == EDOM && now_seconds() - start < PATIENCE_SECONDS);
	}
	CHECK(scans > 0 && waitpid(-1, NULL, WNOHANG | __WALL) < 0);

	return 0;
}
