/*
 * At its first call libunwind opens a pipe, on descriptors that the host may want, and calls
 * mincore, which common seccomp filters kill for. We use neither, and it does without.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc/entry/next.h"

HW_DECLARE_NEXT(pipe2)
HW_DECLARE_NEXT(mincore)

static int refuse(void)
{
	errno = ENOSYS;
	return -1;
}

HW_EXPORT int pipe2(int ends[2], int flags)
{
	return hw_thread.starting_unwinder ? refuse() : next_pipe2()(ends, flags);
}

HW_EXPORT int mincore(void *start, size_t bytes, unsigned char *pages)
{
	return hw_thread.starting_unwinder ? refuse() : next_mincore()(start, bytes, pages);
}
