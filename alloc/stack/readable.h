/* alloc/stack/readable.h: whether an address can be read, asked without risking a fault. */
#pragma once
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/base.h"

/* Moves after each call that may have unmapped a page, but for glibc's own, which are not seen. */
extern HW_HIDDEN uint32_t hw_unmapping_count;

/*
 * The kernel copies the signal set before it looks at the operation, so a bad operation changes
 * nothing and fails with EINVAL only if the set was readable. Seccomp filters allow this call.
 */
static inline bool hw_page_is_readable(uintptr_t address)
{
	uintptr_t page = address & ~(HW_PAGE_BYTES - 1);

	return page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, _NSIG / 8) != 0 &&
	       errno == EINVAL;
}
