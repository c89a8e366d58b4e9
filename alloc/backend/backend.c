#include "alloc/backend/backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "alloc/backend/clearing.h"
#include "alloc/backend/jemalloc/jemalloc.h"
#include "alloc/base/state.h"
#include "alloc/platform/symbols.h"

static const struct hw_backend_kind plain_kind = { .allocator = HW_ALLOCATOR_PLAIN };
static int (*next_posix_memalign)(void **, size_t, size_t);

static void *first_malloc(size_t size)
{
	return hw_backend_bound()->own.malloc(size);
}

static void first_free(void *block)
{
	hw_backend_bound()->own.free(block);
}

static void *first_calloc(size_t count, size_t size)
{
	return hw_backend_bound()->own.calloc(count, size);
}

static void *first_realloc(void *block, size_t size)
{
	return hw_backend_bound()->own.realloc(block, size);
}

static void *first_aligned(size_t alignment, size_t size)
{
	return hw_backend_bound()->own.aligned(alignment, size);
}

static size_t first_usable_size(void *block)
{
	return hw_backend_bound()->own.usable_size(block);
}

struct hw_backend hw_backend = { .call = { first_malloc, first_free, first_calloc, first_realloc,
					   first_aligned, first_usable_size } };

/* Of the aligned calls, it is the one that every allocator has. */
static void *by_posix_memalign(size_t alignment, size_t size)
{
	void *block = NULL;
	int error = next_posix_memalign(&block, MAX(alignment, sizeof(void *)), size);

	if (error)
		errno = error;
	return error ? NULL : block;
}

static size_t unknown_size(void *block)
{
	(void)block;
	return 0;
}

/* A search that fails allocates. This one fails only if libc precedes us, and then serves that. */
static void *next_definition(const char *name)
{
	return dlsym(RTLD_NEXT, name) ?: dlsym(RTLD_DEFAULT, name);
}

/* A late copy comes after every other object, so what it stands in front of is the first. */
static void *first_definition(const char *name)
{
	void *function = NULL;

	for (const struct link_map *at = hw_object_named(""); at && !function; at = at->l_next)
		function = hw_object_function(at, name);
	return function;
}

static void *find(const char *name)
{
	return hw_backend.is_replacement ? hw_object_function(hw_backend.object, name)
	       : hw_is_late_copy()       ? first_definition(name)
					 : next_definition(name);
}

static void find_object(void)
{
	const struct link_map *next = hw_object_at(find("malloc")),
			      *jemalloc = hw_object_named("libjemalloc");

	/* A program that links libheapwhy.so has jemalloc for its own allocator. */
	hw_backend.is_replacement =
		jemalloc && (&hw_is_drop_in || next == hw_object_named("libheapwhy.so"));
	hw_backend.object = hw_backend.is_replacement ? jemalloc : next;
}

void hw_backend_bind(void)
{
	struct dl_find_object object;

	find_object();
	next_posix_memalign = find("posix_memalign");
	hw_backend.aligned_alloc = find("aligned_alloc");
	hw_backend.own = (struct hw_functions){
		find("malloc"),    find("free"),
		find("calloc"),    find("realloc"),
		by_posix_memalign, hw_object_function(hw_backend.object, "malloc_usable_size")
	};
	hw_backend.own.usable_size = hw_backend.own.usable_size ?: unknown_size;
	if (hw_object_function(hw_backend.object, "gnu_get_libc_version")) {
		hw_backend.kind = &hw_glibc_kind;
	} else {
		hw_backend.kind = hw_jemalloc_bind() ? &hw_jemalloc_kind : &plain_kind;
		_dl_find_object(hw_backend.object->l_ld, &object);
		hw_backend.code_start = (uintptr_t)object.dlfo_map_start;
		hw_backend.code_end = (uintptr_t)object.dlfo_map_end;
	}
	hw_backend.call = hw_backend.own;
	HW_STORE(hw_backend.bound, true);
}

/* "libtcmalloc_minimal.so.4" gives "tcmalloc". */
static void name_after_file(struct hw_channel *channel)
{
	const char *name = basename(hw_backend.object->l_name);

	name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
	snprintf(channel->allocator_name, sizeof channel->allocator_name, "%.*s",
		 (int)strcspn(name, "._-"), name);
}

void hw_backend_open(struct hw_channel *channel)
{
	if (hw_backend_bound()->kind->open && !hw_backend.kind->open(channel))
		hw_backend.kind = &plain_kind;
	if (hw_backend.kind == &plain_kind)
		name_after_file(channel);
	channel->facts[HW_FACT_ALLOCATOR] = hw_backend.kind->allocator;
}

void hw_backend_start_thread(void)
{
	hw_thread.started = hw_thread.starting = true;
	if (hw_backend_bound()->kind->start_thread)
		hw_backend.kind->start_thread();
	hw_thread.starting = false;
}

void hw_backend_clear_blocks(void)
{
	(hw_backend.kind->clear_blocks ?: hw_clearing_start)();
}
