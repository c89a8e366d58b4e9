/*
 * tools/recorder/output.h: a recording's file: appended to, and kept under max_size and within the
 * family's max_total_size.
 */
#pragma once
#include "stats/format/ledger.h"
#include "tools/recorder/catalogue.h"
#include "tools/recorder/store.h"
#include "tools/recorder/thin.h"

struct hw_output {
	struct hw_store *store; /* NULL while there is no file */
	struct hw_output *next;
	int file, pid; /* the second is 0 for folded children */
	char name[NAME_MAX + 1];
	uint64_t bytes, most_bytes, snapshots, last_us;
	bool has_failed;
	char problem[400]; /* why it has, or else a thing that the user should know */

	struct hw_thin *thin; /* while a thinner copy is being made */
	uint64_t thin_at_bytes, bytes_at_last_slice, thinned_bytes;
	char copy_name[48];

	struct hw_catalogue catalogue;
	/* As last written. */
	uint64_t gauges[HW_GAUGES];
	struct hw_heap_tables tables;

	struct hw_encoder encoder;
};

/* On a zeroed one. `other_name` is for when the first is taken, and may be NULL. */
bool hw_output_open(struct hw_output *output, struct hw_store *store, const char *name,
		    const char *other_name, uint64_t most_bytes);
/* Adds the name's key to the facts. */
void hw_output_write_head(struct hw_output *output, uint64_t facts[HW_FACTS],
			  const uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS]);
void hw_output_write_snapshot(struct hw_output *output, int64_t age_ns,
			      const uint64_t gauges[HW_GAUGES],
			      const struct hw_heap_tables *tables);
/* After a snapshot: checks that the file is still there, and does a slice of any thinning. */
void hw_output_tend(struct hw_output *output);
void hw_output_close(struct hw_output *output, bool keep);
