/* tools/commands/run/executable.h: whether the loader would preload a library into a program. */
#pragma once
#include "stats/format/format.h"

/* As execvp does, or else a copy of the name. The caller frees it. */
char *hw_executable_find(const char *program);
/* Finds the program, and follows a script to its interpreter. */
enum hw_bypass hw_executable_bypass(const char *program);
