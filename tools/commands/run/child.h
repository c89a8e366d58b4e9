/* tools/commands/run/child.h: runs a command as if we were not in between. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

struct hw_child {
	pid_t pid;
	int status; /* as a shell gives it */
	int signal; /* that ended it, or 0 */
	double seconds;
};

/*
 * Runs it to its end, passing on the signals that other processes send us. If it cannot be started,
 * says why and exits as a shell would. Leaves us without standard input and output.
 */
struct hw_child hw_child_run(char **argv, const char *output_pattern, bool records);
/* Returns its status, unless Ctrl-C ended it: a shell stops a loop only if that ends us too. */
int hw_child_follow(const struct hw_child *child);
