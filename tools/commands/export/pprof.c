#include "tools/commands/export/pprof.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#include "stats/format/clock.h"
#include "tools/commands/export/profile.pb-c.h"
#include "tools/dictionary.h"
#include "tools/symbols/object.h"
#include "tools/views/text.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define USUAL_MEMORY_LEVEL 8
#define OWN_LABELS 5
/* Made-up addresses run from here to twice this, where no code can be. */
#define MADE_UP_START (UINT64_C(1) << 61)

struct hw_pprof {
	Pprof__Profile profile;
	struct hw_pprof_shape shape;
	struct hw_dictionary strings, functions, locations;

	/* Of the analysis that is being added. */
	const struct hw_analysis *analysis;
	size_t first_mapping;
	Pprof__Mapping **mapping_of_module;
	bool *owns_address; /* by frame */
	Pprof__Label *process_labels[HW_MAX_TAGS + OWN_LABELS];
	size_t process_label_count;
};

static void *copy_of(const void *original, size_t bytes)
{
	return memcpy(hw_need(malloc(bytes + 1)), original, bytes);
}

#define COPY(value) copy_of(&(value), sizeof(value))
#define APPEND(owner, list, element)                                                               \
	hw_check_memory(HW_APPEND((owner)->list, (owner)->n_##list, element))

/* The format wants UTF-8, and pprof prints these on a terminal. */
static int64_t string_of(struct hw_pprof *pprof, const char *text)
{
	char *safe = hw_format("%s", text ?: "");

	hw_text_make_safe(safe);
	uint32_t number = hw_dictionary_number(&pprof->strings, safe);
	free(safe);
	return number;
}

static Pprof__Kind *kind_of(struct hw_pprof *pprof, const char *name, const char *unit)
{
	Pprof__Kind kind = PPROF__KIND__INIT;

	kind.name = string_of(pprof, name);
	kind.unit = string_of(pprof, unit);
	return COPY(kind);
}

struct hw_pprof *hw_pprof_new(const struct hw_pprof_shape *shape)
{
	struct hw_pprof empty = { .profile = PPROF__PROFILE__INIT, .shape = *shape },
			*pprof = COPY(empty);

	string_of(pprof, ""); /* the format has it first */
	for (enum hw_value value = shape->first; value <= shape->last; value++)
		APPEND(&pprof->profile, kinds,
		       kind_of(pprof, hw_value_names[value],
			       value == HW_VALUE_ALLOCATIONS || value == HW_VALUE_BLOCKS
				       ? "count"
				       : "bytes"));
	pprof->profile.default_kind = string_of(pprof, hw_value_names[shape->shown_first]);
	/* The values are estimates of the whole already, and no reader may scale them. */
	pprof->profile.period_kind = kind_of(pprof, "space", "bytes");
	pprof->profile.period = 1;
	return pprof;
}

/* A recording has no segments, so a mapping runs from the load address past its last frame. */
static Pprof__Mapping *mapping_of(struct hw_pprof *pprof, size_t index)
{
	const struct hw_module_identity *module = &pprof->analysis->file.recording.modules[index];
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];

	if (pprof->mapping_of_module[index])
		return pprof->mapping_of_module[index];
	hw_build_id_text(module, id);
	mapping.id = pprof->profile.n_mappings + 1;
	mapping.start = module->named ? MADE_UP_START : module->bias;
	mapping.limit = module->named ? 2 * MADE_UP_START : module->bias;
	mapping.path = string_of(pprof, module->path);
	mapping.build_id = string_of(pprof, id);
	/* Or else pprof would name the frames again, from whatever is at the path today. */
	mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_calls =
		true;
	pprof->mapping_of_module[index] = COPY(mapping);
	APPEND(&pprof->profile, mappings, pprof->mapping_of_module[index]);
	return pprof->mapping_of_module[index];
}

static Pprof__Line *line_of(struct hw_pprof *pprof, const struct hw_call *call)
{
	char *name = hw_call_text(&pprof->analysis->file.recording, call);
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Line line = PPROF__LINE__INIT;

	function.name = string_of(pprof, name);
	function.file = string_of(pprof, call ? call->file : NULL);
	function.id = 1 + hw_dictionary_format(&pprof->functions, "%ld %ld", function.name,
					       function.file);
	if (function.id > pprof->profile.n_functions)
		APPEND(&pprof->profile, functions, COPY(function));
	line.function = function.id;
	line.line = call ? call->line : 0;
	free(name);
	return COPY(line);
}

static uint64_t address_of(const struct hw_recording *recording, uint32_t frame)
{
	const struct hw_recorded_frame *recorded = &recording->frames[frame];

	return recorded->address - (recorded->kind == HW_FRAME_CALL &&
				    recorded->address > hw_frame_module(recording, frame)->bias);
}

/*
 * Profilers tell stacks apart by their addresses alone. A frame that is known only by name has
 * none, and a library's may be those of one that was unloaded before it.
 */
static bool *find_address_owners(const struct hw_recording *recording)
{
	bool *owns = hw_need(calloc(recording->frame_count + 1, sizeof *owns));
	struct hw_dictionary addresses = { .count = 0 };
	/* Of the first module at each of those. */
	const char **paths = hw_need(calloc(recording->frame_count + 1, sizeof *paths));

	for (uint32_t frame = 0; frame < recording->frame_count; frame++) {
		const struct hw_module_identity *module = hw_frame_module(recording, frame);

		if (module->named)
			continue;

		uint32_t number =
			hw_dictionary_format(&addresses, "%lx", address_of(recording, frame));
		paths[number] = paths[number] ?: module->path;
		owns[frame] = strcmp(paths[number], module->path) == 0;
	}
	free(paths);
	hw_dictionary_free(&addresses);
	return owns;
}

/* From what the location says, so that it is the same in the next profile and in other processes.
 */
static uint64_t make_up_address(const struct hw_pprof *pprof, const Pprof__Location *location)
{
	char *const *strings = pprof->strings.texts;
	char *text = hw_format(
		"%s", location->mapping
			      ? strings[pprof->profile.mappings[location->mapping - 1]->path]
			      : "");

	for (size_t i = 0; i < location->n_lines; i++) {
		const Pprof__Line *line = location->lines[i];
		const Pprof__Function *function = pprof->profile.functions[line->function - 1];

		hw_extend(&text, "\n%s\n%s\n%ld", strings[function->name], strings[function->file],
			  line->line);
	}

	uint64_t address = MADE_UP_START + hw_text_hash(text) % MADE_UP_START;
	free(text);
	return address;
}

static void place(struct hw_pprof *pprof, Pprof__Location *location, uint32_t index,
		  size_t hidden_calls)
{
	const struct hw_recording *recording = &pprof->analysis->file.recording;
	Pprof__Mapping *mapping = mapping_of(pprof, recording->frames[index].module);
	const struct hw_call *calls;
	size_t count = hw_symbols_calls(pprof->analysis->symbols, index, &calls);

	location->mapping = mapping->id;
	location->address = pprof->owns_address[index] ? address_of(recording, index) : 0;
	mapping->limit = MAX(mapping->limit, location->address + 1);
	for (size_t i = hidden_calls; i < count; i++)
		APPEND(location, lines, line_of(pprof, &calls[i]));
}

/* HW_NOWHERE stands for the frame of a block that has no stack. */
static uint64_t location_of(struct hw_pprof *pprof, uint32_t frame, size_t hidden_calls)
{
	Pprof__Location location = PPROF__LOCATION__INIT;

	location.id = 1 + hw_dictionary_format(&pprof->locations, "%zu %u %zu",
					       pprof->first_mapping, frame, hidden_calls);
	if (location.id <= pprof->profile.n_locations)
		return location.id;
	if (frame == HW_NOWHERE)
		APPEND(&location, lines, line_of(pprof, NULL));
	else
		place(pprof, &location, frame, hidden_calls);
	location.address = location.address ?: make_up_address(pprof, &location);
	APPEND(&pprof->profile, locations, COPY(location));
	return location.id;
}

static Pprof__Label *label_of(struct hw_pprof *pprof, const char *key, const char *text)
{
	Pprof__Label label = PPROF__LABEL__INIT;

	label.key = string_of(pprof, key);
	label.text = string_of(pprof, text);
	return COPY(label);
}

static void add_labels(struct hw_pprof *pprof, Pprof__Sample *message,
		       const struct hw_recorded_bucket *bucket)
{
	const char *label = hw_recording_label(&pprof->analysis->file.recording, bucket->label);

	for (size_t i = 0; i < pprof->process_label_count; i++)
		APPEND(message, labels, pprof->process_labels[i]);
	if (label)
		APPEND(message, labels, label_of(pprof, "label", label));
	if (bucket->memory_kind == HW_MEMORY_MANAGED)
		APPEND(message, labels, label_of(pprof, "heap", "javascript"));
	if (bucket->size_class) {
		Pprof__Label *size = label_of(pprof, "bytes", NULL);

		size->number = (int64_t)hw_class_bytes(bucket->size_class);
		size->unit = size->key;
		APPEND(message, labels, size);
	}
}

static void add_sample(const struct hw_export_sample *sample, void *context)
{
	struct hw_pprof *pprof = context;
	Pprof__Sample message = PPROF__SAMPLE__INIT;
	bool has_any = false;

	for (enum hw_value value = pprof->shape.first; value <= pprof->shape.last; value++)
		has_any |= sample->values[value] > 0;
	if (!has_any)
		return;
	for (size_t depth = 0; depth < MAX(sample->depth, 1); depth++)
		APPEND(&message, locations,
		       location_of(pprof, sample->depth ? sample->frames[depth] : HW_NOWHERE,
				   depth ? 0 : sample->hidden_calls));
	message.n_values = pprof->profile.n_kinds;
	message.values = copy_of(sample->values + pprof->shape.first,
				 message.n_values * sizeof *message.values);
	add_labels(pprof, &message, sample->bucket);
	APPEND(&pprof->profile, samples, COPY(message));
}

static void label_process(struct hw_pprof *pprof, const struct hw_recording *recording)
{
	static const char *const own[OWN_LABELS] = { "program", "pid", "label", "heap", "bytes" };
	Pprof__Label **next = pprof->process_labels;
	char pid[24];

	sprintf(pid, "%lu", recording->facts[HW_FACT_PID]);
	*next++ = label_of(pprof, "program", recording->program);
	*next++ = label_of(pprof, "pid", pid);
	for (size_t i = 0; i < recording->tag_count; i++) {
		char *key = hw_format("tag_%s", recording->tags[i]), *value = key;
		const char *name = strsep(&value, ":") + strlen("tag_");

		for (size_t taken = 0; taken < OWN_LABELS; taken++)
			name = strcmp(name, own[taken]) == 0 ? key : name;
		if (value && *value)
			*next++ = label_of(pprof, name, value);
		free(key);
	}
	pprof->process_label_count = (size_t)(next - pprof->process_labels);
}

static int64_t nanoseconds(double seconds)
{
	return llround(fmin(seconds * 1e9, 0x1p62));
}

void hw_pprof_add(struct hw_pprof *pprof, const struct hw_analysis *analysis)
{
	const struct hw_recording *recording = &analysis->file.recording;
	double end_unix_seconds = (double)recording->facts[HW_FACT_START_UNIX_SECONDS] +
				  hw_profile_last(&analysis->profile)->seconds;

	pprof->analysis = analysis;
	pprof->first_mapping = pprof->profile.n_mappings;
	pprof->mapping_of_module = hw_need(calloc(recording->module_count + 1, sizeof(void *)));
	pprof->owns_address = find_address_owners(recording);
	/* pprof takes the first mapping for the program. */
	for (size_t i = 0; i < recording->module_count && recording->program; i++)
		if (strcmp(hw_module_name(&recording->modules[i]), recording->program) == 0)
			mapping_of(pprof, i);
	label_process(pprof, recording);
	hw_samples_visit(analysis, pprof->shape.with_wrappers, pprof->shape.is_scraped, add_sample,
			 pprof);
	/* It has no duration, which would make its values pass for changes over that time. */
	pprof->profile.unix_ns = pprof->shape.is_scraped ? hw_clock_ns(CLOCK_REALTIME)
							 : MAX(pprof->profile.unix_ns,
							       nanoseconds(end_unix_seconds));
	free(pprof->owns_address);
	free(pprof->mapping_of_module);
}

static void write_gzipped(FILE *out, uint8_t *bytes, size_t count)
{
	z_stream stream = { .next_in = bytes, .avail_in = (uInt)count };
	uint8_t chunk[1 << 16];
	int result;

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		hw_die("out of memory");
	do {
		stream.next_out = chunk;
		stream.avail_out = sizeof chunk;
		result = deflate(&stream, Z_FINISH);
		fwrite(chunk, 1, sizeof chunk - stream.avail_out, out);
	} while (result == Z_OK);
	deflateEnd(&stream);
}

void hw_pprof_write(FILE *out, struct hw_pprof *pprof)
{
	pprof->profile.strings = pprof->strings.texts;
	pprof->profile.n_strings = pprof->strings.count;

	size_t count = pprof__profile__get_packed_size(&pprof->profile);
	if (count > INT32_MAX)
		hw_die("the profile is larger than pprof's format allows, 2 GiB; use --focus");
	uint8_t *bytes = hw_need(malloc(count));
	write_gzipped(out, bytes, pprof__profile__pack(&pprof->profile, bytes));
	free(bytes);
}
