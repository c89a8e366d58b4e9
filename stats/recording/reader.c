#include "stats/recording/reader.h"

#include "stats/recording/inlining.h"

/* In the file a text takes a byte more than its length, so a block of the file's size holds all. */
static const char *take_text(struct hw_recording *recording, struct hw_cursor *payload)
{
	struct hw_cursor bytes = hw_cursor_bytes(payload);
	char *text = recording->next_text, *end = mempcpy(text, bytes.at, hw_cursor_left(&bytes));

	*end = '\0';
	recording->next_text = end + 1;
	return text;
}

static const char *take_text_or_null(struct hw_recording *recording, struct hw_cursor *payload)
{
	const char *text = take_text(recording, payload);

	return *text ? text : NULL;
}

/* A field that earlier versions lack. */
static uint64_t added_number(struct hw_cursor *payload)
{
	return hw_cursor_left(payload) > 0 ? hw_cursor_number(payload) : 0;
}

static int read_text(struct hw_recording *recording, struct hw_cursor *payload)
{
	uint64_t key = hw_cursor_number(payload);
	const char *text = take_text(recording, payload);

	if (payload->bad)
		return -EBADMSG;
	if (key == HW_TEXT_PROGRAM)
		recording->program = text;
	else if (key == HW_TEXT_ALLOCATOR_VERSION)
		recording->allocator_version = text;
	else if (key == HW_TEXT_ALLOCATOR_NAME)
		recording->allocator_name = text;
	else if (key == HW_TEXT_OOM_COUNTER_PATH)
		recording->oom_counter_path = text;
	else if (key == HW_TEXT_ISOLATED)
		recording->isolated = text;
	else if (key == HW_TEXT_TAG && recording->tag_count < HW_MAX_TAGS)
		recording->tags[recording->tag_count++] = text;
	return 0;
}

static int read_module(struct hw_recording *recording, struct hw_cursor *payload)
{
	struct hw_module_identity module = { .bias = hw_cursor_number(payload) };

	module.file_bytes = hw_cursor_number(payload);
	module.file_mtime_ns = hw_cursor_number(payload);
	struct hw_cursor build_id = hw_cursor_bytes(payload);
	module.path = take_text(recording, payload);
	module.named = added_number(payload);
	module.build_id_bytes = hw_cursor_left(&build_id);
	if (payload->bad || module.build_id_bytes > HW_MAX_BUILD_ID_BYTES)
		return -EBADMSG;
	memcpy(module.build_id, build_id.at, module.build_id_bytes);
	return HW_APPEND(recording->modules, recording->module_count, module);
}

static int read_frame(struct hw_recording *recording, struct hw_cursor *payload)
{
	uint64_t module = hw_cursor_number(payload);
	struct hw_recorded_frame frame = { .address = hw_cursor_number(payload),
					   .module = (uint32_t)module };

	frame.kind = (uint8_t)hw_cursor_number(payload);
	if (payload->bad || module >= recording->module_count)
		return -EBADMSG;
	return HW_APPEND(recording->frames, recording->frame_count, frame);
}

static int read_stack(struct hw_recording *recording, struct hw_cursor *payload)
{
	struct hw_recorded_stack stack = { (uint32_t)recording->stack_frame_count, 0,
					   hw_cursor_number(payload) };

	for (; hw_cursor_left(payload) > 0; stack.depth++) {
		uint64_t frame = hw_cursor_number(payload);

		if (stack.depth == HW_MAX_DEPTH) {
			recording->exceeded = HW_EXCESS_DEPTH;
			return -E2BIG;
		}
		if (frame >= recording->frame_count)
			return -EBADMSG;
		if (HW_APPEND(recording->stack_frames, recording->stack_frame_count,
			      (uint32_t)frame))
			return -ENOMEM;
	}
	return payload->bad ? -EBADMSG
			    : HW_APPEND(recording->stacks, recording->stack_count, stack);
}

static int read_bucket(struct hw_recording *recording, struct hw_cursor *payload)
{
	uint64_t stack = hw_cursor_number(payload);
	uint64_t size_class = hw_cursor_number(payload);
	uint64_t label = added_number(payload);
	uint64_t memory_kind = added_number(payload);
	bool mark = added_number(payload);
	struct hw_recorded_bucket bucket = {
		(uint32_t)stack,
		memory_kind == HW_MEMORY_HEAP ? (uint32_t)size_class : 0,
		(uint16_t)label,
		(uint8_t)(memory_kind < HW_MEMORY_KINDS ? memory_kind : HW_MEMORY_KINDS),
		mark && memory_kind == HW_MEMORY_HEAP,
		mark && memory_kind == HW_MEMORY_MANAGED,
		mark && memory_kind == HW_MEMORY_POOLED
	};

	if (payload->bad || stack >= recording->stack_count || size_class >= HW_CLASSES ||
	    label > recording->label_count)
		return -EBADMSG;
	return HW_APPEND(recording->buckets, recording->bucket_count, bucket);
}

static int read_name(struct hw_recording *recording, struct hw_cursor *payload)
{
	uint64_t index = hw_cursor_number(payload);
	uint64_t place = hw_cursor_number(payload);
	uint64_t wrapper_hint = hw_cursor_number(payload);
	struct hw_frame_name name = { .line = (uint32_t)hw_cursor_number(payload) & INT32_MAX,
				      .wrapper_hint = wrapper_hint <= HW_HINT_USER
							      ? (enum hw_wrapper_hint)wrapper_hint
							      : HW_HINT_UNKNOWN };

	if (payload->bad || index >= recording->frame_count || place >= HW_MAX_INLINED)
		return -EBADMSG;

	struct hw_recorded_frame *frame = &recording->frames[index];
	if (place > 0 &&
	    (place != frame->name_count || frame->first_name + place != recording->name_count))
		return -EBADMSG;
	name.function = take_text_or_null(recording, payload);
	name.file = take_text_or_null(recording, payload);
	name.home = take_text_or_null(recording, payload);
	name.module = hw_cursor_left(payload) ? take_text_or_null(recording, payload) : NULL;
	name.column = (uint32_t)added_number(payload);
	name.script_bytes = (uint32_t)added_number(payload);
	frame->first_name = (uint32_t)(recording->name_count - place);
	frame->name_count = (uint8_t)(place + 1);
	return HW_APPEND(recording->names, recording->name_count, name);
}

static int read_mark(struct hw_recording *recording, struct hw_cursor *payload)
{
	struct hw_mark mark = { .seconds = (double)hw_cursor_number(payload) / 1e6 };

	mark.name = take_text(recording, payload);
	return HW_APPEND(recording->marks, recording->mark_count, mark);
}

/* The tables that change with time are left to the replay. */
static void read_constants(struct hw_recording *recording, struct hw_cursor *payload)
{
	uint64_t table = hw_cursor_number(payload);
	uint64_t columns = hw_cursor_number(payload);
	struct hw_row row;

	while (table <= HW_TABLE_SLABS && hw_cursor_row(payload, columns, &row)) {
		if (table == HW_TABLE_FACTS && row.id < HW_FACTS)
			recording->facts[row.id] = row.values[0];
		if (table == HW_TABLE_SLABS && row.id < HW_CLASSES)
			memcpy(recording->slabs[row.id], row.values, sizeof *recording->slabs);
	}
}

static int read_snapshot(struct hw_recording *recording, struct hw_cursor *payload)
{
	double seconds = (double)hw_cursor_number(payload) / 1e6;
	size_t count = recording->snapshot_count;

	if (payload->bad || (count > 0 && seconds <= recording->snapshot_seconds[count - 1]))
		return -EBADMSG;
	return HW_APPEND(recording->snapshot_seconds, recording->snapshot_count, seconds);
}

static int read_record(struct hw_recording *recording, struct hw_record *record)
{
	struct hw_cursor *payload = &record->payload;

	switch (record->kind) {
	case HW_RECORD_TEXT:
		return read_text(recording, payload);
	case HW_RECORD_MODULE:
		return read_module(recording, payload);
	case HW_RECORD_FRAME:
		return read_frame(recording, payload);
	case HW_RECORD_STACK:
		return read_stack(recording, payload);
	case HW_RECORD_BUCKET:
		return read_bucket(recording, payload);
	case HW_RECORD_ROWS:
		read_constants(recording, payload);
		return 0;
	case HW_RECORD_SNAPSHOT:
		return read_snapshot(recording, payload);
	case HW_RECORD_NAME:
		return read_name(recording, payload);
	case HW_RECORD_LABEL:
		return HW_APPEND(recording->labels, recording->label_count,
				 take_text(recording, payload));
	case HW_RECORD_MARK:
		return read_mark(recording, payload);
	case HW_RECORD_END:
		recording->end = (uint8_t)hw_cursor_number(payload);
		recording->ending =
			recording->end == HW_END_DURATION ? HW_ENDED_DURATION : HW_ENDED_EXIT;
		return 0;
	default:
		return 0;
	}
}

static int check_counts(struct hw_recording *recording)
{
	if (recording->module_count > HW_MAX_MODULES)
		recording->exceeded = HW_EXCESS_MODULES;
	if (recording->frame_count > HW_MAX_DEFINITIONS ||
	    recording->stack_count > HW_MAX_DEFINITIONS ||
	    recording->bucket_count > HW_MAX_DEFINITIONS)
		recording->exceeded = HW_EXCESS_DEFINITIONS;
	if (recording->snapshot_count > HW_MAX_SNAPSHOTS)
		recording->exceeded = HW_EXCESS_SNAPSHOTS;
	if (recording->name_count > 4 * (size_t)HW_MAX_DEFINITIONS)
		recording->exceeded = HW_EXCESS_NAMES;
	if (recording->label_count > HW_MAX_LABELS)
		recording->exceeded = HW_EXCESS_LABELS;
	if (recording->mark_count > HW_MAX_MARKS)
		recording->exceeded = HW_EXCESS_MARKS;
	return recording->exceeded ? -E2BIG : 0;
}

int hw_recording_parse(struct hw_recording *recording, const uint8_t *bytes, size_t count)
{
	*recording =
		(struct hw_recording){ .bytes = bytes, .version = hw_wire_version(bytes, count) };
	if (recording->version == 0)
		return -EINVAL;
	if (recording->version > HW_FORMAT_VERSION)
		return -EPROTONOSUPPORT;
	/* Only the pages that are filled take any memory. */
	recording->texts = recording->next_text = malloc(count);
	if (!recording->texts)
		return -ENOMEM;

	struct hw_cursor input = { .at = bytes + HW_FILE_HEADER_BYTES, .end = bytes + count };
	int error = 0;
	while (!error) {
		struct hw_record record;

		recording->whole_bytes = (size_t)(input.at - bytes);
		if (input.at == input.end)
			break;
		error = hw_wire_next(&input, &record) ?: read_record(recording, &record) ?: check_counts(recording);
	}
	recording->torn = error == -ENODATA;
	recording->damaged = error == -EBADMSG;
	return !error || recording->torn || recording->damaged ? hw_restore_inlined_calls(recording)
							       : error;
}

void hw_recording_free(struct hw_recording *recording)
{
	free(recording->texts);
	free(recording->names);
	free(recording->labels);
	free(recording->marks);
	free(recording->modules);
	free(recording->frames);
	free(recording->stacks);
	free(recording->stack_frames);
	free(recording->buckets);
	free(recording->snapshot_seconds);
}
