/*
 * stats/format/encoder.h: buffers records and hands them, whole, to a sink. Allocates nothing.
 *
 * The sink's first error sticks and later output is dropped, so callers check only at a flush.
 */
#pragma once
#include "stats/format/wire.h"

/* Returns 0 or a negative errno. */
typedef int hw_sink(void *context, const uint8_t *bytes, size_t count);

struct hw_encoder {
	hw_sink *sink;
	void *context;
	int error;
	int open_table; /* the table whose record is still taking rows, or -1 */
	size_t used, record_start;
	uint8_t buffer[HW_MAX_PAYLOAD_BYTES + HW_RECORD_HEADER_BYTES];
};

struct hw_module_identity {
	uint64_t bias;                      /* run-time address less the address in the file */
	uint64_t file_bytes, file_mtime_ns; /* tell a rebuild where there is no build ID */
	size_t build_id_bytes;
	uint8_t build_id[HW_MAX_BUILD_ID_BYTES];
	const char *path;
	bool named; /* no object file: the path is a script's, a package's or a mapping's name */
};

/* One function's part in a frame, kept as text. Any of the texts may be NULL. */
struct hw_frame_name {
	const char *function, *file;
	const char *home;   /* the file that a function is private to, which tells it from its
			       namesakes */
	const char *module; /* in place of the frame's own, as for a package within a bundle */
	uint32_t line;
	enum hw_wrapper_hint wrapper_hint;
	/* Of a script that a source map may yet translate; or 0. The size tells it from a rebuild.
	 */
	uint32_t column, script_bytes;
};

void hw_encoder_init(struct hw_encoder *encoder, hw_sink *sink, void *context);
int hw_encoder_flush(struct hw_encoder *encoder);
/* A sink for a descriptor; the context points to it. */
int hw_sink_descriptor(void *descriptor, const uint8_t *bytes, size_t count);

void hw_encode_file_header(struct hw_encoder *encoder);
void hw_encode_numbers(struct hw_encoder *encoder, enum hw_record_kind kind,
		       const uint64_t *numbers, size_t count);
void hw_encode_text(struct hw_encoder *encoder, enum hw_text_key key, const char *text);
void hw_encode_module(struct hw_encoder *encoder, const struct hw_module_identity *module);
/* `place` counts a frame's calls from the innermost, which is 0 and replaces any earlier names. */
void hw_encode_name(struct hw_encoder *encoder, uint32_t frame, unsigned place,
		    const struct hw_frame_name *name);
/* A frame as a channel's journal has it, with its name, which may be NULL. */
void hw_encode_channel_frame(struct hw_encoder *encoder, uint32_t module, uint64_t address,
			     enum hw_frame_kind kind, const struct hw_frame_name *name);
/* Numbers, then at most three texts. A NULL text reads back as an empty one. */
void hw_encode_fields(struct hw_encoder *encoder, enum hw_record_kind kind, const uint64_t *numbers,
		      size_t count, const char *const *texts, size_t text_count);
void hw_encode_row(struct hw_encoder *encoder, enum hw_table table, uint64_t id,
		   const uint64_t *values);
void hw_encode_copy(struct hw_encoder *encoder, const struct hw_record *record);

unsigned hw_table_columns(enum hw_table table);
