/*
 * alloc/python/arenas.h: how much pymalloc holds, and how much of that is in use.
 *
 * It maps arenas of 64 pools, each of which counts its blocks, and unmaps only an empty arena.
 */
#pragma once
#include "alloc/base/base.h"

/* Starts or ends following them. Those that are there already are not known. */
void hw_python_arenas_switch(bool on);
/* With the GIL, for each sample that is born or freed. Keeps errno. */
void hw_python_arenas_note(int64_t bytes);
void hw_python_arenas_after_fork(void);
