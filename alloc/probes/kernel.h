/* alloc/probes/kernel.h: the kernel's totals for the process. For the recorder's thread alone. */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"

/* Held open, since a host that drops privileges or changes root can open them no more. */
struct hw_kernel {
	int status, maps, pagemap, rollup, io;
	bool crowded; /* it has more mappings than we can afford to list */
};

/* Returns 0, or a negative errno if there is no /proc. */
int hw_kernel_open(struct hw_kernel *kernel);
void hw_kernel_read_status(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
/* PSS and huge pages. Walks every page of the process, holding up the host's mmap calls. */
void hw_kernel_read_rollup(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
/* The gauges keep their values if the kernel refuses. */
void hw_kernel_read_io(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
bool hw_kernel_always_uses_huge_pages(void);
/* When the process started, in clock ticks since boot. exec does not change it. */
uint64_t hw_kernel_start_ticks(void);
