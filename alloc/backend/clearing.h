/* alloc/backend/clearing.h: clears new blocks by hand, for an allocator that cannot be asked to. */
#pragma once

void hw_clearing_start(void);
