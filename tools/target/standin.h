/*
 * tools/target/standin.h: a channel for a process that has none. It has the process's constants,
 * as they are seen from outside, and no samples.
 */
#pragma once
#include "stats/format/format.h"
#include "tools/target/target.h"

/* Returns its file. `bypass` is why it is not recorded from within, if no better reason is found.
 */
int hw_standin_make(const struct hw_target *target, enum hw_bypass bypass);
