#include "tools/symbols/build.h"

#include <dwarf.h>
#include <inttypes.h>

#include "tools/cli.h"
#include "tools/dictionary.h"
#include "tools/symbols/function_name.h"
#include "tools/symbols/object.h"
#include "tools/symbols/scopes.h"
#include "tools/symbols/script.h"
#include "tools/symbols/variables.h"
#include "tools/symbols/wrapper_hint.h"

struct hw_build {
	struct hw_module_identity identity; /* a copy, since it outlives the recording */
	bool opened;
	struct hw_object object;
	struct hw_scopes *scopes;
	struct hw_dictionary addresses;
	struct hw_frame_names *answers; /* for each of those */
	struct hw_frame_name nameless;
	struct hw_dictionary script_names;
	struct hw_script **scripts; /* for each of those; NULL without a source map */
};

static struct hw_dictionary identities;
static struct hw_build **builds; /* for each of those */
static size_t user_count;

static void close_build(struct hw_build *build)
{
	for (uint32_t i = 0; i < build->addresses.count; i++) {
		for (size_t call = 0; !build->identity.named && call < build->answers[i].count;
		     call++)
			free((void *)build->answers[i].calls[call].function);
		free((void *)build->answers[i].calls);
	}
	for (uint32_t i = 0; i < build->script_names.count; i++)
		hw_script_close(build->scripts[i]);
	free(build->scripts);
	hw_dictionary_free(&build->script_names);
	free(build->answers);
	hw_dictionary_free(&build->addresses);
	hw_scopes_close(build->scopes);
	hw_object_close(&build->object);
	free((void *)build->identity.path);
	free(build);
}

void hw_builds_retain(void)
{
	user_count++;
}

void hw_builds_release(void)
{
	if (--user_count > 0)
		return;
	for (uint32_t i = 0; i < identities.count; i++)
		close_build(builds[i]);
	hw_dictionary_free(&identities);
}

struct hw_build *hw_build_of(const struct hw_module_identity *identity)
{
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];
	uint32_t count = identities.count;

	hw_build_id_text(identity, id);
	uint32_t number = hw_dictionary_format(&identities, "%d %s %" PRIu64 " %" PRIu64 " %s",
					       identity->named, id, *id ? 0 : identity->file_bytes,
					       *id ? 0 : identity->file_mtime_ns, identity->path);
	if (number < count)
		return builds[number];

	struct hw_build *build = hw_need(calloc(1, sizeof *build));
	build->identity = *identity;
	build->identity.path = hw_format("%s", identity->path);
	build->nameless.wrapper_hint =
		hw_wrapper_hint_of(NULL, NULL, hw_module_name(identity), NULL);
	hw_check_memory(HW_APPEND(builds, count, build));
	return build;
}

static bool find(struct hw_build *build, const char *const *directories)
{
	if (!build->opened && !build->identity.named) {
		hw_object_open(&build->object, &build->identity, directories);
		build->scopes = build->object.module ? hw_scopes_open(build->object.module) : NULL;
	}
	build->opened = true;
	return build->object.module;
}

void hw_build_warn_once(struct hw_build *build)
{
	if (!build->identity.named)
		hw_object_warn_missing(&build->identity);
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

static struct hw_frame_name name_call(struct hw_build *build, struct hw_scope *scope,
				      const char *symbol)
{
	Dwarf_Die *entry = scope ? &scope->function : NULL;
	const char *home = entry && !dwarf_hasattr_integrate(entry, DW_AT_external)
				   ? dwarf_decl_file(entry)
				   : NULL;
	char *function = hw_function_name(entry, symbol);

	/* As long as a recording can keep, so that keeping it changes nothing. */
	if (function && strlen(function) > HW_MAX_NAME_BYTES)
		function[HW_MAX_NAME_BYTES] = '\0';

	struct hw_frame_name name = { .function = function,
				      .file = scope ? file_of(scope) : NULL,
				      .home = home ? basename(home) : NULL,
				      .line = scope ? (uint32_t)scope->line : 0 };
	name.wrapper_hint =
		hw_wrapper_hint_of(function, name.file, hw_module_name(&build->identity), entry);
	return name;
}

static struct hw_frame_names look_up(struct hw_build *build, enum hw_frame_kind kind,
				     uint64_t address)
{
	struct hw_scope scopes[HW_MAX_INLINED];
	bool is_code = kind < HW_FRAME_VARIABLE;
	size_t count = is_code && build->scopes ? hw_scopes_at(build->scopes, address, scopes) : 0;
	struct hw_frame_name *calls = hw_need(calloc(count ?: 1, sizeof *calls));

	if (!is_code)
		*calls = (struct hw_frame_name){ .function = hw_variable_at(
							 &build->object, address,
							 kind == HW_FRAME_THREAD_VARIABLE),
						 .wrapper_hint = HW_HINT_USER };
	for (size_t i = 0; is_code && i < (count ?: 1); i++)
		calls[i] = name_call(build, count ? &scopes[i] : NULL,
				     i + 1 >= count ? hw_object_symbol_at(&build->object, address)
						    : NULL);
	return (struct hw_frame_names){ calls, (uint8_t)(count ?: 1), HW_NAMES_FOUND };
}

/* With no calls, unless a source map covers the frame. */
static struct hw_frame_names translate(struct hw_build *build, const struct hw_frame_name *frame,
				       const char *const *directories)
{
	uint32_t count = build->script_names.count;
	uint32_t script = hw_dictionary_format(&build->script_names, "%u %s", frame->script_bytes,
					       frame->file);
	struct hw_frame_name *call = hw_need(malloc(sizeof *call));

	if (script == count)
		hw_check_memory(
			HW_APPEND(build->scripts, count, hw_script_open(frame, directories)));
	return (struct hw_frame_names){
		call,
		build->scripts[script] && hw_script_translate(build->scripts[script], frame, call),
		HW_NAMES_FOUND
	};
}

static struct hw_frame_names original_of(struct hw_build *build, struct hw_frame_names generated,
					 const char *const *directories)
{
	const struct hw_frame_name *frame = generated.calls;
	uint32_t count = build->addresses.count;
	uint32_t number = hw_dictionary_format(&build->addresses, "%u %u %u %d %s %s", frame->line,
					       frame->column, frame->script_bytes,
					       frame->wrapper_hint, frame->function, frame->file);

	if (number == count)
		hw_check_memory(
			HW_APPEND(build->answers, count, translate(build, frame, directories)));
	return build->answers[number].count ? build->answers[number] : generated;
}

/* A line is worth more than a function, and that more than nothing. A variable has no line. */
static int worth_of(const struct hw_frame_name *name, enum hw_frame_kind kind)
{
	if (name->file || (name->function && kind >= HW_FRAME_VARIABLE))
		return 2;
	return name->function != NULL;
}

struct hw_frame_names hw_build_names(struct hw_build *build, const struct hw_recording *recording,
				     uint32_t frame, const char *const *directories)
{
	static const struct hw_frame_name unknown_variable = { .wrapper_hint = HW_HINT_USER };
	const struct hw_recorded_frame *recorded = &recording->frames[frame];
	struct hw_frame_names best = { recorded->kind >= HW_FRAME_VARIABLE ? &unknown_variable
									   : &build->nameless,
				       1, HW_NAMES_MISSING };
	int worth = -1;

	if (recorded->name_count) {
		best = (struct hw_frame_names){ &recording->names[recorded->first_name],
						recorded->name_count, HW_NAMES_KEPT };
		worth = worth_of(best.calls, recorded->kind);
	}
	if (build->identity.named && best.calls->column && best.calls->script_bytes &&
	    best.calls->function && best.calls->file)
		return original_of(build, best, directories);
	if (worth == 2 || !find(build, directories))
		return best;

	uint64_t address = hw_frame_address(recording, frame);
	uint32_t count = build->addresses.count;
	uint32_t number =
		hw_dictionary_format(&build->addresses, "%d %" PRIx64, recorded->kind, address);
	if (number == count)
		hw_check_memory(
			HW_APPEND(build->answers, count, look_up(build, recorded->kind, address)));

	const struct hw_frame_names *found = &build->answers[number];
	return worth_of(found->calls, recorded->kind) > worth ? *found : best;
}
