/* tools/relatives.h: finds the recordings of a process's descendants, whatever they are called. */
#pragma once
#include "stats/recording/reader.h"

struct hw_relatives_found {
	char **paths; /* in order of birth */
	size_t count;
};

/* Looks in the directory of `path`, which is where the process's own recording is. */
struct hw_relatives_found hw_relatives_find(const char *path, const struct hw_recording *recording);
void hw_relatives_free(struct hw_relatives_found *found);
