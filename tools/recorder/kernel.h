/* tools/recorder/kernel.h: the kernel's totals for a process. */
#pragma once
#include <stdbool.h>

#include "stats/format/format.h"
#include "stats/format/lines.h"

/* The directory beneath which the family's paths lie; "" unless it has another root than ours. */
extern const char *hw_kernel_root;

struct hw_kernel {
	int pid, status;
	char directory[48]; /* in /proc, of a thread that is alive */
	/* The caller's. They stay with the program that opened them. The second may be -1. */
	int maps, pagemap;
	/* From its last status. */
	uint64_t user, file_slots;
	bool is_suspended; /* stopped, by a debugger too, or in a wait that no signal ends */
	bool crowded;      /* it has more mappings than we can afford to list */
};

enum hw_presence {
	HW_PRESENT,
	HW_REPLACED, /* by exec */
	HW_GONE
};

void hw_kernel_open(struct hw_kernel *kernel, int pid, int maps, int pagemap);
void hw_kernel_close(struct hw_kernel *kernel);

/* Of a file in /proc or /sys. Returns 0 or a negative errno. */
int hw_kernel_read_fields(const char *directory, const char *name, struct hw_field *fields);
/* The gauges keep their values where the program is not present, or the kernel refuses. */
enum hw_presence hw_kernel_read_status(struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
/* PSS, huge and lazily freed pages. Walks every page of the process, holding up the host's mmap
 * calls. */
void hw_kernel_read_rollup(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
void hw_kernel_read_io(const struct hw_kernel *kernel, uint64_t gauges[HW_GAUGES]);
/* Of all its threads; 0 once it is gone. */
int64_t hw_kernel_cpu_ns(const struct hw_kernel *kernel);

/* Whether it has been sent SIGKILL, or is gone. */
bool hw_kernel_is_dying(const struct hw_kernel *kernel);
/* A file that is readable when the process may have died; or -1 if it is gone. */
int hw_kernel_await_death(int pid);
/* Ask when that file is readable. */
bool hw_kernel_has_died(int pid, int file);
/* Of a process that has died, as from wait(); -1 if it is not known. */
int hw_kernel_wait_status(int pid, int pidfd);

/* The recorder's, that is not shared with other programs. */
uint64_t hw_kernel_own_bytes(void);
bool hw_kernel_always_uses_huge_pages(void);
