/* alloc/python/objects.h: samples the small blocks that pymalloc serves without calling malloc. */
#pragma once
#include <stdbool.h>

/* It needs no GIL, since each of an allocator's functions can be changed by itself. */
void hw_python_objects_switch(bool on);
