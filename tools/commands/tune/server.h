/* tools/commands/tune/server.h: tells when a server is ready for its load. */
#pragma once
#include "tools/commands/tune/runner.h"

/* Starts a shell command as the watch's helper, in the user's own environment. */
void hw_server_start_helper(struct hw_watch *watch, char *command,
			    void (*on_line)(void *context, const char *line), void *context);
/* Whether some process of the program is left, and the command itself has not failed. */
bool hw_server_is_up(const struct hw_watch *watch);
/* False if it ended or ran out of time first, or we were interrupted. */
bool hw_server_await(struct hw_runner *runner);

/*
 * The first load does not wait long for a socket that may never come. These say that it came after
 * all, during the load or after it, so that the run must be repeated. Later runs wait for it.
 */
bool hw_server_listened_late(struct hw_runner *runner);
bool hw_server_was_still_starting(struct hw_runner *runner);
