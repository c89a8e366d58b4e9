/* tools/symbols/append.h: adds records to a finished recording, wholly or not at all. */
#pragma once
#include "tools/recording_file.h"

/*
 * Puts the bytes after the last whole record of the file that was read from `path`. Returns NULL,
 * or why it could not, with the file left as it was.
 */
const char *hw_append_records(const struct hw_recording_file *file, const char *path,
			      const char *bytes, size_t count);
