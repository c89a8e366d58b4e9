/* alloc/python/names.h: the frame that stands for a line of Python. */
#pragma once
#include <stdint.h>

/* Notes the directory that the app's own files are named from. */
void hw_python_names_init(void);
/* 0 if there is no room. */
uint32_t hw_python_frame(const char *function, const char *file, uint32_t line);
