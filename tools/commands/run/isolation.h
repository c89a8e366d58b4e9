/* tools/commands/run/isolation.h: `run --isolate`, before and after the program runs. */
#pragma once
#include "tools/recording_file.h"

/* Tells the library, through our environment, where the function is. Dies if it is nowhere. */
void hw_isolation_prepare(const char *typed, char *const *command);
/* Warns if the function was there, but nothing was allocated under it. */
void hw_isolation_check(const struct hw_recording *recording, char *const *children,
			size_t child_count);
