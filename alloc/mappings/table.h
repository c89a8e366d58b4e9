/* alloc/mappings/table.h: address ranges that do not overlap, each with its owner. Has no lock. */
#pragma once
#include "alloc/base/pages.h"

/* Past this, a new mapping has no owner. */
#define HW_MAX_OWNED (1u << 18)

struct hw_owned {
	uintptr_t start, end;
	uint64_t ticket; /* orders the calls that map and unmap */
	uint32_t bucket;
	uint16_t thread_depth; /* for a thread's stack: from its pthread_t up to `end` */
	bool is_hosts_stack;   /* the host gave the thread its stack, so glibc leaves it as it is */
};

struct hw_owned_table {
	uint32_t root, spare;
	struct hw_unit_pool nodes;
};

/* Replaces whatever was in its range. */
void hw_owned_put(struct hw_owned_table *table, const struct hw_owned *owned);
/* Cuts a range out of the entries with lower tickets. Returns the bucket of one, or 0. */
uint32_t hw_owned_cut(struct hw_owned_table *table, uintptr_t start, uintptr_t end,
		      uint64_t ticket);
/* The first entry that ends above an address, or NULL. */
struct hw_owned *hw_owned_above(struct hw_owned_table *table, uintptr_t address);
