/* tools/commands/run/unloadable.h: watches the processes of a command that the library is not in.
 */
#pragma once
#include <stdint.h>

#include "tools/target/session.h"

#define HW_MOST_UNLOADABLE 16

struct hw_unloadable {
	int pid; /* set these two, and leave the rest zero */
	const char *output;

	struct hw_suspect {
		int pid;
		ino_t program; /* the file that it was last seen to run */
		bool lacks_library;
	} * suspects;
	size_t suspect_count;
	struct hw_session
		sessions[HW_MOST_UNLOADABLE]; /* each covers a process and its descendants */
	int *descendants;
	int64_t search_ns;
};

/* Call as the command starts, with its name. */
void hw_unloadable_begin(struct hw_unloadable *unloadable, const char *program);
/* Call now and then, since processes come, and call exec. */
void hw_unloadable_check(struct hw_unloadable *unloadable);
/* Call once the command has ended, and before it is waited for. */
void hw_unloadable_finish(struct hw_unloadable *unloadable);
