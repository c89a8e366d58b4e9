#include "alloc/python/objects.h"

#include "alloc/entry/doors.h"
#include "alloc/python/arenas.h"
#include "alloc/python/ending.h"
#include "alloc/python/interpreter.h"

/* pymalloc passes larger requests on to malloc, and empty ones too. */
#define MOST_POOLED_BYTES 512
#define CLASS_BYTES 16

/* Both domains have the same. */
static struct py_allocator pymalloc;

HW_INLINE size_t block_bytes(size_t size)
{
	return (size + CLASS_BYTES - 1) / CLASS_BYTES * CLASS_BYTES;
}

HW_INLINE bool passes(size_t size)
{
	return size - 1 >= MOST_POOLED_BYTES || hw_sampler_passes(block_bytes(size));
}

/* If it came from malloc after all, then malloc has sampled it, since there was no credit. */
static bool is_sample(void *block)
{
	struct hw_sample sample;
	bool found = hw_live_may_hold(block) && hw_sampler_lift(block, &sample);

	if (found)
		hw_sampler_settle(&sample, false);
	return found;
}

/* A float; a list, a dict or a short tuple; or a small dict's keys, from 3.11 and before it. */
static bool may_be_recycled(size_t size)
{
	return size == 24 || (size >= 48 && size <= 80 && size % 8 == 0) || size == 120 ||
	       size == 168;
}

static void *offer(void *block, size_t size, const struct hw_caller *caller)
{
	hw_door_enter_slow();
	if (!is_sample(block))
		hw_door_leave_slow(block, block_bytes(size),
				   HW_DOOR_POOLED | HW_DOOR_PLACED |
					   (may_be_recycled(size) ? HW_DOOR_RECYCLED : 0),
				   caller);
	hw_python_arenas_note(HW_SWAP(hw_thread.pooled_bytes, 0));
	return block;
}

HW_SLOW void *malloc_slow(void *context, size_t size)
{
	return offer(pymalloc.malloc(context, size), size, HW_CALLER());
}

static void *hooked_malloc(void *context, size_t size)
{
	return passes(size) ? pymalloc.malloc(context, size) : malloc_slow(context, size);
}

HW_SLOW void *calloc_slow(void *context, size_t count, size_t size)
{
	return offer(pymalloc.calloc(context, count, size), count * size, HW_CALLER());
}

static void *hooked_calloc(void *context, size_t count, size_t size)
{
	return passes(count * size) ? pymalloc.calloc(context, count, size)
				    : calloc_slow(context, count, size);
}

HW_SLOW void *realloc_slow(void *context, void *block, size_t size)
{
	struct hw_sample old;
	bool was_sampled = hw_live_may_hold(block) && hw_sampler_lift(block, &old);

	/* realloc itself deals with one of malloc's, whose move a scan must know of. */
	if (was_sampled && hw_buckets_at(old.bucket)->kind.memory_kind != HW_MEMORY_POOLED) {
		hw_sampler_settle(&old, false);
		return pymalloc.realloc(context, block, size);
	}

	void *moved = pymalloc.realloc(context, block, size);
	if (was_sampled)
		hw_sampler_settle(&old, moved);
	return passes(size) ? moved : offer(moved, size, HW_CALLER());
}

static void *hooked_realloc(void *context, void *block, size_t size)
{
	/* A creeping buffer is too large for any pool. */
	return (HW_UNLIKELY(hw_live_may_hold(block)) && !hw_creep_is_slight(block, size)) ||
			       !passes(size)
		       ? realloc_slow(context, block, size)
		       : pymalloc.realloc(context, block, size);
}

HW_SLOW void free_slow(void *context, void *block)
{
	hw_python_end_if_exiting();
	hw_sampler_freeing(block);
	pymalloc.free(context, block);
	hw_readings_settle();
	if (hw_thread.pooled_bytes)
		hw_python_arenas_note(HW_SWAP(hw_thread.pooled_bytes, 0));
}

static void hooked_free(void *context, void *block)
{
	if (HW_UNLIKELY(hw_live_may_hold(block)))
		free_slow(context, block);
	else
		pymalloc.free(context, block);
}

void hw_python_objects_switch(bool on)
{
	struct py_allocator ours = { NULL, hooked_malloc, hooked_calloc, hooked_realloc,
				     hooked_free },
			    raw, memory, objects;

	PyMem_GetAllocator(PY_DOMAIN_RAW, &raw);
	PyMem_GetAllocator(PY_DOMAIN_MEMORY, &memory);
	PyMem_GetAllocator(PY_DOMAIN_OBJECTS, &objects);
	/* Another's hook, as tracemalloc's, has a context. If it lies over ours, ours must stay. */
	if (memory.context || objects.context || memory.malloc != objects.malloc ||
	    objects.malloc == raw.malloc || on == (objects.malloc == hooked_malloc))
		return;
	if (on)
		pymalloc = objects;
	PyMem_SetAllocator(PY_DOMAIN_MEMORY, on ? &ours : &pymalloc);
	PyMem_SetAllocator(PY_DOMAIN_OBJECTS, on ? &ours : &pymalloc);
}
