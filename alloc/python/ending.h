/* alloc/python/ending.h: takes the last snapshot before `python` frees the app's objects at exit.
 */
#pragma once

/* Call before a sampled object is freed. Keeps errno. */
void hw_python_end_if_exiting(void);
