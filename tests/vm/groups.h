/* tests/vm/groups.h: real cgroups for a test, beneath one of its own that $GROUP names. */
#pragma once
#include <criterion/criterion.h>

#include "tests/support/shell.h"

#define GROWER "\"$BUILD\"/tests/vm/hosts/grower "
#define RUN "\"$HEAPWHY\" run --quiet -o app.hw -- "
/* A shell function: `within NAME COMMAND...` becomes the command, in that group. */
#define WITHIN "within() { echo $BASHPID >\"$GROUP/$1/cgroup.procs\" && shift && exec \"$@\"; }; "

#define KERNEL_SUITE(suite) TestSuite(suite, .init = groups_enter, .fini = groups_leave)
void groups_enter(void);
void groups_leave(void);

bool groups_are_version_1(void);
/* The name is a path, whose parent has been made. Limits are in MiB. */
void group_make(const char *name, int limit, int swap);
