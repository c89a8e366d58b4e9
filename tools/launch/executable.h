/* tools/launch/executable.h: whether the loader would preload a library into a program. */
#pragma once
#include "stats/recording/format.h"

/* Finds the program as execvp does, and follows a script to its interpreter. */
enum hw_bypass hw_executable_bypass(const char *program);
