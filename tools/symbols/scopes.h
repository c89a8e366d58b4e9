/*
 * tools/symbols/scopes.h: the functions that an address is in, inlined ones too, from DWARF.
 *
 * libdw's own searches need .debug_aranges, which clang and rustc may leave out, and walk a whole
 * unit for each address. So units and their functions are indexed here, each when first needed.
 */
#pragma once
#include <elfutils/libdwfl.h>

#include "stats/format/format.h"

struct hw_scope {
	Dwarf_Die function;
	const char *file, *directory; /* where in it the address is; NULL if unknown */
	int line;
};

struct hw_scopes;

/* NULL if the module has no debug information. */
struct hw_scopes *hw_scopes_open(Dwfl_Module *module);
/* NULL will do. */
void hw_scopes_close(struct hw_scopes *scopes);
/* Innermost first. Returns how many. */
size_t hw_scopes_at(struct hw_scopes *scopes, uint64_t address,
		    struct hw_scope found[HW_MAX_INLINED]);
/* A function's name with its namespaces and classes, for one with no mangled name. Or NULL. */
char *hw_scopes_qualified_name(Dwarf_Die *function);
