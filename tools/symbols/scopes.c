#include "tools/symbols/scopes.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "stats/array.h"
#include "tools/cli.h"

#define MOST_NESTING 64

struct span;

struct spans {
	struct span *list;
	size_t count;
	struct spans *next; /* in the list of all units' functions */
};

struct span {
	uint64_t start, end;
	Dwarf_Die die;
	struct spans *functions; /* of a unit; shared by its spans, and empty until first needed */
};

struct hw_scopes {
	struct spans units, *functions;
	Dwarf_Addr bias;
};

static void add_spans(struct spans *spans, Dwarf_Die *ranged, const Dwarf_Die *die,
		      struct spans *functions)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(ranged, next, &base, &start, &end)) > 0;) {
		/* The linker moves what it has discarded to address 0. */
		if (start > 0 && start < end)
			hw_check_memory(HW_APPEND(spans->list, spans->count,
						  (struct span){ start, end, *die, functions }));
	}
}

static int compare_spans(const void *a, const void *b)
{
	return HW_ORDER(((const struct span *)a)->start, ((const struct span *)b)->start);
}

static int compare_address(const void *address, const void *element)
{
	const struct span *span = element;

	return *(const uint64_t *)address < span->start ? -1
							: *(const uint64_t *)address >= span->end;
}

static void sort_spans(struct spans *spans)
{
	spans->list = spans->list ?: hw_need(calloc(1, sizeof *spans->list));
	qsort(spans->list, spans->count, sizeof *spans->list, compare_spans);
}

static struct span *span_at(const struct spans *spans, uint64_t address)
{
	return bsearch(&address, spans->list, spans->count, sizeof *spans->list, compare_address);
}

struct hw_scopes *hw_scopes_open(Dwfl_Module *module)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	Dwarf_Die unit, split;
	uint8_t type;

	if (!dwarf)
		return NULL;
	struct hw_scopes *scopes = hw_need(calloc(1, sizeof *scopes));
	scopes->bias = bias;
	for (Dwarf_CU *at = NULL;
	     dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split) == 0;) {
		struct spans *functions = hw_need(calloc(1, sizeof *functions));

		functions->next = scopes->functions;
		scopes->functions = functions;
		add_spans(&scopes->units, &unit,
			  type == DW_UT_skeleton && split.addr ? &split : &unit, functions);
	}
	sort_spans(&scopes->units);
	return scopes;
}

void hw_scopes_close(struct hw_scopes *scopes)
{
	if (!scopes)
		return;
	for (struct spans *functions = scopes->functions, *next; functions; functions = next) {
		next = functions->next;
		free(functions->list);
		free(functions);
	}
	free(scopes->units.list);
	free(scopes);
}

/* Functions stand in namespaces and classes, and a lambda's within another function. */
static void index_functions(struct spans *functions, Dwarf_Die *parent, int depth)
{
	Dwarf_Die child;

	if (depth == MOST_NESTING || dwarf_child(parent, &child) != 0)
		return;
	do {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_subprogram)
			add_spans(functions, &child, &child, NULL);
		if (tag == DW_TAG_subprogram
			    ? !dwarf_hasattr(&child, DW_AT_declaration)
			    : tag == DW_TAG_namespace || tag == DW_TAG_module ||
				      tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
				      tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
				      tag == DW_TAG_lexical_block)
			index_functions(functions, &child, depth + 1);
	} while (dwarf_siblingof(&child, &child) == 0);
}

/* Moves to the inlined call within `scope` that holds the address, if there is one. */
static bool enter_inlined(Dwarf_Die *scope, uint64_t address, int depth)
{
	Dwarf_Die child;

	if (depth == MOST_NESTING || dwarf_child(scope, &child) != 0)
		return false;
	do {
		int tag = dwarf_tag(&child);
		Dwarf_Die inner = child;

		if (tag == DW_TAG_inlined_subroutine
			    ? dwarf_haspc(&child, address) > 0
			    : tag == DW_TAG_lexical_block &&
				      enter_inlined(&inner, address, depth + 1)) {
			*scope = inner;
			return true;
		}
	} while (dwarf_siblingof(&child, &child) == 0);
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

size_t hw_scopes_at(struct hw_scopes *scopes, uint64_t address,
		    struct hw_scope found[HW_MAX_INLINED])
{
	struct span *unit = span_at(&scopes->units, address -= scopes->bias);
	Dwarf_Die chain[HW_MAX_INLINED];
	Dwarf_Attribute attribute;
	Dwarf_Files *files = NULL;
	size_t count = 0;

	if (!unit)
		return 0;
	if (!unit->functions->list) {
		index_functions(unit->functions, &unit->die, 0);
		sort_spans(unit->functions);
	}
	const struct span *function = span_at(unit->functions, address);
	if (!function)
		return 0;
	Dwarf_Die scope = function->die;
	do
		chain[count++] = scope;
	while (count < HW_MAX_INLINED && enter_inlined(&scope, address, 0));

	Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
	struct hw_scope place = {
		.file = dwarf_linesrc(line, NULL, NULL),
		.directory = dwarf_formstring(
			dwarf_attr_integrate(&unit->die, DW_AT_comp_dir, &attribute)),
	};
	dwarf_lineno(line, &place.line);
	dwarf_getsrcfiles(&unit->die, &files, NULL);
	for (size_t i = 0; i < count; i++) {
		place.function = chain[count - 1 - i];
		found[i] = place;
		/* An inlined function knows where it was called from, which is its caller's place.
		 */
		place.file = dwarf_filesrc(files, number_of(&place.function, DW_AT_call_file), NULL,
					   NULL);
		place.line = (int)number_of(&place.function, DW_AT_call_line);
	}
	return count;
}

static void find_declaration(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	for (int hops = 0; hops < MOST_NESTING; hops++)
		if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute)
					       ?: dwarf_attr(die, DW_AT_specification, &attribute),
				       die))
			return;
}

/* Entries are stored in order, so the child that holds `target` is the last one not past it. */
static bool enter_towards(Dwarf_Die *scope, Dwarf_Off target)
{
	Dwarf_Die next;

	if (dwarf_child(scope, &next) != 0)
		return false;
	do
		*scope = next;
	while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= target);
	return dwarf_dieoffset(scope) < target;
}

char *hw_scopes_qualified_name(Dwarf_Die *function)
{
	Dwarf_Die declaration = *function, scope;
	const char *name = dwarf_diename(function);

	if (!name)
		return NULL;
	find_declaration(&declaration);
	if (!dwarf_diecu(&declaration, &scope, NULL, NULL))
		return hw_format("%s", name);

	int language = dwarf_srclang(&scope);
	bool is_c = language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
		    language == DW_LANG_C11;
	char *qualified = NULL;
	for (int depth = 0;
	     !is_c && depth < MOST_NESTING && enter_towards(&scope, dwarf_dieoffset(&declaration));
	     depth++) {
		int tag = dwarf_tag(&scope);

		if (tag == DW_TAG_lexical_block)
			continue;
		hw_extend(&qualified, "%s::",
			  dwarf_diename(&scope)
				  ?: tag == DW_TAG_namespace ? "(anonymous namespace)"
							     : "{lambda}");
	}
	hw_extend(&qualified, "%s", name);
	return qualified;
}
