/*
 * tools/target/session.h: records a running process and its family, from a process of our own.
 *
 * That process outlives whatever ends the command, for as long as it takes to leave the target as
 * it was found.
 */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "stats/format/format.h"

struct hw_session {
	/* Set these, and leave the rest zero. */
	int pid;
	const char *output;        /* NULL for the settings' own */
	const char *configuration; /* on top of HEAPWHY_CONF; may be NULL */
	double seconds;            /* 0 for no end */
	bool attaches;
	/* For `run`: why its command is watched. It then says nothing, and leaves alone the
	 * descendants that record themselves. */
	enum hw_bypass bypass;
	int founder_pid; /* for `run`: its command, whose family this process is of */

	pid_t recorder;
	int line;
	char path[PATH_MAX];
};

void hw_session_start(struct hw_session *session);
/* Waits for the first snapshot, and sets the path. False if there is none, and it has said why. */
bool hw_session_await(struct hw_session *session);
/* Asks it to end, and waits for that. */
void hw_session_stop(struct hw_session *session);

/* In the session's own process. */
void hw_session_record(const struct hw_session *session, int line) __attribute__((noreturn));
