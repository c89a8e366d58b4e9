#include "tools/symbols/function_name.h"

#include <dwarf.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "tools/cli.h"
#include "tools/symbols/scopes.h"

/* Without parameters, and without what the compiler adds to a copy: .cold, .part.0, @VERSION. */
static char *demangled(const char *symbol)
{
	char *name = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI);

	if (name)
		return name;
	name = hw_format("%s", symbol);
	name[1 + strcspn(name + 1, ".@")] = '\0';
	return name;
}

static const char *linkage_name(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(
		dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute)
			?: dwarf_attr_integrate(entry, DW_AT_MIPS_linkage_name, &attribute));

	return name && *name ? name : NULL;
}

char *hw_function_name(Dwarf_Die *entry, const char *symbol)
{
	const char *linkage = entry ? linkage_name(entry) : NULL;

	/* A C function's linkage name is an internal alias, such as __GI_strdup. */
	if (linkage && *linkage == '_' && (linkage[1] == 'Z' || linkage[1] == 'R'))
		return demangled(linkage);
	return (entry ? hw_scopes_qualified_name(entry) : NULL)
		       ?: symbol ? demangled(symbol)
				 : NULL;
}
