#include "stats/format/wire.h"

#include <errno.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they are");

struct hw_cursor hw_cursor_bytes(struct hw_cursor *cursor)
{
	uint64_t count = hw_cursor_number(cursor);

	if (count > hw_cursor_left(cursor)) {
		cursor->bad = true;
		count = 0;
	}
	cursor->at += count;
	return (struct hw_cursor){ .at = cursor->at - count, .end = cursor->at };
}

bool hw_cursor_row(struct hw_cursor *cursor, uint64_t columns, struct hw_row *row)
{
	if (cursor->at == cursor->end)
		return false;
	*row = (struct hw_row){ .id = hw_cursor_number(cursor) };
	for (uint64_t column = 0; column < columns && !cursor->bad; column++) {
		uint64_t value = hw_cursor_number(cursor);

		if (column < HW_MAX_COLUMNS)
			row->values[column] = value;
	}
	return !cursor->bad;
}

static uint64_t stir(uint64_t state, uint64_t word)
{
	state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return state ^ state >> 32;
}

uint32_t hw_wire_checksum(const uint8_t *bytes, size_t count)
{
	uint64_t state = stir(0, count), word;

	for (; count >= sizeof word; count -= sizeof word, bytes += sizeof word) {
		memcpy(&word, bytes, sizeof word);
		state = stir(state, word);
	}
	word = 0;
	memcpy(&word, bytes, count);
	return (uint32_t)stir(state, word);
}

uint32_t hw_wire_version(const uint8_t *bytes, size_t count)
{
	uint32_t version = 0;

	if (count >= HW_FILE_HEADER_BYTES && memcmp(bytes, HW_MAGIC, HW_MAGIC_BYTES) == 0)
		memcpy(&version, bytes + HW_MAGIC_BYTES, sizeof version);
	return version;
}

int hw_wire_next(struct hw_cursor *input, struct hw_record *record)
{
	uint32_t length, checksum;

	if (hw_cursor_left(input) < HW_RECORD_HEADER_BYTES)
		return -ENODATA;
	memcpy(&length, input->at, sizeof length);
	memcpy(&checksum, input->at + 4, sizeof checksum);
	if (length > HW_MAX_PAYLOAD_BYTES)
		return -EBADMSG;
	if (hw_cursor_left(input) - HW_RECORD_HEADER_BYTES < length)
		return -ENODATA;
	if (hw_wire_checksum(input->at + 8, length + 1) != checksum)
		return -EBADMSG;

	record->kind = input->at[8];
	input->at += HW_RECORD_HEADER_BYTES + length;
	record->payload = (struct hw_cursor){ .at = input->at - length, .end = input->at };
	return 0;
}
