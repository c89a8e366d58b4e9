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

/* Reads no more than a file's first bytes. False if they are not a recording's. */
bool hw_facts_read(int directory, const char *name, uint64_t facts[HW_FACTS]);
/* By their pids and births: 2 if the elder is a process's parent, 1 if its founder, or else 0. */
int hw_kinship(const uint64_t facts[HW_FACTS], const uint64_t elder[HW_FACTS]);
