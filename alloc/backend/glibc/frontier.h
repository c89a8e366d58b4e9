/*
 * alloc/backend/glibc/frontier.h: meets the rare calls that are made while the heap is at a peak.
 *
 * glibc gives memory back only from the top of a heap, so one small block that is allocated there
 * holds down all that is later freed beneath it. Sampling by bytes would hardly ever meet it. So,
 * near a peak, the first block of each kind of call is a sample for certain, and stands for itself.
 */
#pragma once
#include "alloc/stack/walk.h"

extern HW_HIDDEN bool hw_frontier_is_open;

/* After each reading: opens it, starts afresh at each new height, and closes it. */
void hw_frontier_tend(bool thorough, int64_t now_ns);
/* While it is open: for the calls that a sample stands for. */
void hw_frontier_charge(double calls, int64_t now_ns);
/* While it is open. The answer does not depend on whether the block would be sampled anyway. */
bool hw_frontier_claims(const struct hw_caller *caller, size_t size);
