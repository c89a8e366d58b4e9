#include "alloc/backend/jemalloc/jemalloc.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/backend/jemalloc/slabs.h"
#include "alloc/backend/jemalloc/statistics.h"
#include "alloc/base/pages.h"
#include "alloc/platform/symbols.h"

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

struct hw_jemalloc hw_jemalloc_api;

static char *reserve;
static size_t reserve_bytes;

static void *aligned(size_t alignment, size_t size)
{
	void *block =
		hw_jemalloc_api.mallocx(MAX(size, 1), MALLOCX_LG_ALIGN(__builtin_ctzl(alignment)) |
							      hw_jemalloc_api.added_flags);

	if (!block)
		errno = ENOMEM;
	return block;
}

bool hw_jemalloc_bind(void)
{
	const struct link_map *object = hw_backend.object;

	hw_jemalloc_api = (struct hw_jemalloc){
		.mallocx = hw_object_function(object, "mallocx"),
		.rallocx = hw_object_function(object, "rallocx"),
		.xallocx = hw_object_function(object, "xallocx"),
		.sallocx = hw_object_function(object, "sallocx"),
		.dallocx = hw_object_function(object, "dallocx"),
		.sdallocx = hw_object_function(object, "sdallocx"),
		.nallocx = hw_object_function(object, "nallocx"),
		.mallctl = hw_object_function(object, "mallctl"),
		.mallctlnametomib = hw_object_function(object, "mallctlnametomib"),
		.mallctlbymib = hw_object_function(object, "mallctlbymib"),
		.stats_print = hw_object_function(object, "malloc_stats_print"),
	};
	if (!hw_jemalloc_api.mallctlbymib || !hw_jemalloc_api.mallocx)
		return false;
	hw_backend.own.aligned = aligned;
	return true;
}

void hw_jemalloc_reserve(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur / RESERVE_DIVISOR < RESERVE_BYTES)
		return;
	reserve = hw_raw_mmap(NULL, RESERVE_BYTES, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	HW_STORE(reserve_bytes, reserve == MAP_FAILED ? 0 : RESERVE_BYTES);
}

bool hw_jemalloc_spend_reserve(size_t bytes)
{
	size_t left = HW_LOAD(reserve_bytes), step;

	do {
		step = MIN(left, RESERVE_STEP_BYTES);
		if (!hw_thread.starting || bytes > MOST_NEEDED_BYTES || step == 0)
			return false;
	} while (!HW_CAS(reserve_bytes, &left, left - step));
	return syscall(SYS_munmap, reserve + left - step, step) == 0;
}

uint64_t hw_jemalloc_read(const char *name, size_t width)
{
	uint64_t value = 0;

	return hw_jemalloc()->mallctl(name, &value, &width, NULL, 0) == 0 ? value : 0;
}

/* The cheapest call that builds the thread's cache and binds its arena. */
static void start_thread(void)
{
	(void)hw_jemalloc_api.nallocx(1, 0);
}

/* Without a special alignment, the class follows from the size, and jemalloc is asked once. */
static unsigned class_of(void *block, size_t size, bool is_aligned)
{
	static uint8_t usual[HW_CLASSES];
	unsigned nearest = hw_class_of(size), size_class = is_aligned ? 0 : HW_LOAD(usual[nearest]);

	if (!size_class) {
		size_class = hw_class_of(hw_backend.own.usable_size(block));
		if (!is_aligned)
			HW_STORE(usual[nearest], (uint8_t)size_class);
	}
	return size_class;
}

static void follow_up(bool thorough, int64_t now_ns)
{
	(void)now_ns;
	hw_slabs_ask(thorough);
}

static void *cleared_malloc(size_t size)
{
	return hw_backend.own.calloc(1, size);
}

static void *cleared_realloc(void *block, size_t size)
{
	if (!block)
		return cleared_malloc(size);
	if (!size)
		return hw_backend.own.realloc(block, 0);

	void *moved = hw_jemalloc_api.rallocx(block, size, MALLOCX_ZERO);
	if (!moved)
		errno = ENOMEM;
	return moved;
}

static void clear_blocks(void)
{
	hw_backend.call.malloc = cleared_malloc;
	hw_backend.call.realloc = cleared_realloc;
	hw_jemalloc_api.added_flags = MALLOCX_ZERO;
}

const struct hw_backend_kind hw_jemalloc_kind = {
	.allocator = HW_ALLOCATOR_JEMALLOC,
	.open = hw_statistics_open,
	.start_thread = start_thread,
	.class_of = class_of,
	.read = hw_statistics_read,
	.follow_up = follow_up,
	.clear_blocks = clear_blocks,
};
