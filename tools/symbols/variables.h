/* tools/symbols/variables.h: the global or thread-local variable at an address. */
#pragma once
#include "tools/symbols/object.h"

/* The caller frees it. NULL if no symbol covers the address, or the object was not found. */
char *hw_variable_at(const struct hw_object *object, uint64_t address, bool thread_local);
