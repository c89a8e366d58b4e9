/* stats/format/process.h: a process's line in /proc/PID/stat. Allocates nothing. */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros for a process that is not there. */
struct hw_process {
	bool is_alive; /* some thread of it is */
	bool is_stopped;
	int parent_pid, processor; /* the second is the one that it last ran on */
	uint64_t start_ticks;      /* since boot; exec does not change it */
	int wait_status;           /* once it has ended, and until its parent has waited for it */
};

struct hw_process hw_process_of(int pid);
/* The inode of the caller's, within which pids mean the same. */
uint64_t hw_pid_namespace(void);

/* It asks for an orderly end, and so is no death. */
static inline bool hw_signal_is_orderly(int signal)
{
	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
	       signal == SIGPIPE;
}
