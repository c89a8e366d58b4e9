/* tools/launch/isolation.h: `run --isolate`, before and after the program runs. */
#pragma once
#include "tools/recording_file.h"

static inline void hw_isolation_prepare(const char *function, const char *program)
{
	(void)function, (void)program;
}

static inline void hw_isolation_check(const struct hw_recording *recording)
{
	(void)recording;
}
