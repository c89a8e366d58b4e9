/* alloc/backend/jemalloc/slabs.h: asks how empty the slabs of some live samples are. One caller at
 * a time. */
#pragma once
#include <stdbool.h>

/* Just after a reading. The answers go to the samples' witnesses. */
void hw_slabs_ask(bool thorough);
