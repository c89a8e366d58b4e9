#include "tools/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/symbols/build.h"
#include "tools/symbols/intern.h"
#include "tools/symbols/object.h"

struct module {
	struct hw_build *build;
	size_t number;
};

struct frame {
	struct hw_call *calls;
	uint8_t count;
	bool focus_known, in_focus;
};

struct function {
	char *name;
	uint32_t id;
	enum hw_wrapper_hint wrapper_hint;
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
	hw_builds_retain();
	return symbols;
}

static void clear_function(void *function)
{
	free(((struct function *)function)->name);
}

void hw_symbols_close(struct hw_symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->recording->frame_count; i++)
		free(symbols->frames[i].calls);
	hw_intern_free(symbols->module_index, NULL);
	hw_intern_free(symbols->function_index, clear_function);
	free(symbols->modules);
	free(symbols->frames);
	free(symbols);
	hw_builds_release();
}

static bool matches(const struct hw_patterns *patterns, const char *text)
{
	for (size_t i = 0; text && i < patterns->count; i++)
		if (regexec(&patterns->list[i], text, 0, NULL, 0) == 0)
			return true;
	return false;
}

/* A library that was loaded many times, at many addresses, is one module. */
static struct module *module_of(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_module_identity *identity = &symbols->recording->modules[index];
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];
	bool added;

	if (symbols->modules[index])
		return symbols->modules[index];
	hw_build_id_text(identity, id);
	struct module *module =
		hw_intern(symbols->module_index, hw_format("%s %s", id, identity->path),
			  sizeof *module, &added);
	if (added)
		module->number = index;
	return symbols->modules[index] = module;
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
	struct function *function =
		hw_intern(symbols->function_index, key, sizeof *function, &added);

	if (added) {
		bool skipped = matches(&symbols->query->skip, name->function ?: module_name);

		function->name = name->function ? hw_format("%s", name->function) : NULL;
		function->id = (uint32_t)json_object_size(symbols->function_index) - 1;
		function->wrapper_hint = skipped ? HW_HINT_WRAPPER : name->wrapper_hint;
	}
	call->function = function->name;
	call->function_id = function->id;
	call->wrapper_hint = function->wrapper_hint;
	call->file = name->file;
	call->line = name->file ? (int)name->line : 0;
}

static void resolve(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_recording *recording = symbols->recording;
	struct module *module = module_of(symbols, recording->frames[index].module);
	struct frame *frame = &symbols->frames[index];

	module->build = module->build ?: hw_build_of(&recording->modules[module->number]);
	struct hw_frame_names names =
		hw_build_names(module->build, recording, index, symbols->query->debug_directories);
	if (names.origin == HW_NAMES_MISSING)
		hw_build_warn_once(module->build);
	frame->count = names.count;
	frame->calls = hw_need(calloc(frame->count, sizeof *frame->calls));
	for (size_t i = 0; i < frame->count; i++) {
		frame->calls[i].frame = index;
		identify(symbols, module, &names.calls[i], hw_frame_address(recording, index),
			 &frame->calls[i]);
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
	frame->in_focus = matches(
		focus,
		hw_module_name(
			&symbols->recording->modules[symbols->recording->frames[index].module]));
	for (size_t i = hw_symbols_calls(symbols, index, &calls); i-- > 0;)
		frame->in_focus |=
			matches(focus, calls[i].function) || matches(focus, calls[i].file);
	return frame->in_focus;
}

struct hw_namer hw_symbols_namer(struct hw_symbols *symbols)
{
	return (struct hw_namer){ calls_of, symbols->query->focus.count ? in_focus : NULL,
				  symbols };
}
