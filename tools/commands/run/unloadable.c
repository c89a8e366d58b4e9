#include "tools/commands/run/unloadable.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/clock.h"
#include "stats/format/process.h"
#include "tools/cli.h"
#include "tools/commands/run/executable.h"
#include "tools/target/descendants.h"
#include "tools/target/target.h"

#define WAIT_PER_COST 500

static void start_session(struct hw_unloadable *unloadable, int pid, enum hw_bypass bypass)
{
	for (size_t i = 0; i < HW_MOST_UNLOADABLE; i++) {
		struct hw_session *session = &unloadable->sessions[i];

		if (session->recorder && waitpid(session->recorder, NULL, WNOHANG) == 0)
			continue;
		if (session->recorder)
			close(session->line);
		*session = (struct hw_session){ pid, unloadable->output, .bypass = bypass,
						.founder_pid = unloadable->pid };
		return hw_session_start(session);
	}
}

static bool is_covered(const struct hw_unloadable *unloadable, int pid)
{
	for (; pid > 1 && pid != getpid(); pid = hw_process_of(pid).parent_pid)
		for (size_t i = 0; i < HW_MOST_UNLOADABLE; i++)
			if (unloadable->sessions[i].pid == pid)
				return true;
	return false;
}

/* It must lack the library twice, since the first look may fall while it is being loaded. */
static struct hw_suspect examine(struct hw_unloadable *unloadable, int pid)
{
	struct hw_suspect before = { .pid = 0 }, now = { .pid = pid };
	struct hw_target target;
	struct stat status;
	char path[32];

	for (size_t i = 0; i < unloadable->suspect_count; i++)
		before = unloadable->suspects[i].pid == pid ? unloadable->suspects[i] : before;
	sprintf(path, "/proc/%d/exe", pid);
	now.program = stat(path, &status) == 0 ? status.st_ino : 0;
	if (!now.program || (now.program == before.program && !before.lacks_library) ||
	    is_covered(unloadable, pid))
		return now;
	now.lacks_library =
		hw_target_open(&target, pid) && !target.refusal && !target.linkage.has_heapwhy;
	hw_target_close(&target);
	if (now.lacks_library && before.lacks_library && now.program == before.program) {
		start_session(unloadable, pid, HW_BYPASS_NOT_LOADED);
		now.lacks_library = false;
	}
	return now;
}

void hw_unloadable_begin(struct hw_unloadable *unloadable, const char *program)
{
	enum hw_bypass bypass = hw_executable_bypass(program);

	if (bypass)
		start_session(unloadable, unloadable->pid, bypass);
}

void hw_unloadable_check(struct hw_unloadable *unloadable)
{
	int64_t cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct hw_suspect *suspects = NULL;
	size_t count = 0;

	if (hw_now_ns() >= unloadable->search_ns) {
		free(unloadable->descendants);
		unloadable->descendants = hw_descendants_list(unloadable->pid);
		cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
		unloadable->search_ns = hw_now_ns() + WAIT_PER_COST * cpu_ns;
	}
	hw_check_memory(HW_APPEND(suspects, count, examine(unloadable, unloadable->pid)));
	for (const int *pid = unloadable->descendants; *pid; pid++)
		hw_check_memory(HW_APPEND(suspects, count, examine(unloadable, *pid)));
	free(unloadable->suspects);
	unloadable->suspects = suspects;
	unloadable->suspect_count = count;
}

void hw_unloadable_finish(struct hw_unloadable *unloadable)
{
	for (size_t i = 0; i < HW_MOST_UNLOADABLE; i++) {
		struct hw_session *session = &unloadable->sessions[i];

		/* One whose process has ended is writing how. */
		if (session->recorder && hw_process_of(session->pid).is_alive)
			hw_session_stop(session);
		else if (session->recorder)
			waitpid(session->recorder, NULL, 0);
	}
	free(unloadable->suspects);
	free(unloadable->descendants);
}
