/*
 * tests/safety/hosts/host.h: what the host programs share, in C and C++.
 *
 * A host meets one hazard, checks the result itself, and is silent with status 0 if all is well.
 * It passes on glibc's allocator and knows nothing of heapwhy.
 */
#pragma once
#include "tests/safety/hosts/landmark.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline, used))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(claim) ((claim) ? (void)0 : fail(__FILE__, __LINE__, #claim))

enum {
	NOBODY = 65534,
	PATIENCE_SECONDS = 60
};

__attribute__((noreturn)) static inline void fail(const char *file, int line, const char *claim)
{
	dprintf(STDERR_FILENO, "%s:%d: not true: %s (errno %d)\n", file, line, claim, errno);
	_exit(1);
}

static inline void skip_unless(bool possible)
{
	if (!possible)
		_exit(HOST_SKIPPED);
}

/* Hides a size from the compiler, which would otherwise fold the call that gets it. */
static inline size_t opaque(size_t size)
{
	__asm__ volatile("" : "+r"(size));
	return size;
}

static inline void *same_block(void *block)
{
	return block;
}

/* Passes a block through a call that the compiler cannot see into, so that no use is dropped. */
__attribute__((unused)) static void *(*volatile escape)(void *) = same_block;

static inline bool is_aligned(void *block, size_t alignment)
{
	return block && (uintptr_t)escape(block) % alignment == 0;
}

static inline bool is_filled(const void *block, unsigned char byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (((const unsigned char *)block)[i] != byte)
			return false;
	return true;
}

/* Allocates and frees `blocks` blocks of about 1 KiB each. */
static inline void churn(size_t blocks)
{
	for (size_t i = 0; i < blocks; i++) {
		size_t size = 1 + i * 397 % 2048;
		void *block = escape(malloc(size));

		CHECK(block);
		memset(block, 0x5a, size);
		free(escape(block));
	}
}

/* Allocates for long enough that snapshots are written, and that a child gets a recording. */
static inline void linger(void)
{
	for (int i = 0; i < 20; i++) {
		churn(200);
		usleep(20000);
	}
}

/* A child that deadlocks ends by SIGALRM, so that it does not outlive its test. */
static inline pid_t fork_or_fail(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (child == 0)
		alarm(PATIENCE_SECONDS);
	return child;
}

static inline void await_success(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	CHECK(status == 0);
}

/* Tells the test which FILE.PID to read. */
static inline void note_child(int directory, pid_t child)
{
	int note = openat(directory, "child.pid", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	CHECK(note >= 0 && dprintf(note, "%d", child) > 0 && close(note) == 0);
}

/* A stack of 0 bytes means the default. */
static inline pthread_t start_thread(void *(*body)(void *), size_t stack_bytes)
{
	pthread_attr_t attributes;
	pthread_t thread;

	CHECK(pthread_attr_init(&attributes) == 0);
	CHECK(!stack_bytes || pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
	CHECK(pthread_create(&thread, &attributes, body, NULL) == 0);
	pthread_attr_destroy(&attributes);
	return thread;
}

static inline void *join(pthread_t thread)
{
	void *result;

	CHECK(pthread_join(thread, &result) == 0);
	return result;
}

/* Defines a function that allocates one landmark and keeps it. */
#define LANDMARK(function)                                                                         \
	static NOINLINE void function(void)                                                        \
	{                                                                                          \
		static void *volatile kept;                                                        \
		kept = malloc(LANDMARK_BYTES);                                                     \
		CHECK(kept);                                                                       \
	}

/* Hosts call this during or after their hazard: it shows that recording did not stop there. */
LANDMARK(leave_landmark)
