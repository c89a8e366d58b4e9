/* tools/commands/run/exit_status.h: adds to a recording what only the launcher can know, once the
 * process is gone. */
#pragma once
#include <limits.h>

#include "tools/commands/run/child.h"
#include "tools/recording_file.h"

/* Whether a file is the recording of this child, and not an older one. If so, it has been read. */
bool hw_exit_status_is_childs(struct hw_recording_file *file, const char *path,
			      const struct hw_child *child);
/* Notes the signal that killed it and whether the OOM killer sent it, if the recorder could not. */
void hw_exit_status_note_death(struct hw_recording_file *file, const char *path,
			       const struct hw_child *child);
/* If the library could not have been loaded into the program, writes a recording that says so. */
bool hw_exit_status_note_unloadable(char path[PATH_MAX], const char *program,
				    const struct hw_child *child);
