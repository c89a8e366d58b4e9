/* The C and POSIX allocation functions, with glibc's behaviour at the edges. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

#include "alloc/entry/diversions.h"
#include "alloc/entry/doors.h"

HW_SLOW void *malloc_slow(size_t size)
{
	return HW_DOOR_SAMPLE(hw_backend.call.malloc(size), size, 0);
}

HW_EXPORT void *malloc(size_t size)
{
	return hw_sampler_passes(size) ? hw_backend.call.malloc(size) : malloc_slow(size);
}

__attribute__((noinline)) void hw_door_free_slow(void *block)
{
	hw_sampler_freeing(block);
	hw_backend.call.free(block);
	hw_readings_settle();
}

HW_EXPORT void free(void *block)
{
	hw_door_free(block);
}

HW_SLOW void *calloc_slow(size_t count, size_t size)
{
	return HW_DOOR_SAMPLE(hw_backend.call.calloc(count, size), count * size, 0);
}

HW_EXPORT void *calloc(size_t count, size_t size)
{
	/* A product that wraps only spends some credit: the allocator checks it. */
	return hw_sampler_passes(count * size) ? hw_backend.call.calloc(count, size)
					       : calloc_slow(count, size);
}

HW_INLINE void *end_realloc(struct hw_resize *resize, void *block, void *moved, size_t size,
			    const struct hw_caller *caller)
{
	bool is_done = moved || (block && size == 0);

	if (!is_done)
		errno = ENOMEM;
	/* A block that shrinks or grows in place may keep the size that its alignment gave it. */
	return hw_door_end_resize(resize, is_done, moved, size,
				  (moved == block ? HW_DOOR_ALIGNED | HW_DOOR_PLACED : 0) |
					  (block ? HW_DOOR_RESIZED : 0),
				  caller);
}

HW_SLOW void *realloc_slow(void *block, size_t size)
{
	struct hw_resize resize;

	hw_door_begin_resize(&resize, block, size);
	return end_realloc(&resize, block, hw_backend.call.realloc(block, size), size, HW_CALLER());
}

HW_SLOW void *realloc_slightly(void *block, size_t size)
{
	hw_door_set_resizing(true);

	void *moved = hw_backend.call.realloc(block, size);
	if (HW_UNLIKELY(moved != block))
		return end_realloc(&(struct hw_resize){ .creeps = true }, block, moved, size,
				   HW_CALLER());
	hw_door_set_resizing(false);
	return moved;
}

HW_INLINE void *resize(void *block, size_t size)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		return hw_creep_is_slight(block, size) ? realloc_slightly(block, size)
						       : realloc_slow(block, size);
	return hw_sampler_passes(size) ? hw_backend.call.realloc(block, size)
				       : realloc_slow(block, size);
}

HW_EXPORT void *realloc(void *block, size_t size)
{
	return resize(block, size);
}

HW_EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
	size_t total;

	return resize(block, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

HW_INLINE void *allocate_aligned(size_t alignment, size_t size)
{
	if (hw_sampler_passes(size))
		return hw_backend.call.aligned(alignment, size);
	return HW_DOOR_SAMPLE(hw_backend.call.aligned(alignment, size), size, HW_DOOR_ALIGNED);
}

HW_EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
	if (alignment < sizeof(void *) || !powerof2(alignment))
		return EINVAL;

	void *block = allocate_aligned(alignment, size);
	if (!block)
		return ENOMEM;
	*result = block;
	return 0;
}

/* glibc rounds an odd alignment up, where jemalloc refuses it. */
HW_INLINE void *allocate_rounding_up(size_t alignment, size_t size)
{
	if (alignment > SIZE_MAX / 2 + 1) {
		errno = EINVAL;
		return NULL;
	}
	return allocate_aligned(
		alignment <= 16 ? 16 : (size_t)2 << (63 - __builtin_clzl(alignment - 1)), size);
}

HW_EXPORT void *memalign(size_t alignment, size_t size)
{
	return allocate_rounding_up(alignment, size);
}

/* From 2.38 glibc refuses an odd alignment here, and jemalloc stands in for any version of it. */
HW_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return (alignment && powerof2(alignment)) || hw_backend_bound()->is_replacement
		       ? allocate_rounding_up(alignment, size)
		       : hw_backend.aligned_alloc(alignment, size);
}

HW_EXPORT void *valloc(size_t size)
{
	return allocate_aligned(HW_PAGE_BYTES, size);
}

HW_EXPORT void *pvalloc(size_t size)
{
	return allocate_aligned(HW_PAGE_BYTES,
				size > PTRDIFF_MAX ? size : roundup(size, HW_PAGE_BYTES));
}

HW_EXPORT size_t malloc_usable_size(void *block)
{
	return hw_backend.call.usable_size(block);
}

/* C23's. The size goes unused, as in glibc, so a wrong one does no harm. */
HW_EXPORT void free_sized(void *block, size_t size)
{
	(void)size;
	hw_door_free(block);
}

HW_EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size)
{
	(void)alignment, (void)size;
	hw_door_free(block);
}

#define ALIAS(name, target) HW_EXPORT __typeof__(target)(name) __attribute__((alias(#target)))

ALIAS(cfree, free);
/* A program's own malloc may be a wrapper that calls these. */
ALIAS(__libc_malloc, malloc);
ALIAS(__libc_free, free);
ALIAS(__libc_calloc, calloc);
ALIAS(__libc_realloc, realloc);
ALIAS(__libc_memalign, memalign);
ALIAS(__libc_valloc, valloc);
ALIAS(__libc_pvalloc, pvalloc);

HW_DIVERT(malloc);
HW_DIVERT(free);
HW_DIVERT(calloc);
HW_DIVERT(realloc);
HW_DIVERT(posix_memalign);
HW_DIVERT(memalign);
HW_DIVERT(aligned_alloc);
HW_DIVERT(valloc);
HW_DIVERT(pvalloc);
HW_DIVERT(malloc_usable_size);
HW_DIVERT(free_sized);
HW_DIVERT(free_aligned_sized);
