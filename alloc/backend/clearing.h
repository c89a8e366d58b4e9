/*
 * alloc/backend/clearing.h: clears new blocks by hand, for an allocator that cannot be asked to.
 *
 * The scan needs that, or the pointers that an earlier owner left in a block would hold others.
 */
#pragma once

void hw_clearing_start(void);
