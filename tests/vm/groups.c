#include "tests/vm/groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool groups_are_version_1(void)
{
	return access("/sys/fs/cgroup/cgroup.controllers", F_OK) != 0;
}

void groups_enter(void)
{
	char group[64];

	cr_assert(getenv("HEAPWHY_TEST_IN_VM"), "these tests run only under tests/vm/run");
	scratch_enter();
	sprintf(group, "/sys/fs/cgroup/test-%d", getpid());
	setenv("GROUP", group, true);
	sh_ok("mkdir $GROUP");
}

void groups_leave(void)
{
	sh("kill -9 $(find $GROUP -name cgroup.procs -exec cat {} +)");
	scratch_leave();
}

void group_make(const char *name, int limit, int swap)
{
	sh_ok("mkdir $GROUP/%s && cd $GROUP/%s && %s", name, name,
	      groups_are_version_1() ? ":" : "echo +memory >../cgroup.subtree_control");
	if (groups_are_version_1())
		sh_ok("cd $GROUP/%s && echo %dM >memory.limit_in_bytes && echo %dM "
		      ">memory.memsw.limit_in_bytes",
		      name, limit, limit + swap);
	else
		sh_ok("cd $GROUP/%s && echo %dM >memory.max && echo %dM >memory.swap.max", name,
		      limit, swap);
}
