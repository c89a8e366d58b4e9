/* tools/target/target.h: a process that is already running, and what we may see of it. */
#pragma once
#include "stats/format/greeting.h"
#include "tools/target/linkage.h"

struct hw_target {
	int pid;
	char directory[32]; /* in /proc, of a thread that is alive */
	char program[HW_PROGRAM_BYTES];
	int memory, refusal; /* its `mem`; or -1, and the errno */
	struct hw_linkage linkage;
};

/* The process that a PID, as typed, or one of its threads stands for. Dies if there is none. */
int hw_target_choose(const char *typed);
/* False if it has gone. Close it either way. */
bool hw_target_open(struct hw_target *target, int pid);
void hw_target_close(struct hw_target *target);

/* Opens one of its files in /proc. */
int hw_target_file(const struct hw_target *target, const char *name, int flags);
/* A number in a thread's `status`, or 0. */
uint64_t hw_thread_status(int tid, const char *field);
bool hw_thread_catches(int tid, int signal);
/* The ids of its threads, which end with 0. Free them. */
int *hw_target_threads(int pid);

/* What we lack to read or trace it, as a clause. Free it. */
char *hw_target_missing_right(const struct hw_target *target);
bool hw_target_is_go(const struct hw_target *target);
