/* tools/commands/run/environment.h: what a program must inherit to be recorded. */
#pragma once
#include <stdbool.h>

#include "stats/format/settings.h"

/*
 * Sets LD_PRELOAD and HEAPWHY_CONF in our own environment, with `configuration` after the
 * user's own, and gives the settings that result. Warns of each bad entry, and dies if the library
 * is not to be found.
 */
void hw_environment_prepare(const char *configuration, bool on_jemalloc,
			    struct hw_settings *settings);
/* After that: the program is to run unrecorded. */
void hw_environment_turn_off(struct hw_settings *settings);
/* Warns of the entry if it is no good. */
hw_setting_visitor hw_environment_complain;
/* In the child: makes it the owner of the output. */
void hw_environment_claim(const char *output_pattern);
/* Its path. Free it. */
char *hw_environment_native_library(void);
