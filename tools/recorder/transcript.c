#include "tools/recorder/transcript.h"

#include <sys/param.h>

#include "stats/array.h"

#define RECORD_BYTES (HW_RECORD_HEADER_BYTES + HW_MAX_PAYLOAD_BYTES)

const char *hw_transcript_text(struct hw_cursor *payload, char text[HW_MAX_NAME_BYTES])
{
	struct hw_cursor bytes = hw_cursor_bytes(payload);

	*(char *)mempcpy(text, bytes.at, MIN(hw_cursor_left(&bytes), HW_MAX_NAME_BYTES - 1)) = '\0';
	return text;
}

/* Returns its length with its header, or 0. */
static uint32_t copy_record(struct hw_transcript *transcript, uint32_t offset,
			    uint8_t bytes[RECORD_BYTES], struct hw_record *record)
{
	uint32_t length;

	if (!hw_view_copy(transcript->view, HW_ARRAY_JOURNAL, offset, sizeof length, &length) ||
	    length > HW_MAX_PAYLOAD_BYTES)
		return 0;
	length += HW_RECORD_HEADER_BYTES;
	return hw_view_copy(transcript->view, HW_ARRAY_JOURNAL, offset, length, bytes) &&
			       hw_wire_next(&(struct hw_cursor){ bytes, bytes + length, false },
					    record) == 0
		       ? length
		       : 0;
}

/* A bad cursor if the record is no longer there. */
static struct hw_cursor payload_of(struct hw_transcript *transcript,
				   const struct hw_definition *definition,
				   uint8_t bytes[RECORD_BYTES])
{
	struct hw_record record;

	return copy_record(transcript, definition->offset, bytes, &record)
		       ? record.payload
		       : (struct hw_cursor){ bytes, bytes, true };
}

static bool add_bucket(struct hw_transcript *transcript, struct hw_cursor *payload)
{
	uint64_t stack = hw_cursor_number(payload);
	uint64_t size_class = hw_cursor_number(payload);
	uint64_t label = hw_cursor_number(payload);
	uint64_t memory_kind = hw_cursor_number(payload);
	const struct hw_known_bucket bucket = { .stack = (uint32_t)stack,
						.label = (uint32_t)label,
						.size_class = (uint8_t)size_class,
						.memory_kind = (uint8_t)memory_kind,
						.resized = hw_cursor_number(payload) };

	return stack < transcript->stacks.count && size_class < HW_CLASSES &&
	       label <= transcript->labels.count && memory_kind < HW_MEMORY_KINDS &&
	       transcript->bucket_count < HW_MAX_DEFINITIONS &&
	       HW_APPEND(transcript->buckets, transcript->bucket_count, bucket) == 0;
}

static bool add_definition(struct hw_transcript *transcript, enum hw_record_kind kind)
{
	__typeof__(transcript->modules) *table = kind == HW_RECORD_MODULE  ? &transcript->modules
						 : kind == HW_RECORD_FRAME ? &transcript->frames
						 : kind == HW_RECORD_STACK ? &transcript->stacks
									   : &transcript->labels;

	return table->count < HW_MAX_DEFINITIONS &&
	       HW_APPEND(table->list, table->count,
			 (struct hw_definition){ transcript->read_bytes, 0 }) == 0;
}

bool hw_transcript_catch_up(struct hw_transcript *transcript, hw_notice_taker *take, void *context)
{
	uint32_t end = hw_view_length(transcript->view, HW_ARRAY_JOURNAL, HW_MAX_FILE_BYTES);
	uint64_t inherited_bytes = HW_LOAD(transcript->view->header->inherited_journal_bytes);
	uint8_t bytes[RECORD_BYTES];
	struct hw_record record;

	for (uint32_t length; transcript->read_bytes < end; transcript->read_bytes += length) {
		if (!(length = copy_record(transcript, transcript->read_bytes, bytes, &record)))
			return false;
		switch (record.kind) {
		case HW_RECORD_MODULE:
		case HW_RECORD_FRAME:
		case HW_RECORD_STACK:
		case HW_RECORD_LABEL:
			if (!add_definition(transcript, record.kind))
				return false;
			break;
		case HW_RECORD_BUCKET:
			if (!add_bucket(transcript, &record.payload))
				return false;
			break;
		default:
			if (take &&
			    !take(context, &record, transcript->read_bytes < inherited_bytes))
				return true;
		}
	}
	return true;
}

void hw_transcript_free(struct hw_transcript *transcript)
{
	free(transcript->modules.list);
	free(transcript->frames.list);
	free(transcript->stacks.list);
	free(transcript->labels.list);
	free(transcript->buckets);
}

/* `address` is made relative if it is to be. */
static uint32_t translate_module(struct hw_transcript *transcript, uint64_t index,
				 uint64_t *address)
{
	if (index >= transcript->modules.count)
		return 0;

	struct hw_definition *definition = &transcript->modules.list[index];
	if (definition->number && !transcript->is_shared)
		return definition->number;

	uint8_t bytes[RECORD_BYTES];
	char path[HW_MAX_NAME_BYTES];
	struct hw_cursor payload = payload_of(transcript, definition, bytes);
	struct hw_module_identity module = { .bias = hw_cursor_number(&payload) };
	module.file_bytes = hw_cursor_number(&payload);
	module.file_mtime_ns = hw_cursor_number(&payload);
	struct hw_cursor build_id = hw_cursor_bytes(&payload);
	module.build_id_bytes = MIN(hw_cursor_left(&build_id), HW_MAX_BUILD_ID_BYTES);
	memcpy(module.build_id, build_id.at, module.build_id_bytes);
	module.path = hw_transcript_text(&payload, path);
	module.named = hw_cursor_number(&payload);
	if (transcript->is_shared) {
		*address -= module.bias;
		module.bias = 0;
	}
	if (!definition->number && !payload.bad)
		definition->number = hw_catalogue_module(transcript->catalogue, &module);
	return definition->number;
}

uint32_t hw_transcript_frame(struct hw_transcript *transcript, uint64_t index)
{
	if (index >= transcript->frames.count)
		return 0;

	struct hw_definition *definition = &transcript->frames.list[index];
	if (definition->number)
		return definition->number;

	uint8_t bytes[RECORD_BYTES];
	char texts[3][HW_MAX_NAME_BYTES];
	struct hw_cursor payload = payload_of(transcript, definition, bytes);
	uint64_t module = hw_cursor_number(&payload);
	uint64_t address = hw_cursor_number(&payload);
	uint64_t kind = hw_cursor_number(&payload);
	struct hw_frame_name name = { .function = NULL };
	if (hw_cursor_left(&payload) > 0) {
		name.wrapper_hint = (uint8_t)hw_cursor_number(&payload);
		name.line = (uint32_t)hw_cursor_number(&payload);
		name.column = (uint32_t)hw_cursor_number(&payload);
		name.script_bytes = (uint32_t)hw_cursor_number(&payload);
		name.function = hw_transcript_text(&payload, texts[0]);
		name.file = hw_transcript_text(&payload, texts[1]);
		name.home = hw_transcript_text(&payload, texts[2]);
	}
	module = payload.bad ? 0 : translate_module(transcript, module, &address);
	return definition->number =
		       hw_catalogue_frame(transcript->catalogue, (uint32_t)module, address,
					  (uint8_t)kind, name.function ? &name : NULL);
}

void hw_transcript_add_frames(struct hw_transcript *transcript,
			      const struct hw_known_bucket *bucket, struct hw_frame_list *frames)
{
	uint8_t bytes[RECORD_BYTES];
	struct hw_cursor payload =
		payload_of(transcript, &transcript->stacks.list[bucket->stack], bytes);

	frames->truncated = hw_cursor_number(&payload);
	while (hw_cursor_left(&payload) > 0) {
		uint32_t frame =
			frames->depth < HW_MAX_DEPTH
				? hw_transcript_frame(transcript, hw_cursor_number(&payload))
				: 0;

		if (!frame) {
			frames->truncated = true;
			return;
		}
		frames->numbers[frames->depth++] = frame;
	}
}

static uint32_t translate_label(struct hw_transcript *transcript, struct hw_definition *definition)
{
	uint8_t bytes[RECORD_BYTES];
	char text[HW_MAX_NAME_BYTES];

	if (!definition->number) {
		struct hw_cursor payload = payload_of(transcript, definition, bytes);

		definition->number = hw_catalogue_label(transcript->catalogue,
							hw_transcript_text(&payload, text));
	}
	return definition->number;
}

uint32_t hw_transcript_bucket(struct hw_transcript *transcript, uint64_t id)
{
	struct hw_known_bucket *bucket = hw_transcript_known(transcript, id);

	if (!bucket || bucket->number)
		return bucket ? bucket->number : 0;

	struct hw_frame_list frames = { .depth = 0 };
	struct hw_bucket_traits traits = { 0, bucket->size_class, bucket->memory_kind,
					   bucket->resized };
	/* A census finds a mapping's bucket by its content. The others each have their counters. */
	bool stays_apart = !transcript->is_shared && HW_BLOCK_KINDS >> bucket->memory_kind & 1;
	if (bucket->label)
		traits.label =
			translate_label(transcript, &transcript->labels.list[bucket->label - 1]);
	hw_transcript_add_frames(transcript, bucket, &frames);
	return bucket->number = hw_catalogue_bucket(transcript->catalogue, &frames, &traits,
						    stays_apart ? (uint32_t)id : 0);
}
