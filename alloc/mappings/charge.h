/*
 * alloc/mappings/charge.h: charges the resident pages of the host's mappings to their buckets, in
 * order of address. For the recorder's thread alone.
 */
#pragma once
#include "alloc/mappings/areas.h"
#include "alloc/mappings/owners.h"
#include "alloc/mappings/pagemap.h"

struct hw_charge {
	struct hw_pagemap pagemap;
	const uint64_t *gauges;
	bool charges_buckets; /* if not, it only sums, and counts no files */
	bool lists_mappings, counts_files;
	bool estimates; /* other anonymous memory, whose total is then known by other means */

	struct hw_residence stacks, other;
	uint64_t unowned_stack_bytes;

	struct hw_owners_reader owners;
	uint64_t ticket;
	uintptr_t last_owned, last_file_end;
	char last_path[1024];
};

/* Set the fields up to `estimates`, and zero the rest. */
void hw_charge_begin(struct hw_charge *charge);
/* Nothing is mapped here, so any owner was unmapped out of our sight. */
void hw_charge_hole(struct hw_charge *charge, uintptr_t start, uintptr_t end);
/* A part of an area that is neither jemalloc's nor ours. */
void hw_charge_area(struct hw_charge *charge, const struct hw_area *area, uintptr_t start,
		    uintptr_t end);
/* With no list of areas: whatever has an owner in a range that is neither jemalloc's nor ours. */
void hw_charge_unlisted(struct hw_charge *charge, uintptr_t start, uintptr_t end);
/* Call once the gauges have this census's totals. */
void hw_charge_commit(struct hw_charge *charge);
