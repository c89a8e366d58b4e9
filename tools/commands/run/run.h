/* tools/commands/run/run.h: what the commands that record share. */
#pragma once
#include "tools/recording_file.h"

/* Prints the verdict on standard error, and where the file is. It takes the file's memory. */
void hw_run_report(const struct hw_recording_file *file, const char *path);
