#include "tools/symbols/extent.h"

#include <dwarf.h>
#include <stdlib.h>

#include "tools/cli.h"
#include "tools/symbols/function_name.h"
#include "tools/symbols/object.h"

#define MOST_NESTING 128

struct search {
	const char *function;

	Dwarf_Addr bias;
	hw_extent_visitor *visit;
	void *context;
};

static char *without_arguments(const char *name)
{
	char *bare = hw_format("%s", name), *end = bare;
	int depth = 0;

	for (; *name; name++) {
		depth += *name == '<';
		if (depth == 0)
			*end++ = *name;
		depth -= depth > 0 && *name == '>';
	}
	*end = '\0';
	return bare;
}

static bool ends_with_name(const char *name, const char *typed)
{
	size_t length = strlen(name), typed_length = strlen(typed);

	return length >= typed_length && strcmp(name + length - typed_length, typed) == 0 &&
	       (length == typed_length || name[length - typed_length - 1] == ':');
}

/* Frees the name. */
static bool matches(const struct search *search, char *name)
{
	char *bare = name ? without_arguments(name) : NULL;
	bool same = name && (ends_with_name(name, search->function) ||
			     ends_with_name(bare, search->function));

	free(bare);
	free(name);
	return same;
}

/* A whole name is costly to work out, so its last part is tried first. */
static bool may_match(const struct search *search, Dwarf_Die *entry)
{
	const char *name = dwarf_diename(entry);

	/* A closure has another name in the symbol than here. */
	return name && (*name == '{' || memmem(search->function, strlen(search->function), name,
					       strcspn(name, "<")));
}

static void visit_entries(const struct search *search, Dwarf_Die *parent, int depth)
{
	Dwarf_Die child;

	if (depth == MOST_NESTING || dwarf_child(parent, &child) != 0)
		return;
	do {
		int tag = dwarf_tag(&child);
		Dwarf_Addr base, start, end;

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram) &&
		    dwarf_ranges(&child, 0, &base, &start, &end) > 0 && may_match(search, &child) &&
		    matches(search, hw_function_name(&child, NULL))) {
			/* The linker moves what it has discarded to address 0. */
			for (ptrdiff_t next = 0;
			     (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;)
				if (start > 0 && start < end)
					search->visit(search->context, start + search->bias,
						      end + search->bias);
		} else {
			visit_entries(search, &child, depth + 1);
		}
	} while (dwarf_siblingof(&child, &child) == 0);
}

void hw_extent_visit(const char *path, const char *function, hw_extent_visitor *visit,
		     void *context)
{
	struct search search = { .function = function, .visit = visit, .context = context };
	struct hw_object object;
	Dwarf_Die unit, split;
	uint8_t type;

	hw_object_open_file(&object, path);
	for (const struct hw_elf_symbol *symbol = object.symbols;
	     symbol < object.symbols + object.symbol_count; symbol++)
		if (strcmp(symbol->name, function) == 0 ||
		    matches(&search, hw_function_name(NULL, symbol->name)))
			visit(context, symbol->start, symbol->start + symbol->bytes);

	Dwarf *dwarf = object.module ? dwfl_module_getdwarf(object.module, &search.bias) : NULL;
	for (Dwarf_CU *at = NULL;
	     dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split) == 0;)
		visit_entries(&search, type == DW_UT_skeleton && split.addr ? &split : &unit, 0);
	hw_object_close(&object);
}
