/* tools/target/descendants.h: who descends from a process, at this moment. */
#pragma once
#include <stddef.h>

/* The eldest first, without heapwhy's own processes, and ending with 0. Free them. */
int *hw_descendants_list(int pid);
