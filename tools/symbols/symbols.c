#include "tools/symbols/symbols.h"

#include <dwarf.h>
#include <inttypes.h>
#include <jansson.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "tools/symbols/function_name.h"
#include "tools/symbols/nature.h"
#include "tools/symbols/object.h"
#include "tools/symbols/scopes.h"
#include "tools/symbols/variables.h"

struct module {
	struct hw_object object;
	struct hw_scopes *scopes;
	size_t number;
	bool opened;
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
	if (added)
		module->number = index;
	return symbols->modules[index] = module;
}

static void open_module(const struct hw_symbols *symbols, struct module *module)
{
	const struct hw_module_identity *identity = &symbols->recording->modules[module->number];

	if (module->opened || identity->named)
		return;
	module->opened = true;
	hw_object_open(&module->object, identity, symbols->query->debug_directories);
	module->scopes = module->object.module ? hw_scopes_open(module->object.module) : NULL;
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

/* Functions of one name are one, unless they are private to different files. */
static void identify(struct hw_symbols *symbols, const struct module *module,
		     const struct hw_frame_name *name, uint64_t address, struct hw_call *call)
{
	const char *module_name = hw_module_name(&symbols->recording->modules[module->number]);
	char *key = name->function ? hw_format("%zu %s %s", module->number, name->home ?: "",
					       name->function)
				   : hw_format("%zu+%" PRIx64, module->number, address);
	bool added;
	struct function *function = intern(symbols->function_index, key, sizeof *function, &added);

	if (added) {
		bool skipped =
			hw_patterns_match(&symbols->query->skip, name->function ?: module_name);

		function->name = name->function ? hw_format("%s", name->function) : NULL;
		function->id = (uint32_t)json_object_size(symbols->function_index) - 1;
		function->nature = skipped ? HW_NATURE_WRAPPER : name->nature;
	}
	call->function = function->name;
	call->function_id = function->id;
	call->nature = function->nature;
	call->file = name->file;
	call->line = name->file ? (int)name->line : 0;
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

/* From the module's file. Returns how many calls there are; the caller frees each function. */
static size_t look_up(struct hw_symbols *symbols, struct module *module, enum hw_frame_kind kind,
		      uint64_t address, struct hw_frame_name names[HW_MAX_INLINED])
{
	const char *module_name = hw_module_name(&symbols->recording->modules[module->number]);
	struct hw_scope scopes[HW_MAX_INLINED];

	open_module(symbols, module);
	if (kind >= HW_FRAME_VARIABLE) {
		*names = (struct hw_frame_name){ .function = hw_variable_at(
							 &module->object, address,
							 kind == HW_FRAME_THREAD_VARIABLE),
						 .nature = HW_NATURE_USER };
		return 1;
	}

	size_t count = module->scopes ? hw_scopes_at(module->scopes, address, scopes) : 0;
	for (size_t i = 0; i < (count ?: 1); i++) {
		Dwarf_Die *entry = count ? &scopes[i].function : NULL;
		const char *home = entry && !dwarf_hasattr_integrate(entry, DW_AT_external)
					   ? dwarf_decl_file(entry)
					   : NULL;

		names[i] = (struct hw_frame_name){
			.function = hw_function_name(
				entry, i + 1 >= count
					       ? hw_object_symbol_at(&module->object, address)
					       : NULL),
			.file = count ? file_of(&scopes[i]) : NULL,
			.home = home ? basename(home) : NULL,
			.line = count ? (uint32_t)scopes[i].line : 0,
		};
		names[i].nature =
			hw_nature_of(names[i].function, names[i].file, module_name, entry);
	}
	return count ?: 1;
}

static void resolve(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_recording *recording = symbols->recording;
	const struct hw_recorded_frame *recorded = &recording->frames[index];
	struct module *module = module_of(symbols, recorded->module);
	struct frame *frame = &symbols->frames[index];
	struct hw_frame_name found[HW_MAX_INLINED];
	const struct hw_frame_name *names =
		recorded->name_count ? &recording->names[recorded->first_name] : found;
	/* A return address may be the first of the next line, or of the next function. */
	uint64_t address = recorded->address - recording->modules[recorded->module].bias -
			   (recorded->kind == HW_FRAME_CALL);

	frame->count = recorded->name_count
			       ?: (uint8_t)look_up(symbols, module, recorded->kind, address, found);
	frame->calls = hw_need(calloc(frame->count, sizeof *frame->calls));
	for (size_t i = 0; i < frame->count; i++) {
		frame->calls[i].frame = index;
		identify(symbols, module, &names[i], address, &frame->calls[i]);
		if (names == found)
			free((char *)found[i].function);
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
		hw_module_name(
			&symbols->recording->modules[symbols->recording->frames[index].module]));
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
