#include "tools/symbols/symbols.h"

#include <dwarf.h>
#include <inttypes.h>
#include <jansson.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "tools/symbols/nature.h"
#include "tools/symbols/object.h"
#include "tools/symbols/scopes.h"

struct module {
	struct hw_object object;
	struct hw_scopes *scopes;
	size_t number;
};

struct frame {
	struct hw_call *calls;
	uint8_t count;
	bool focus_known, in_focus;
};

struct function {
	const char *name;
	uint32_t id;
	enum hw_nature nature;
};

struct hw_symbols {
	const struct hw_recording *recording;
	const struct hw_query *query;
	struct module **modules;
	struct frame *frames;
	/* Hash tables, from a key to a pointer. */
	json_t *module_index, *function_index;
};

struct hw_symbols *hw_symbols_open(const struct hw_recording *recording,
				   const struct hw_query *query)
{
	struct hw_symbols *symbols = hw_need(malloc(sizeof *symbols));

	*symbols = (struct hw_symbols){
		.recording = recording,
		.query = query,
		.modules = hw_need(calloc(recording->module_count + 1, sizeof(void *))),
		.frames = hw_need(calloc(recording->frame_count + 1, sizeof *symbols->frames)),
		.module_index = hw_need(json_object()),
		.function_index = hw_need(json_object()),
	};
	return symbols;
}

/* The zeroed record for a key, which it frees. `added` tells that the key is new. */
static void *intern(json_t *index, char *key, size_t bytes, bool *added)
{
	void *record = (void *)(intptr_t)json_integer_value(json_object_get(index, key));

	*added = !record;
	if (*added) {
		record = hw_need(calloc(1, bytes));
		if (json_object_set_new_nocheck(index, key, json_integer((intptr_t)record)) != 0)
			hw_die("out of memory");
	}
	free(key);
	return record;
}

/* A library that was loaded many times, at many addresses, is opened once. */
static struct module *module_of(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_module_identity *identity = &symbols->recording->modules[index];
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];
	bool added;

	if (symbols->modules[index])
		return symbols->modules[index];
	hw_build_id_text(identity, id);
	struct module *module =
		intern(symbols->module_index, hw_format("%s %s", id, identity->path),
		       sizeof *module, &added);
	if (added) {
		module->number = index;
		hw_object_open(&module->object, identity, symbols->query->debug_directories);
		module->scopes =
			module->object.module ? hw_scopes_open(module->object.module) : NULL;
	}
	return symbols->modules[index] = module;
}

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

static char *name_of(Dwarf_Die *entry, const char *symbol)
{
	const char *linkage = entry ? linkage_name(entry) : NULL;

	/* A C function's linkage name is an internal alias, such as __GI_strdup. */
	if (linkage && *linkage == '_' && (linkage[1] == 'Z' || linkage[1] == 'R'))
		return demangled(linkage);
	return (entry ? hw_scopes_qualified_name(entry) : NULL)
		       ?: symbol ? demangled(symbol)
				 : NULL;
}

/* Functions of one name are one, unless they are private to different files. */
static void identify(struct hw_symbols *symbols, const struct module *module, Dwarf_Die *entry,
		     const char *symbol, uint64_t address, struct hw_call *call)
{
	const char *module_name = basename(symbols->recording->modules[module->number].path);
	char *name = name_of(entry, symbol);
	const char *home = entry && !dwarf_hasattr_integrate(entry, DW_AT_external)
				   ? dwarf_decl_file(entry)
				   : NULL;
	char *key = name ? hw_format("%zu %s %s", module->number, home ? basename(home) : "", name)
			 : hw_format("%zu+%" PRIx64, module->number, address);
	bool added;
	struct function *function = intern(symbols->function_index, key, sizeof *function, &added);

	if (added) {
		const struct hw_patterns *skip = &symbols->query->skip;
		bool skipped = hw_patterns_match(skip, name ?: module_name);

		function->name = name;
		function->id = (uint32_t)json_object_size(symbols->function_index) - 1;
		function->nature = skipped ? HW_NATURE_WRAPPER
					   : hw_nature_of(name, call->file, module_name, entry);
	} else {
		free(name);
	}
	call->function = function->name;
	call->function_id = function->id;
	call->nature = function->nature;
}

/* As the compiler was given it, where that was relative to its working directory. */
static const char *file_of(const struct hw_scope *scope)
{
	size_t length = scope->directory ? strlen(scope->directory) : 0;

	if (scope->file && length > 1 && strncmp(scope->file, scope->directory, length) == 0 &&
	    scope->file[length] == '/' && strncmp(scope->file, "/rustc/", 7) != 0)
		return scope->file + length + 1;
	return scope->file;
}

static void resolve(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_recorded_frame *recorded = &symbols->recording->frames[index];
	struct module *module = module_of(symbols, recorded->module);
	struct frame *frame = &symbols->frames[index];
	struct hw_scope scopes[HW_MAX_INLINED];
	/* A return address may be the first of the next line, or of the next function. */
	uint64_t address = recorded->address - symbols->recording->modules[recorded->module].bias -
			   !recorded->interrupted;
	size_t count = module->scopes ? hw_scopes_at(module->scopes, address, scopes) : 0;
	const char *symbol = hw_object_symbol_at(&module->object, address);

	frame->count = (uint8_t)(count ?: 1);
	frame->calls = hw_need(calloc(frame->count, sizeof *frame->calls));
	for (size_t i = 0; i < frame->count; i++) {
		struct hw_call *call = &frame->calls[i];

		call->frame = index;
		call->file = count ? file_of(&scopes[i]) : NULL;
		call->line = call->file ? scopes[i].line : 0;
		identify(symbols, module, count ? &scopes[i].function : NULL,
			 i + 1 == frame->count ? symbol : NULL, address, call);
	}
}

size_t hw_symbols_calls(struct hw_symbols *symbols, uint32_t frame, const struct hw_call **calls)
{
	if (!symbols->frames[frame].calls)
		resolve(symbols, frame);
	*calls = symbols->frames[frame].calls;
	return symbols->frames[frame].count;
}

static size_t calls_of(void *symbols, uint32_t frame, const struct hw_call **calls)
{
	return hw_symbols_calls(symbols, frame, calls);
}

static bool in_focus(void *context, uint32_t index)
{
	struct hw_symbols *symbols = context;
	struct frame *frame = &symbols->frames[index];
	const struct hw_patterns *focus = &symbols->query->focus;
	const struct hw_call *calls;

	if (frame->focus_known)
		return frame->in_focus;
	frame->focus_known = true;
	frame->in_focus = hw_patterns_match(
		focus,
		basename(symbols->recording->modules[symbols->recording->frames[index].module]
				 .path));
	for (size_t i = hw_symbols_calls(symbols, index, &calls); i-- > 0;)
		frame->in_focus |= hw_patterns_match(focus, calls[i].function) ||
				   hw_patterns_match(focus, calls[i].file);
	return frame->in_focus;
}

struct hw_namer hw_symbols_namer(struct hw_symbols *symbols)
{
	return (struct hw_namer){ calls_of, symbols->query->focus.count ? in_focus : NULL,
				  symbols };
}
