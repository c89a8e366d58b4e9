/* jemalloc's own API, so that a block is accounted whichever door it comes and goes by. */
#include <sys/param.h>

#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/entry/diversions.h"
#include "alloc/entry/doors.h"

/* jemalloc's header gives the arena the bits from 20 up. One that the program chose is respected.
 */
static unsigned door_of(int flags)
{
	return HW_DOOR_ALIGNED |
	       ((unsigned)flags >= (unsigned)MALLOCX_ARENA(0) ? HW_DOOR_PLACED : 0);
}

HW_SLOW void *mallocx_slow(size_t size, int flags)
{
	return HW_DOOR_SAMPLE(hw_jemalloc()->mallocx(size, flags), size, door_of(flags));
}

HW_EXPORT void *mallocx(size_t size, int flags)
{
	flags |= hw_jemalloc_api.added_flags;
	return hw_sampler_passes(size) ? hw_jemalloc()->mallocx(size, flags)
				       : mallocx_slow(size, flags);
}

HW_EXPORT void *rallocx(void *block, size_t size, int flags)
{
	struct hw_resize resize;

	hw_door_begin_resize(&resize, block, size);

	void *moved = hw_jemalloc()->rallocx(block, size, flags | hw_jemalloc_api.added_flags);
	return hw_door_end_resize(&resize, moved, moved, size, door_of(flags) | HW_DOOR_RESIZED,
				  HW_CALLER());
}

HW_EXPORT size_t xallocx(void *block, size_t size, size_t extra, int flags)
{
	size_t before = hw_jemalloc()->sallocx(block, 0);
	size_t after = hw_jemalloc()->xallocx(block, size, extra, flags);

	/* The block stays where it is and stays the caller's, so it can be settled afterwards. */
	if (after == before)
		return after;
	hw_door_set_resizing(true);
	if (hw_live_may_hold(block))
		hw_sampler_freeing(block);
	size_t granted = after > size ? size + MIN(extra, after - size) : after;
	if (!hw_sampler_passes(granted))
		HW_DOOR_SAMPLE(block, granted, HW_DOOR_ALIGNED | HW_DOOR_PLACED | HW_DOOR_RESIZED);
	hw_door_set_resizing(false);
	hw_readings_settle();
	return after;
}

HW_SLOW void dallocx_slow(void *block, int flags)
{
	hw_sampler_freeing(block);
	hw_jemalloc()->dallocx(block, flags);
	hw_readings_settle();
}

HW_EXPORT void dallocx(void *block, int flags)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		dallocx_slow(block, flags);
	else
		hw_jemalloc()->dallocx(block, flags);
}

HW_EXPORT void sdallocx(void *block, size_t size, int flags)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		dallocx_slow(block, flags);
	else
		hw_jemalloc()->sdallocx(block, size, flags);
}

HW_EXPORT size_t sallocx(const void *block, int flags)
{
	return hw_jemalloc()->sallocx(block, flags);
}

HW_EXPORT size_t nallocx(size_t size, int flags)
{
	return hw_jemalloc()->nallocx(size, flags);
}

HW_EXPORT int mallctl(const char *name, void *old, size_t *old_bytes, void *new, size_t new_bytes)
{
	/* It may reset an arena, which frees its blocks behind our back. */
	hw_live_expect_stale();
	return hw_jemalloc()->mallctl(name, old, old_bytes, new, new_bytes);
}

HW_EXPORT int mallctlnametomib(const char *name, size_t *mib, size_t *length)
{
	return hw_jemalloc()->mallctlnametomib(name, mib, length);
}

HW_EXPORT int mallctlbymib(const size_t *mib, size_t length, void *old, size_t *old_bytes,
			   void *new, size_t new_bytes)
{
	hw_live_expect_stale();
	return hw_jemalloc()->mallctlbymib(mib, length, old, old_bytes, new, new_bytes);
}

HW_EXPORT void malloc_stats_print(void (*write)(void *, const char *), void *context,
				  const char *options)
{
	hw_jemalloc()->stats_print(write, context, options);
}

HW_DIVERT(mallocx);
HW_DIVERT(rallocx);
HW_DIVERT(xallocx);
HW_DIVERT(dallocx);
HW_DIVERT(sdallocx);
HW_DIVERT(mallctl);
HW_DIVERT(mallctlbymib);
