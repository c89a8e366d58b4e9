/* tools/symbols/wrapper_hint.h: what a function's name, home and signature say about its being a
 * wrapper.
 */
#pragma once
#include <elfutils/libdw.h>

#include "stats/attribution.h"

/* Any but `module`, a base name, may be NULL. */
enum hw_wrapper_hint hw_wrapper_hint_of(const char *function, const char *file, const char *module,
					Dwarf_Die *entry);
