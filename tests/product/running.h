/* tests/product/running.h: a host that is started without heapwhy, and killed as its test ends. */
#pragma once
#include "tests/product/harness.h"

void running_leave(void);
#define RUNNING_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = running_leave)

/* Waits for the file "ready". Later commands have the process as $PID. */
void start_running(const char *command);
/* Builds hosts/unprepared.cc, and starts it with these arguments. */
void start_unprepared(const char *arguments);
/* Node.js, which holds a large heap of objects and adds none. */
void start_level_node(void);
/* Runs `heapwhy ARGUMENTS` on it into app.hw, and returns the verdict. */
json_t *verdict_of_running(const char *arguments);
/* Skips the test for anyone but root, and where the command, which tries a right, fails. */
void require_root(const char *command);
/* Skips the test where Yama lets only root attach. */
void require_tracing(void);
/* Makes a cgroup at ./group, in which `./enter COMMAND` runs. Skips the test if it may not. */
void make_cgroup(const char *controller);
