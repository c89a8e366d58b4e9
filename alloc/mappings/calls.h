/*
 * alloc/mappings/calls.h: notes who has mapped a range. For any thread or handler; keeps errno.
 *
 * Calls get a whole stack within an allowance, and beyond it only their innermost frames, so that
 * every mapping still has an owner.
 */
#pragma once
#include "alloc/mappings/owners.h"
#include "alloc/stack/walk.h"

/* `owned` has the range. The memory kind is HW_MEMORY_STACK or HW_MEMORY_ANONYMOUS: a census finds
 * files.
 */
void hw_calls_note(struct hw_owned *owned, enum hw_memory_kind memory_kind,
		   const struct hw_caller *caller);
