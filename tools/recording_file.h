/* tools/recording_file.h: a recording, read from a file that may still be growing. */
#pragma once
#include "stats/recording/reader.h"

/* Whether a reader would see the writer's lock. Where not, recent writes stand in for it. */
enum hw_locks {
	HW_LOCKS_UNKNOWN, /* so it goes by the kind of file system */
	HW_LOCKS_SHARED,
	HW_LOCKS_UNSHARED
};

struct hw_recording_file {
	struct hw_recording recording;
	bool being_written;
	size_t bytes;
	char problem[256];
};

/* False, with a `problem` and nothing to free, if it cannot be read. "-" is standard input. */
bool hw_recording_file_read_with(struct hw_recording_file *file, const char *path,
				 enum hw_locks locks);
/* The same, for a file that was written on this machine. */
bool hw_recording_file_read(struct hw_recording_file *file, const char *path);
void hw_recording_file_free(struct hw_recording_file *file);
/* "exit", "running" or "cut". */
const char *hw_recording_file_ending(const struct hw_recording_file *file);

/* Each of these only glances at a file, and is false if it cannot. */
bool hw_path_is_recording(const char *path);
bool hw_path_is_being_written(const char *path);
