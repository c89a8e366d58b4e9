#include "tools/symbols/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/dictionary.h"
#include "tools/symbols/build.h"
#include "tools/symbols/built_in.h"

struct frame {
	struct hw_call *calls;
	uint8_t count;
	bool focus_known, in_focus;
};

struct hw_symbols {
	const struct hw_recording *recording;
	const struct hw_query *query;
	struct hw_build **builds; /* by module; one library may be loaded many times */
	struct frame *frames;
	struct hw_dictionary functions;
	enum hw_wrapper_hint *wrapper_hints; /* for each of those */
};

struct hw_symbols *hw_symbols_open(const struct hw_recording *recording,
				   const struct hw_query *query)
{
	struct hw_symbols *symbols = hw_need(malloc(sizeof *symbols));

	*symbols = (struct hw_symbols){
		.recording = recording,
		.query = query,
		.builds = hw_need(calloc(recording->module_count + 1, sizeof(void *))),
		.frames = hw_need(calloc(recording->frame_count + 1, sizeof *symbols->frames)),
	};
	hw_builds_retain();
	return symbols;
}

void hw_symbols_close(struct hw_symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->recording->frame_count; i++)
		free(symbols->frames[i].calls);
	hw_dictionary_free(&symbols->functions);
	free(symbols->wrapper_hints);
	free(symbols->builds);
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

/* Functions of one name are one, unless they are private to different files. */
static struct hw_call identify(struct hw_symbols *symbols, uint32_t frame,
			       const struct hw_frame_name *name)
{
	const struct hw_recording *recording = symbols->recording;
	const void *build = symbols->builds[recording->frames[frame].module];
	uint32_t count = symbols->functions.count;
	uint32_t id = name->function
			      ? hw_dictionary_format(&symbols->functions, "%p %s %s", build,
						     name->home ?: "", name->function)
			      : hw_dictionary_format(&symbols->functions, "%p+%" PRIx64, build,
						     hw_frame_address(recording, frame));

	if (id == count) {
		bool skipped = matches(
			&symbols->query->skip,
			name->function ?: hw_module_name(hw_frame_module(recording, frame)));

		hw_check_memory(HW_APPEND(symbols->wrapper_hints, count,
					  skipped ? HW_HINT_WRAPPER : name->wrapper_hint));
	}
	return (struct hw_call){
		.function = name->function,
		.file = name->file,
		.module = name->module ?: hw_module_name(hw_frame_module(recording, frame)),
		.line = name->file ? (int)name->line : 0,
		.frame = frame,
		.function_id = id,
		.wrapper_hint = symbols->wrapper_hints[id]
	};
}

static void resolve(struct hw_symbols *symbols, uint32_t index)
{
	const struct hw_recording *recording = symbols->recording;
	struct hw_build **build = &symbols->builds[recording->frames[index].module];
	struct frame *frame = &symbols->frames[index];

	*build = *build ?: hw_build_of(hw_frame_module(recording, index));
	struct hw_frame_names names =
		hw_build_names(*build, recording, index, symbols->query->debug_directories);
	if (names.origin == HW_NAMES_MISSING)
		hw_build_warn_once(*build);
	frame->count = names.count;
	frame->calls = hw_need(calloc(frame->count, sizeof *frame->calls));
	for (size_t i = 0; i < frame->count; i++)
		frame->calls[i] = identify(symbols, index, &names.calls[i]);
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
	for (size_t i = hw_symbols_calls(symbols, index, &calls); i-- > 0;)
		frame->in_focus |= matches(focus, calls[i].module) ||
				   matches(focus, calls[i].function) ||
				   matches(focus, calls[i].file);
	return frame->in_focus;
}

struct hw_namer hw_symbols_namer(struct hw_symbols *symbols)
{
	return (struct hw_namer){ calls_of, symbols->query->focus.count ? in_focus : NULL, symbols,
				  hw_built_in_allocator };
}
