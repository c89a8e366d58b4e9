#include "tests/product/running.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void running_leave(void)
{
	sh("[ -z \"$PID\" ] || { pkill -KILL -P $PID; kill -KILL $PID; }");
	sh("[ -L group ] && for try in $(seq 100); do echo THAWED >group/freezer.state; "
	   "xargs -r kill -KILL <group/cgroup.procs; rmdir \"$(readlink group)\" && break; "
	   "sleep 0.05; done");
	scratch_leave();
}

void start_running(const char *command)
{
	char *pid = sh_ok("rm -f ready; %s >out.txt 2>&1 & printf $!; "
			  "until [ -e ready ]; do kill -0 $! && sleep 0.02 || exit; done",
			  command);

	setenv("PID", pid, true);
}

void start_unprepared(const char *arguments)
{
	char command[100];

	require_tracing();
	build_host("unprepared.cc", "");
	snprintf(command, sizeof command, "./host %s", arguments);
	start_running(command);
}

void start_level_node(void)
{
	start_running("node -e 'const kept = Array.from({ length: 2e6 }, (_, i) => ({ i })); "
		      "fs.writeFileSync(\"ready\", \"\"); setInterval(() => kept.length, 100)'");
}

json_t *verdict_of_running(const char *arguments)
{
	return sh_json("\"$HEAPWHY\" %s -q -o app.hw $PID && \"$HEAPWHY\" verdict --json app.hw",
		       arguments);
}

void require_root(const char *command)
{
	if (geteuid() != 0 || sh("%s", command).status != 0)
		cr_skip_test("it needs root, and the right to run `%s`", command);
}

void require_tracing(void)
{
	if (sh("grep -q '[1-3]' /proc/sys/kernel/yama/ptrace_scope").status == 0)
		require_root("true");
}

void make_cgroup(const char *controller)
{
	if (sh("group=/sys/fs/cgroup/%s$(sed -n 's/^[0-9]*:%s://p' /proc/self/cgroup)/heapwhy.$$ "
	       "&& "
	       "mkdir \"$group\" && ln -s \"$group\" group",
	       controller, controller)
		    .status != 0)
		cr_skip_test("it needs the right to make a %s cgroup of version 1", controller);
	sh_ok("printf '#!/bin/sh\\necho $$ >group/cgroup.procs && exec \"$@\"\\n' >enter && "
	      "chmod +x enter");
}
