/* stats/format/wire.h: records as bytes. Allocates nothing, so the host's side can use it. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "stats/format/format.h"

#define HW_MAX_NUMBER_BYTES 10

/* Unread bytes. A read past the end gives zeros and sets `bad`, so check once, afterwards. */
struct hw_cursor {
	const uint8_t *at, *end;
	bool bad;
};

struct hw_record {
	uint8_t kind;
	struct hw_cursor payload;
};

struct hw_row {
	uint64_t id;
	uint64_t values[HW_MAX_COLUMNS];
};

static inline size_t hw_cursor_left(const struct hw_cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline uint64_t hw_cursor_number(struct hw_cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
		uint8_t byte = *cursor->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->bad = true;
	cursor->at = cursor->end;
	return 0;
}

struct hw_cursor hw_cursor_bytes(struct hw_cursor *cursor);
/* Reads the next row. Columns that the record lacks are zero, and extra ones are skipped. */
bool hw_cursor_row(struct hw_cursor *cursor, uint64_t columns, struct hw_row *row);

/* Of a record's kind and payload. */
uint32_t hw_wire_checksum(const uint8_t *bytes, size_t count);
/* The format version, or 0 if these bytes do not begin a recording. */
uint32_t hw_wire_version(const uint8_t *bytes, size_t count);
/* Takes one record off `input`. Returns 0, -ENODATA if it is not all there, or -EBADMSG. */
int hw_wire_next(struct hw_cursor *input, struct hw_record *record);
