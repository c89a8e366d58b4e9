/* alloc/python/python.h: CPython as a runtime. In other programs these do nothing. */
#pragma once

/* Once there is a channel: before the interpreter starts, or at an attach. */
void hw_python_start(void);
void hw_python_stop(void);
