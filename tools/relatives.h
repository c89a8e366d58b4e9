/* tools/relatives.h: finds the recordings of a process's descendants, whatever they are called. */
#pragma once
#include "stats/recording/reader.h"

/* A recording, as far as its first bytes tell. The facts are zeros if it is none. */
struct hw_kin {
	char *path;
	uint64_t facts[HW_FACTS];
};

/* The recordings in one directory, in order of birth. */
struct hw_neighbours {
	struct hw_kin *all;
	size_t count;
};

struct hw_relatives_found {
	char **paths; /* in order of birth */
	size_t count;
	char *former_path; /* of the root's own latest life before an exec, if that was no mere
			      launch */
};

/* False if it is no recording. */
bool hw_kin_read(struct hw_kin *kin);
/* Whether it may be the process's parent or founder, and no less likely than `best`, which begins
 * at 0. */
bool hw_kin_is_likelier(const struct hw_kin *process, const struct hw_kin *elder, size_t *best);
/* Whether a later run has taken the file of the process's founder. */
bool hw_kin_replaced_founder(const struct hw_kin *process, const struct hw_kin *later);
bool hw_kin_is_elder_in_family(const struct hw_kin *process, const struct hw_kin *elder);

/* Of the file at `path`. */
struct hw_neighbours hw_neighbours_read(const char *path);
void hw_neighbours_free(struct hw_neighbours *neighbours);

/* The root's whole `recording`, which may be NULL, rules out those that began after its end. */
struct hw_relatives_found hw_relatives_among(const struct hw_neighbours *neighbours,
					     const struct hw_kin *root,
					     const struct hw_recording *recording);
/* The same, for one file. */
struct hw_relatives_found hw_relatives_find(const char *path, const struct hw_recording *recording);
void hw_relatives_free(struct hw_relatives_found *found);
