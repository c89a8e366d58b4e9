/* tools/recorder/variables.h: how far a module's zeroed variables reach past its file's mapping. */
#pragma once
#include <stdint.h>

/* 0 if the path is no object file's. */
uint64_t hw_variables_extra_bytes(const char *path);
