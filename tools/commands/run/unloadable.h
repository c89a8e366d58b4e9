/* tools/commands/run/unloadable.h: watches from outside a command that the library is not in. */
#pragma once
#include "tools/target/session.h"

struct hw_unloadable {
	struct hw_session session; /* set its pid and output */
	ino_t program;             /* the file that it was last seen to run, with the library */
	bool is_suspected;
};

/* Call as the command starts, with its name; and now and then without, since it may call exec. */
void hw_unloadable_check(struct hw_unloadable *unloadable, const char *program);
/* Call once the command has ended, and before it is waited for. */
void hw_unloadable_finish(struct hw_unloadable *unloadable);
