/* stats/format/lines.h: the kernel's text files, read without the heap. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void hw_line_visitor(void *context, char *line);

/* From the file's start. Lines of over 8 KiB are left out. Returns 0 or a negative errno. */
int hw_lines_read(int file, hw_line_visitor *visit, void *context);
/* The same, but gives up with -E2BIG soon after `most` lines. */
int hw_lines_read_some(int file, size_t most, hw_line_visitor *visit, void *context);
int hw_lines_read_path(const char *path, hw_line_visitor *visit, void *context);

/* For files of "name value" lines. A list ends with a null name; the name "" takes any line. */
struct hw_field {
	const char *name;
	uint64_t *value; /* in bytes, if the line says kB; untouched if there is no such number */
};

hw_line_visitor hw_lines_take_fields;
