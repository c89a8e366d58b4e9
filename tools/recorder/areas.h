/* tools/recorder/areas.h: the lines of /proc/PID/maps. */
#pragma once
#include "stats/format/channel.h"

struct hw_area {
	uintptr_t start, end;
	const char *name; /* a path, a name in brackets, or "" */
	unsigned long device_major, device_minor;
	bool accessible, writable, is_file;
	bool has_anonymous; /* pages may be */
	bool is_guard, looks_like_stack;
};

/* Replaces the area of the line before, which is zeroed for the first. False for a bad line. */
bool hw_area_parse(struct hw_area *area, const char *line);
/* Whether a file's pages are shared memory, which the kernel cannot write back and drop. */
bool hw_area_is_shared_memory(const struct hw_area *area);
/* NULL where a file has no name worth telling, as anonymous shared memory has none. */
const char *hw_area_path(const struct hw_area *area);
