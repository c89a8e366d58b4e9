/* tools/recorder/charge.h: charges the host's resident pages to buckets, in order of address. */
#pragma once
#include "tools/recorder/areas.h"
#include "tools/recorder/heap/map.h"
#include "tools/recorder/owners.h"
#include "tools/recorder/pagemap.h"
#include "tools/recorder/tally.h"

/* These last from one census to the next. */
struct hw_charge_books {
	struct hw_names names;
	struct hw_tally_sheet sheet;
	struct hw_owners_copy owners;
};

struct hw_charge {
	struct hw_charge_books *books;
	struct hw_pagemap pagemap;
	const uint64_t *gauges;
	uint64_t thread_local_bytes;
	struct hw_heap_map *heap_map; /* NULL if no heap is among what it is given */
	bool charges_buckets;         /* if not, it only sums, and counts no files */
	bool lists_mappings, counts_files;
	bool estimates; /* other anonymous memory, whose total is then known by other means */

	struct hw_residence stacks, other, heap; /* the last only if it estimates */
	uint64_t unowned_stack_bytes;

	uintptr_t last_owned, last_file_end;
	char last_path[1024];
};

/* Set the fields up to `estimates`, and zero the rest. False if there is no memory. */
bool hw_charge_begin(struct hw_charge *charge);
/* A part of an area that is not known to be heap, or ours. */
void hw_charge_area(struct hw_charge *charge, const struct hw_area *area, uintptr_t start,
		    uintptr_t end);
/* With no list of areas: whatever has an owner in a range that is not known to be heap, or ours. */
void hw_charge_unlisted(struct hw_charge *charge, uintptr_t start, uintptr_t end);
/* Call once the gauges have this census's totals. */
void hw_charge_commit(struct hw_charge *charge);
