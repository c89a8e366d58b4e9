/*
 * tools/recorder/store.h: the directory of a family's recordings: their names, which earlier files
 * are kept, and `max_total_size`. docs/reference/settings.md has the rules.
 */
#pragma once
#include <limits.h>
#include <stdbool.h>

#include "stats/format/greeting.h"

struct hw_store {
	int directory;
	char path[PATH_MAX];        /* of the directory, with a slash at its end */
	char pattern[NAME_MAX + 1]; /* of the names in it */
	bool names_program, has_failed_daemon;
	bool keeps_all; /* the new recording will say too little to replace one that ended well */
	uint64_t most_bytes;
	/* In the files that this recorder is writing; and in the ended ones, as far as it knows. */
	uint64_t live_bytes, ended_bytes;
	unsigned ends_since_sweep, output_count;
	struct hw_output *outputs;
	int launchers_file; /* of a founder that soon ended well, and may have left a daemon; or -1
			     */
};

/* A store that could not be opened gives this error at every claim. Returns 0 or a negative errno.
 */
int hw_store_open(struct hw_store *store, const struct hw_charter *charter, uint64_t most_bytes);
/* The founder's name has no pid in it unless the pattern has. Returns 0 or -ENAMETOOLONG. */
int hw_store_name(const struct hw_store *store, const char *program, int pid, bool with_pid,
		  char name[NAME_MAX + 1]);
/* For HW_FACT_NAME_KEY. */
uint64_t hw_store_key(const struct hw_store *store, const char *name);
/*
 * Makes a new, locked file, and keeps an earlier failure that had the name. Returns its descriptor;
 * -EBUSY if a live process has the name; -EEXIST if a file that is no recording has; or an errno.
 */
int hw_store_claim(struct hw_store *store, const char *name);
/* A new file that no other process knows of. */
int hw_store_create(const struct hw_store *store, const char *name);
/* While any process holds it, the launcher's name is in use. See hw_head_stays_held. */
void hw_store_hold(const struct hw_store *store, int pid, bool holds);
