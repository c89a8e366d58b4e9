/*
 * alloc/recorder/output.h: the recording's file: claimed, appended to, and kept under max_size.
 * For the recorder's thread alone. Every failure stops recording, with its reason.
 *
 * A lock on the file marks it as a live process's, for other writers and for readers.
 */
#pragma once
#include <limits.h>
#include <sys/types.h>

#include "alloc/base/pages.h"
#include "stats/format/thin.h"

struct hw_output {
	int file, directory;
	ino_t inode;
	bool cleared; /* we removed what was at the path, so a file there now is ours, whoever owns
			 it */
	char path[PATH_MAX];
	uint64_t bytes;
	/* Kept up to date by the journal, for thinning. */
	uint64_t snapshots, last_us;
	uint32_t bucket_count;

	struct hw_thin *thin; /* while a thinner copy is being made */
	uint64_t thin_at_bytes, bytes_at_last_slice;
	char copy_name[48];
	struct hw_scratch scratch;
};

bool hw_output_open(struct hw_output *output);
/* On a new thread, after the old one's descriptors went with it. */
bool hw_output_reopen(struct hw_output *output);
hw_sink hw_output_append;
/* After a snapshot: checks that the file is still there, and does a slice of any thinning. */
void hw_output_tend(struct hw_output *output);
/* Gives up an unfinished copy. The thread closes the descriptors. */
void hw_output_leave(struct hw_output *output);
