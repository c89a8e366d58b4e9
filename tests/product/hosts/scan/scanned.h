/* What the hosts of the scan's tests share. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <time.h>

#define HEAPWHY_OPTIONAL
#include "alloc/heapwhy.h"
#include "tests/product/hosts/host.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition)                                                                           \
	((condition)                                                                               \
		 ? (void)0                                                                         \
		 : (fprintf(stderr, "%s:%d: %s (%m)\n", __FILE__, __LINE__, #condition), abort()))
/* Each keeps its own name, even beside a function with the same code. */
#if defined(__clang__)
#define SITE static __attribute__((noinline))
#else
#define SITE static __attribute__((noipa))
#endif

struct node {
	struct node *next, *child;
};

static inline double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, run, argument) == 0);
	return thread;
}

static inline int silent_socket(long timeout_ms)
{
	struct timeval timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000 };
	int ends[2];

	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
	      setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
	return ends[0];
}

/* These hosts lose blocks on purpose, which the analyser is not to find. */
static inline void *disown(void *block)
{
#ifdef __clang_analyzer__
	extern void take_over(void *);
	take_over(block);
#endif
	return keep(block);
}

/* In a macro, so that the block's site is the function that says it. */
#define NODE(bytes, after)                                                                         \
	({                                                                                         \
		struct node *made = (struct node *)keep(malloc(bytes));                            \
		made->next = (after);                                                              \
		made->child = NULL;                                                                \
		(struct node *)disown(made);                                                       \
	})
