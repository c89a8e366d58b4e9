/*
 * tests/safety/harness.h: launch the hosts with and without heapwhy, and read what they recorded.
 *
 * A host is named by its path under hosts/, followed by its arguments. It records to app.hw in the
 * test's scratch directory.
 */
#pragma once
#include "tests/safety/hosts/landmark.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <sys/types.h>

#define HOSTS "\"$BUILD\"/tests/safety/hosts/"
#define PLUGINS "\"$BUILD\"/tests/safety/plugins/.libs/"
/* The recording of the child that a host has noted. */
#define CHILD_RECORDING "app.hw.$(cat child.pid)"
/* Fills the smallest file allowed within moments. */
#define COMPACTING "max_size:64KiB,interval:2ms,overhead:50"

/* The words that make the next command the first process of a container. */
#define IN_CONTAINER "unshare --map-root-user --pid --fork --mount-proc"

#define SAFETY_SUITE(suite) TestSuite(suite, .init = safety_enter, .fini = scratch_leave)
void safety_enter(void);

/* Defines a test for each mode. The body that follows sees `mode`. */
#define TestBothModes(suite, claim)                                                                \
	static void suite##_##claim(const char *mode);                                             \
	Test(suite, claim##_when_sampled)                                                          \
	{                                                                                          \
		suite##_##claim("sampled");                                                        \
	}                                                                                          \
	Test(suite, claim##_when_exact)                                                            \
	{                                                                                          \
		suite##_##claim("exact");                                                          \
	}                                                                                          \
	static void suite##_##claim(const char *mode)

/* The words that put the next command under heapwhy. `conf` is more keys, or NULL. */
const char *preload(const char *mode, const char *conf);

/* Runs a host alone, then under heapwhy: it must succeed and print the same. Skips if it asks. */
void expect_same_behaviour(const char *mode, const char *host);
/* The same, and its recording must have ended with an exit and hold `leave_landmark`. */
void expect_unharmed(const char *mode, const char *host);

/* Standard error must be one line from the library. */
void expect_one_message(const char *err);
void expect_ended(const char *recording, const char *how);
/* The site must hold one landmark: to the byte in exact mode. Returns the site. */
json_t *expect_landmark(const char *mode, const char *recording, const char *function);
/* The bytes that a site holds, or 0 if there is no such site. */
double live_bytes_at(const char *recording, const char *function);

/* Polls until a shell condition holds, and fails the test after a generous wait. */
void await(const char *condition);

/*
 * Starts a host in the background after the words of `prefix`, with its output in host.out and
 * host.err, and waits until it has created the file "ready". It dies with the test.
 */
pid_t host_start(const char *prefix, const char *host);
/* Creates the file "stop", and expects the host to succeed. */
void host_stop(pid_t host);
/* Sends a signal, and returns the status as a shell gives it. */
int host_signal(pid_t host, int signal);
/* The process that has a recording open. */
pid_t recorder_of(const char *recording);
