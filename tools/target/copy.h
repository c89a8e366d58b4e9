/*
 * tools/target/copy.h: loads a copy of the library into a process.
 *
 * The process may have another root or user, and so no way to our own file.
 */
#pragma once
#include "tools/target/injection.h"

/* Returns the address of its HW_ATTACH_FUNCTION; or 0, with the injection's `problem`. */
uintptr_t hw_copy_load(struct hw_injection *injection, const char *library);
