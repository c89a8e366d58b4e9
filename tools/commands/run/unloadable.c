#include "tools/commands/run/unloadable.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tools/commands/run/executable.h"
#include "tools/target/target.h"

/* It must lack the library twice, since the first look may fall while it is being loaded. */
static bool has_left_library(struct hw_unloadable *unloadable)
{
	struct hw_target target;
	struct stat status;
	char path[32];

	sprintf(path, "/proc/%d/exe", unloadable->session.pid);
	if (stat(path, &status) != 0 || status.st_ino == unloadable->program)
		return false;

	bool was_suspected = unloadable->is_suspected;
	unloadable->is_suspected = hw_target_open(&target, unloadable->session.pid) &&
				   !target.refusal && !target.linkage.has_heapwhy;
	unloadable->program = unloadable->is_suspected ? 0 : status.st_ino;
	hw_target_close(&target);
	return was_suspected && unloadable->is_suspected;
}

void hw_unloadable_check(struct hw_unloadable *unloadable, const char *program)
{
	struct hw_session *session = &unloadable->session;

	if (session->recorder)
		return;
	session->bypass = program                        ? hw_executable_bypass(program)
			  : has_left_library(unloadable) ? HW_BYPASS_NOT_LOADED
							 : HW_BYPASS_NONE;
	if (session->bypass)
		hw_session_start(session);
}

void hw_unloadable_finish(struct hw_unloadable *unloadable)
{
	if (unloadable->session.recorder)
		waitpid(unloadable->session.recorder, NULL, 0);
}
