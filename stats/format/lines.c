#include "stats/format/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int hw_lines_read_some(int file, size_t most, hw_line_visitor *visit, void *context)
{
	char buffer[8192];
	size_t held = 0, lines = 0;
	bool overlong = false;

	for (off_t offset = 0; lines <= most;) {
		ssize_t count = pread(file, buffer + held, sizeof buffer - held, offset);
		if (count <= 0)
			return count < 0 ? -errno : 0;
		offset += count;

		char *line = buffer, *end = buffer + held + count, *newline;
		for (; (newline = memchr(line, '\n', (size_t)(end - line)));
		     line = newline + 1, lines++) {
			*newline = '\0';
			if (!overlong)
				visit(context, line);
			overlong = false;
		}
		held = (size_t)(end - line) % sizeof buffer;
		overlong |= end - line == sizeof buffer;
		memmove(buffer, line, held);
	}
	return -E2BIG;
}

int hw_lines_read(int file, hw_line_visitor *visit, void *context)
{
	return hw_lines_read_some(file, SIZE_MAX, visit, context);
}

int hw_lines_read_path(const char *path, hw_line_visitor *visit, void *context)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return -errno;
	int error = hw_lines_read(file, visit, context);
	close(file);
	return error;
}

void hw_lines_take_fields(void *fields, char *line)
{
	for (const struct hw_field *field = fields; field->name; field++) {
		if (*field->name && *field->name != *line)
			continue;

		size_t length = strlen(field->name);
		char *unit;
		if (strncmp(line, field->name, length) != 0)
			continue;
		uint64_t value = strtoull(line + length, &unit, 10);
		if (unit != line + length)
			*field->value = strcmp(unit, " kB") == 0 ? value * 1024 : value;
	}
}
