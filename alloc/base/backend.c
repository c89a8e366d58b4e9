#include "alloc/base/backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/pages.h"

/* Enough for a few threads' first arenas. It is never touched. */
#define RESERVE_BYTES (16 << 20)
/* Under a tighter limit than this many times its size, it would be what the program runs out of. */
#define RESERVE_DIVISOR 32
#define RESERVE_STEP_BYTES ((size_t)1 << 20)
/*
 * An arena's metadata, with room to align it. A larger request is an old arena growing ahead of
 * need, and when that is refused jemalloc asks for only what it lacks.
 */
#define MOST_NEEDED_BYTES (6 << 20)

static char *reserve;
static size_t reserve_bytes;

static void *early_allocate(size_t size, int flags)
{
	void *block = hw_jemalloc()->mallocx(MAX(size, 1), flags);

	if (!block)
		errno = ENOMEM;
	return block;
}

static void *early_malloc(size_t size)
{
	return early_allocate(size, 0);
}

static void early_free(void *block)
{
	if (block)
		hw_jemalloc()->dallocx(block, 0);
}

static void *early_calloc(size_t count, size_t size)
{
	size_t total;

	return early_allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total,
			      MALLOCX_ZERO);
}

static void *early_realloc(void *block, size_t size)
{
	if (!block)
		return early_malloc(size);
	if (size > 0)
		return hw_jemalloc()->rallocx(block, size, 0);
	early_free(block);
	return NULL;
}

static size_t early_usable_size(void *block)
{
	return block ? hw_jemalloc()->sallocx(block, 0) : 0;
}

struct hw_backend hw_backend = {
	.malloc = early_malloc,
	.free = early_free,
	.calloc = early_calloc,
	.realloc = early_realloc,
	.usable_size = early_usable_size,
};

/* RTLD_NEXT would find glibc's malloc, but only jemalloc has these; and dlsym allocates nothing. */
void hw_backend_bind(void)
{
	void *scope = dlsym(RTLD_NEXT, "mallocx") ? RTLD_NEXT : RTLD_DEFAULT;
	struct dl_find_object object;

	hw_backend.precedes_us = scope == RTLD_DEFAULT;
	hw_backend.mallocx = dlsym(scope, "mallocx");
	hw_backend.rallocx = dlsym(scope, "rallocx");
	hw_backend.xallocx = dlsym(scope, "xallocx");
	hw_backend.sallocx = dlsym(scope, "sallocx");
	hw_backend.dallocx = dlsym(scope, "dallocx");
	hw_backend.sdallocx = dlsym(scope, "sdallocx");
	hw_backend.nallocx = dlsym(scope, "nallocx");
	hw_backend.mallctl = dlsym(scope, "mallctl");
	hw_backend.mallctlnametomib = dlsym(scope, "mallctlnametomib");
	hw_backend.mallctlbymib = dlsym(scope, "mallctlbymib");
	hw_backend.stats_print = dlsym(scope, "malloc_stats_print");
	if (_dl_find_object(hw_backend.mallocx, &object) == 0) {
		hw_backend.code_start = (uintptr_t)object.dlfo_map_start;
		hw_backend.code_end = (uintptr_t)object.dlfo_map_end;
	}
	HW_STORE(hw_backend.bound, true);
}

void hw_backend_bind_plain(void)
{
	struct dl_find_object object;

	if (_dl_find_object(hw_jemalloc()->mallocx, &object) != 0)
		return;
	void *jemalloc = dlopen(object.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD);
	if (!jemalloc)
		return;
	hw_backend.malloc = dlsym(jemalloc, "malloc");
	hw_backend.free = dlsym(jemalloc, "free");
	hw_backend.calloc = dlsym(jemalloc, "calloc");
	hw_backend.realloc = dlsym(jemalloc, "realloc");
	hw_backend.usable_size = dlsym(jemalloc, "malloc_usable_size");

	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur / RESERVE_DIVISOR < RESERVE_BYTES)
		return;
	reserve = hw_raw_mmap(NULL, RESERVE_BYTES, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	HW_STORE(reserve_bytes, reserve == MAP_FAILED ? 0 : RESERVE_BYTES);
}

void hw_backend_start_thread(void)
{
	hw_thread.started = hw_thread.starting = true;
	/* The cheapest call that builds the thread's cache and binds its arena. */
	(void)hw_jemalloc()->nallocx(1, 0);
	hw_thread.starting = false;
}

bool hw_backend_spend_reserve(size_t bytes)
{
	size_t left = HW_LOAD(reserve_bytes), step;

	do {
		step = MIN(left, RESERVE_STEP_BYTES);
		if (!hw_thread.starting || bytes > MOST_NEEDED_BYTES || step == 0)
			return false;
	} while (!HW_CAS(reserve_bytes, &left, left - step));
	return syscall(SYS_munmap, reserve + left - step, step) == 0;
}

uint64_t hw_backend_read(const char *name, size_t width)
{
	uint64_t value = 0;

	return hw_jemalloc()->mallctl(name, &value, &width, NULL, 0) == 0 ? value : 0;
}
