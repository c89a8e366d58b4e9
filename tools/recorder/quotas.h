/* tools/recorder/quotas.h: a process's limits on addresses, data, files and threads. */
#pragma once
#include "tools/recorder/kernel.h"

/* After its status. Counting costs time, so files and tasks are 0 while far from their limits. */
void hw_quotas_read(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
