/* tools/recorder/owners.h: a copy of the host's mappings that have an owner, for one census. */
#pragma once
#include "tools/recorder/transcript.h"

struct hw_owners_copy {
	struct hw_owned_entry {
		struct hw_owned owned;
		uint32_t index;  /* in the channel */
		uint32_t weight; /* how many it stands for */
	} * list;
	uint32_t count, next;
	/* By index: the ticket of an entry whose mapping went out of the host's sight, plus one. */
	uint64_t *dismissed;
	uint32_t dismissed_count;
};

/* With `samples`, some of very many small ones stand for the rest. False if there is no memory. */
bool hw_owners_copy_take(struct hw_owners_copy *copy, struct hw_transcript *transcript,
			 bool samples);
/* The first entry that ends above an address, or NULL. Addresses must not go down. */
const struct hw_owned_entry *hw_owners_copy_above(struct hw_owners_copy *copy, uintptr_t address);
/* Nothing is mapped here, so the entries within must not claim what is mapped here later. */
void hw_owners_copy_note_hole(struct hw_owners_copy *copy, uintptr_t start, uintptr_t end);
void hw_owners_copy_drop(struct hw_owners_copy *copy);
void hw_owners_copy_free(struct hw_owners_copy *copy);
