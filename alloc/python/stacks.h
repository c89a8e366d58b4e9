/* alloc/python/stacks.h: puts Python's frames in place of the interpreter's native ones. */
#pragma once
#include "alloc/stack/walk.h"

/*
 * The calling thread's frames do not change under it, with the GIL or without. They may be half
 * built or half gone, though, so nothing is read unasked. May change errno.
 */
void hw_python_rename(struct hw_trace *trace, unsigned door);
