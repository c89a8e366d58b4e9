/* tools/target/attach.h: puts the sampler into a running process, and takes its hooks out again. */
#pragma once
#include "stats/format/settings.h"
#include "tools/target/target.h"

/* Returns the file of its channel. Dies, with the process as it was, if it cannot. */
int hw_attach(const struct hw_target *target, const struct hw_settings *settings);
/* If it finds no safe moment, the process unhooks itself at its next sample. */
void hw_detach(int pid);
