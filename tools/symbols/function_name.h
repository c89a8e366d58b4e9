/* tools/symbols/function_name.h: a function's name, as every command gives it. */
#pragma once
#include <elfutils/libdw.h>

/* Either may be NULL, and so may the result. The caller frees it. */
char *hw_function_name(Dwarf_Die *entry, const char *symbol);
