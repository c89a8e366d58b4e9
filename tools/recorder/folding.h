/*
 * tools/recorder/folding.h: one recording for all of a family's short-lived children.
 *
 * Its live bytes and its heap are those of the mean child as it ended. Its frees are the sum of
 * all, so that rates are the family's.
 */
#pragma once
#include "stats/format/process.h"
#include "tools/recorder/snapshots.h"

struct hw_folding {
	struct hw_store *store;
	const struct hw_settings *settings;
	int founder_pid;
	unsigned spared[2]; /* how many were not folded: those without a recording, and with one */
	struct hw_folded *folded;
	int64_t due_ns; /* of its next snapshot, or 0 */
};

/* A short-lived child has ended. Tells whether it was folded; the first few are not. */
bool hw_folding_offer(struct hw_folding *folding, struct hw_view *view, int pid,
		      const struct hw_process *process, bool had_recording);
void hw_folding_write(struct hw_folding *folding);
void hw_folding_close(struct hw_folding *folding);
