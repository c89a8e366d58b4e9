#include "stats/format/encoder.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* Small records keep the loss small when a file is damaged, and fit the smallest max_size. */
#define ROWS_RECORD_BYTES 4096

unsigned hw_table_columns(enum hw_table table)
{
	static const unsigned columns[HW_TABLES] = {
		[HW_TABLE_FACTS] = 1,
		[HW_TABLE_SLABS] = HW_SLAB_COLUMNS,
		[HW_TABLE_GAUGES] = 1,
		[HW_TABLE_BINS] = HW_BIN_COLUMNS,
		[HW_TABLE_COUNTS] = HW_COUNTS,
		[HW_TABLE_SURVEY] = HW_SURVEY_COLUMNS,
		[HW_TABLE_LIFETIMES] = HW_LIFETIMES,
		[HW_TABLE_COHORTS] = HW_COHORT_COLUMNS,
		[HW_TABLE_ARENAS] = HW_ARENA_COLUMNS,
	};
	return columns[table];
}

void hw_encoder_init(struct hw_encoder *encoder, hw_sink *sink, void *context)
{
	encoder->sink = sink;
	encoder->context = context;
	encoder->error = 0;
	encoder->open_table = -1;
	encoder->used = 0;
}

int hw_sink_descriptor(void *descriptor, const uint8_t *bytes, size_t count)
{
	while (count > 0) {
		ssize_t written = write(*(int *)descriptor, bytes, count);

		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			return written < 0 ? -errno : -ENOSPC;
		bytes += written;
		count -= (size_t)written;
	}
	return 0;
}

static void put_number(struct hw_encoder *encoder, uint64_t value)
{
	uint8_t *at = encoder->buffer + encoder->used;

	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at++ = (uint8_t)value;
	encoder->used = (size_t)(at - encoder->buffer);
}

static void put_raw(struct hw_encoder *encoder, const void *bytes, size_t count)
{
	memcpy(encoder->buffer + encoder->used, bytes, count);
	encoder->used += count;
}

static void put_bytes(struct hw_encoder *encoder, const void *bytes, size_t count)
{
	put_number(encoder, count);
	put_raw(encoder, bytes, count);
}

static void seal(struct hw_encoder *encoder)
{
	uint8_t *record = encoder->buffer + encoder->record_start;
	uint32_t length =
		(uint32_t)(encoder->used - encoder->record_start - HW_RECORD_HEADER_BYTES);
	uint32_t checksum = hw_wire_checksum(record + 8, length + 1);

	memcpy(record, &length, sizeof length);
	memcpy(record + 4, &checksum, sizeof checksum);
	encoder->open_table = -1;
}

int hw_encoder_flush(struct hw_encoder *encoder)
{
	if (encoder->open_table >= 0)
		seal(encoder);
	if (!encoder->error && encoder->used > 0)
		encoder->error = encoder->sink(encoder->context, encoder->buffer, encoder->used);
	encoder->used = 0;
	return encoder->error;
}

static void begin(struct hw_encoder *encoder, unsigned kind, size_t most_bytes)
{
	if (encoder->open_table >= 0)
		seal(encoder);
	if (encoder->used + most_bytes > HW_MAX_PAYLOAD_BYTES / 2)
		hw_encoder_flush(encoder);
	encoder->record_start = encoder->used;
	encoder->used += HW_RECORD_HEADER_BYTES;
	encoder->buffer[encoder->used - 1] = (uint8_t)kind;
}

void hw_encode_file_header(struct hw_encoder *encoder)
{
	uint32_t version = HW_FORMAT_VERSION;

	put_raw(encoder, HW_MAGIC, HW_MAGIC_BYTES);
	put_raw(encoder, &version, sizeof version);
}

static size_t length_of(const char *text)
{
	return text ? strnlen(text, HW_MAX_NAME_BYTES) : 0;
}

/* Leaves the record open, with room for two more numbers. */
static void put_fields(struct hw_encoder *encoder, enum hw_record_kind kind,
		       const uint64_t *numbers, size_t count, const char *const *texts,
		       size_t text_count)
{
	size_t most_bytes = (count + text_count + 2) * HW_MAX_NUMBER_BYTES;

	for (size_t i = 0; i < text_count; i++)
		most_bytes += length_of(texts[i]);
	begin(encoder, kind, most_bytes);
	for (size_t i = 0; i < count; i++)
		put_number(encoder, numbers[i]);
	for (size_t i = 0; i < text_count; i++)
		put_bytes(encoder, texts[i] ?: "", length_of(texts[i]));
}

void hw_encode_fields(struct hw_encoder *encoder, enum hw_record_kind kind, const uint64_t *numbers,
		      size_t count, const char *const *texts, size_t text_count)
{
	put_fields(encoder, kind, numbers, count, texts, text_count);
	seal(encoder);
}

void hw_encode_numbers(struct hw_encoder *encoder, enum hw_record_kind kind,
		       const uint64_t *numbers, size_t count)
{
	hw_encode_fields(encoder, kind, numbers, count, NULL, 0);
}

void hw_encode_name(struct hw_encoder *encoder, uint32_t frame, unsigned place,
		    const struct hw_frame_name *name)
{
	const uint64_t numbers[] = { frame, place, name->wrapper_hint, name->line };
	const char *const texts[] = { name->function, name->file, name->home, name->module };

	put_fields(encoder, HW_RECORD_NAME, numbers, 4, texts,
		   name->module || name->column ? 4 : 3);
	if (name->column) {
		put_number(encoder, name->column);
		put_number(encoder, name->script_bytes);
	}
	seal(encoder);
}

void hw_encode_channel_frame(struct hw_encoder *encoder, uint32_t module, uint64_t address,
			     enum hw_frame_kind kind, const struct hw_frame_name *name)
{
	if (!name)
		hw_encode_numbers(encoder, HW_RECORD_FRAME, (uint64_t[]){ module, address, kind },
				  3);
	else
		hw_encode_fields(encoder, HW_RECORD_FRAME,
				 (uint64_t[]){ module, address, kind, name->wrapper_hint,
					       name->line, name->column, name->script_bytes },
				 7, (const char *[]){ name->function, name->file, name->home }, 3);
}

void hw_encode_text(struct hw_encoder *encoder, enum hw_text_key key, const char *text)
{
	hw_encode_fields(encoder, HW_RECORD_TEXT, &(uint64_t){ key }, 1, &text, 1);
}

void hw_encode_module(struct hw_encoder *encoder, const struct hw_module_identity *module)
{
	size_t length = strnlen(module->path, PATH_MAX);

	begin(encoder, HW_RECORD_MODULE, length + HW_MAX_BUILD_ID_BYTES + 6 * HW_MAX_NUMBER_BYTES);
	put_number(encoder, module->bias);
	put_number(encoder, module->file_bytes);
	put_number(encoder, module->file_mtime_ns);
	put_bytes(encoder, module->build_id, module->build_id_bytes);
	put_bytes(encoder, module->path, length);
	put_number(encoder, module->named);
	seal(encoder);
}

void hw_encode_row(struct hw_encoder *encoder, enum hw_table table, uint64_t id,
		   const uint64_t *values)
{
	unsigned columns = hw_table_columns(table);

	if (encoder->open_table != (int)table ||
	    encoder->used - encoder->record_start > ROWS_RECORD_BYTES) {
		begin(encoder, HW_RECORD_ROWS,
		      ROWS_RECORD_BYTES + (HW_MAX_COLUMNS + 1) * HW_MAX_NUMBER_BYTES);
		put_number(encoder, table);
		put_number(encoder, columns);
		encoder->open_table = (int)table;
	}
	put_number(encoder, id);
	for (unsigned column = 0; column < columns; column++)
		put_number(encoder, values[column]);
}

void hw_encode_copy(struct hw_encoder *encoder, const struct hw_record *record)
{
	begin(encoder, record->kind, hw_cursor_left(&record->payload));
	put_raw(encoder, record->payload.at, hw_cursor_left(&record->payload));
	seal(encoder);
}
