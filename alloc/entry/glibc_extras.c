/* glibc's tuning and statistics calls, which would otherwise speak of its own, empty heap. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/param.h>

#include "alloc/backend/jemalloc/jemalloc.h"

const bool hw_is_drop_in = true;

/* 4096 is MALLCTL_ARENAS_ALL. */
#define PURGE_ALL "arena.4096.purge"

static struct mallinfo2 measure(void)
{
	uint64_t epoch = 1;

	hw_jemalloc()->mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
	size_t cached = hw_jemalloc_read("stats.arenas.4096.tcache_bytes", sizeof(size_t));
	size_t allocated = hw_jemalloc_read("stats.allocated", sizeof(size_t));
	size_t dirty = hw_jemalloc_read("stats.arenas.4096.pdirty", sizeof(size_t)) *
		       hw_jemalloc_read("arenas.page", sizeof(size_t));
	size_t held = MAX(hw_jemalloc_read("stats.active", sizeof(size_t)) + dirty, allocated);
	size_t in_use = allocated - MIN(cached, allocated);

	return (struct mallinfo2){
		.arena = held, .uordblks = in_use, .fordblks = held - in_use, .keepcost = dirty
	};
}

HW_EXPORT struct mallinfo2 mallinfo2(void)
{
	return measure();
}

HW_EXPORT struct mallinfo mallinfo(void)
{
	struct mallinfo2 wide = measure();

	return (struct mallinfo){
		.arena = (int)wide.arena,
		.uordblks = (int)wide.uordblks,
		.fordblks = (int)wide.fordblks,
		.keepcost = (int)wide.keepcost,
	};
}

HW_EXPORT int malloc_trim(size_t pad)
{
	(void)pad;
	hw_jemalloc()->mallctl("thread.tcache.flush", NULL, NULL, NULL, 0);
	size_t dirty = measure().keepcost;
	return hw_jemalloc()->mallctl(PURGE_ALL, NULL, NULL, NULL, 0) == 0 && dirty > 0;
}

/* None of glibc's parameters means anything to jemalloc, and programs may stop on a refusal. */
HW_EXPORT int mallopt(int parameter, int value)
{
	(void)parameter, (void)value;
	return 1;
}

HW_EXPORT void malloc_stats(void)
{
	struct mallinfo2 heap = measure();

	fprintf(stderr, "Total (incl. mmap):\nsystem bytes     = %10zu\nin use bytes     = %10zu\n",
		heap.arena, heap.uordblks);
}

HW_EXPORT int malloc_info(int options, FILE *stream)
{
	if (options != 0)
		return EINVAL;

	struct mallinfo2 heap = measure();
	fprintf(stream,
		"<malloc version=\"1\">\n<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
		"<system type=\"current\" size=\"%zu\"/>\n</malloc>\n",
		heap.fordblks, heap.arena);
	return 0;
}
