#include "tools/symbols/variables.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "tools/cli.h"

/* Without what a compiler or linker adds: a static's number, .lto_priv.0, @VERSION. */
static char *plain_name(const char *symbol)
{
	char *name = hw_format("%s", symbol);

	name[1 + strcspn(name + 1, "@")] = '\0';
	/* Clang names a function's static FUNCTION.NAME, and gcc NAME.NUMBER. */
	for (char *dot = strchr(name + 1, '.'); dot; dot = strchr(dot + 1, '.'))
		if (strspn(dot + 1, "0123456789") || strncmp(dot, ".lto_priv.", 10) == 0 ||
		    strncmp(dot, ".llvm.", 6) == 0)
			*dot = '\0';

	char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI);
	if (!demangled)
		return name;
	free(name);
	for (char *tag, *end; (tag = strstr(demangled, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end + 1) + 1);
	return demangled;
}

/* A verdict names few variables, so the table is searched and not indexed. */
char *hw_variable_at(const struct hw_object *object, uint64_t address, bool thread_local)
{
	int count = object->module ? dwfl_module_getsymtab(object->module) : 0;
	const char *best = NULL;

	for (int i = 0; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr start;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(object->module, i, &symbol, &start,
							   &section, NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) != (thread_local ? STT_TLS : STT_OBJECT) ||
		    address - (thread_local ? symbol.st_value : start) >= symbol.st_size)
			continue;
		/* Of several names for one variable, the plainest. */
		if (!best || strspn(name, "_") < strspn(best, "_"))
			best = name;
	}
	return best ? plain_name(best) : NULL;
}
