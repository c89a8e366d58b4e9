/*
 * alloc/scan/doubt.h: a register that was not seen may hold one directly lost block, a head, and
 * all that hangs from it. A few registers cannot account for thousands of like heads.
 */
#pragma once
#include "alloc/scan/summary.h"

/*
 * Counts the doubtful blocks in `summary`, and takes them out of the marks' order. Returns how many
 * blocks are left there. Each lost block's scratch is its size, before and after.
 */
uint32_t hw_doubt_set_aside(struct hw_summary *summary, const struct hw_blocks *blocks,
			    const struct hw_marks *marks, size_t unseen_registers);
