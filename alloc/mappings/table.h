/* alloc/mappings/table.h: address ranges that do not overlap, each with its owner. Has no lock. */
#pragma once
#include "alloc/base/pages.h"

struct hw_owned_table {
	uint32_t root, spare;
	struct hw_unit_pool nodes;
	/* Optional. Told of each entry that changes, by its id. One that is removed has no `end`.
	 */
	void (*on_change)(uint32_t id, const struct hw_owned *owned);
};

/* Replaces whatever was in its range. */
void hw_owned_put(struct hw_owned_table *table, const struct hw_owned *owned);
/* Cuts a range out of the entries with lower tickets. Returns the bucket of one, or 0. */
uint32_t hw_owned_cut(struct hw_owned_table *table, uintptr_t start, uintptr_t end,
		      uint64_t ticket);
/* Ids run from 1 to below `nodes.used`. */
struct hw_owned *hw_owned_at(struct hw_owned_table *table, uint32_t id);
/* The first entry that ends above an address, or NULL. */
struct hw_owned *hw_owned_above(struct hw_owned_table *table, uintptr_t address);
