/*
 * alloc/mappings/owners.h: which bucket each of the host's mappings belongs to.
 *
 * Changes join a queue that takes no lock, so a signal handler may make them, and a thread that a
 * collector has suspended holds no one up. Whoever finds the table free applies them to it,
 * and to its copy in the channel.
 */
#pragma once
#include "alloc/mappings/table.h"

/* Take one before a call that unmaps: once it returns, another thread may have the address. */
uint64_t hw_owners_ticket(void);
/* These three keep errno. The queue gives a new mapping its ticket. */
void hw_owners_add(const struct hw_owned *owned);
void hw_owners_remove(uintptr_t start, uintptr_t end, uint64_t ticket);
void hw_owners_after_fork(void);

/* Looks at what has become of the next few threads. Keeps errno. */
void hw_owners_check_threads(uint32_t most);

/* For a scan: reads the table in order of address, holding it for a few entries at a time. */
#define HW_OWNERS_BATCH 64

struct hw_owners_reader {
	bool failed; /* the table stayed locked */
	bool finished;
	size_t count, next;
	struct hw_owned batch[HW_OWNERS_BATCH];
};

/* The first entry that ends above an address, or NULL. Addresses must not go down. */
const struct hw_owned *hw_owners_above(struct hw_owners_reader *reader, uintptr_t address);
