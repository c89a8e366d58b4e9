#include "alloc/scan/roots.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/backend/backend.h"
#include "alloc/channel/channel.h"
#include "alloc/mappings/owners.h"
#include "alloc/scan/glibc.h"
#include "stats/format/arenas.h"
#include "stats/format/lines.h"

#define MOST_AREAS ((size_t)1 << 19)
#define MOST_MAPPED_BLOCKS 65536
#define MOST_HOLES                                                                                 \
	(2 * HW_MAX_RANGES + MOST_MAPPED_BLOCKS + HW_WORK_PIECES + 2 + 3 * HW_MOST_THREADS)

struct search {
	struct hw_roots *roots;
	struct hw_work *work;
	struct hw_blocks *blocks;
	const struct hw_world *world;
	/* What is left out of the mappings, being no root or an area of its own. */
	struct hw_range *holes;
	size_t hole_count, next_hole;
	int error;
};

static void add_area(struct search *search, struct hw_root_area area)
{
	if (search->roots->count == MOST_AREAS)
		search->error = -ENOMEM;
	else if (area.start < area.end)
		search->roots->areas[search->roots->count++] = area;
}

static void add_range(struct search *search, struct hw_range range)
{
	if (search->hole_count < MOST_HOLES && range.start < range.end)
		search->holes[search->hole_count++] = range;
}

static void add_hole(struct search *search, uintptr_t start, uintptr_t end)
{
	add_range(search, (struct hw_range){ start, end, HW_OWNER_HOST });
}

/* What the program took with sbrk lies within the main heap, and is a root. */
static bool leave_out_heap(void *context, const struct hw_arena_heap *heap)
{
	struct hw_owners_reader reader = { .failed = false };
	uintptr_t start = heap->start;

	for (const struct hw_owned *owned;
	     heap->arena == 0 && (owned = hw_owners_above(&reader, start)) &&
	     owned->start < heap->end;
	     start = owned->end)
		add_range(context, (struct hw_range){ start, owned->start, HW_OWNER_HEAP });
	add_range(context, (struct hw_range){ start, heap->end, HW_OWNER_HEAP });
	return true;
}

static bool is_mapped(const struct search *search, const struct hw_block *block)
{
	uint64_t header = 0;

	/* Such a block starts a page, unless it was asked to be aligned. */
	return (block->address % HW_PAGE_BYTES == HW_CHUNK_ALIGNMENT ||
		block->size >= HW_FIRST_MMAP_THRESHOLD) &&
	       hw_work_read(search->work, block->address - sizeof header, &header, sizeof header) &&
	       header & HW_CHUNK_IS_MAPPED;
}

/* glibc maps its heaps unseen. Those that cannot be found stay roots, and only hide losses. */
static void leave_out_arenas(struct search *search)
{
	struct hw_arenas arenas = { .memory = search->work->memory,
				    .data = hw_channel->allocator_data };
	struct hw_malloc_parameters parameters;
	const struct hw_blocks *blocks = search->blocks;

	hw_arenas_visit(&arenas, &parameters, leave_out_heap, search);
	/* Its pointers to free chunks lead into the ends of the blocks before them. */
	add_hole(search, arenas.main_start, arenas.main_end);
	for (const struct hw_block *block = blocks->all; block < blocks->all + blocks->count;
	     block++)
		if (block->size >= HW_PAGE_BYTES && is_mapped(search, block))
			add_hole(search, block->address, hw_block_end(block));
}

/* Shell's sort, because qsort allocates. */
static void sort_holes(struct hw_range *holes, size_t count)
{
	for (size_t gap = count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
		for (size_t next = gap; next < count; next++) {
			struct hw_range moved = holes[next];
			size_t at = next;

			for (; at >= gap && holes[at - gap].start > moved.start; at -= gap)
				holes[at] = holes[at - gap];
			holes[at] = moved;
		}
	}
}

static void leave_out_library(struct search *search, void *inside)
{
	struct dl_find_object object;

	if (_dl_find_object(inside, &object) == 0 && *object.dlfo_link_map->l_name)
		add_hole(search, (uintptr_t)object.dlfo_map_start,
			 roundup((uintptr_t)object.dlfo_map_end, HW_PAGE_BYTES));
}

enum hw_root hw_roots_of_thread(const struct hw_halt_slot *slot)
{
	return slot->tid == getpid() ? HW_ROOT_MAIN_STACK : HW_ROOT_STACK;
}

static bool runs_within(const struct hw_halted *thread, uintptr_t start, uintptr_t end)
{
	return thread && !thread->on_signal_stack && thread->sp >= start && thread->sp < end;
}

static void add_thread(struct search *search, const struct hw_halt_slot *slot,
		       const struct hw_halted *thread)
{
	struct hw_range storage = hw_glibc_storage(thread->thread_pointer),
			stack = hw_glibc_stack(search->work, thread->thread_pointer);
	uintptr_t signal_stack = (uintptr_t)thread->signal_stack.ss_sp;

	if (signal_stack && !thread->on_signal_stack)
		add_hole(search, signal_stack, signal_stack + thread->signal_stack.ss_size);
	add_hole(search, storage.start, storage.end);
	add_area(search, (struct hw_root_area){ storage.start, storage.end, thread->thread_pointer,
						HW_ROOT_THREAD_LOCAL, true });
	if (!stack.start)
		return;
	add_hole(search, stack.start, storage.start);
	add_area(search,
		 (struct hw_root_area){ .start = runs_within(thread, stack.start, storage.start)
							 ? thread->sp
							 : stack.start,
					.end = storage.start,
					.root = hw_roots_of_thread(slot),
					.shared = true });
}

static void add_ended_thread(void *context, uintptr_t thread_pointer, size_t kept_bytes)
{
	struct search *search = context;
	struct hw_range stack = hw_glibc_stack(search->work, thread_pointer);

	if (!stack.start)
		return;
	add_hole(search, stack.start, stack.end);
	add_area(search, (struct hw_root_area){ thread_pointer, thread_pointer + kept_bytes,
						thread_pointer, HW_ROOT_THREAD_LOCAL, false });
}

/* The loader's records of the libraries that we loaded are in no table, and lead to the host's. */
static void add_own_libraries(struct search *search, size_t heap_count)
{
	const struct hw_range *ranges = search->holes;
	struct dl_find_object object;

	if (_dl_find_object(&hw_backend, &object) != 0)
		return;
	for (struct link_map *map = object.dlfo_link_map; map; map = map->l_next) {
		uintptr_t start = (uintptr_t)map;

		if (hw_blocks_find(search->blocks, start))
			continue;
		for (const struct hw_range *range = ranges; range < ranges + heap_count; range++)
			if (range->owner == HW_OWNER_HEAP && start >= range->start &&
			    start < range->end)
				add_area(search,
					 (struct hw_root_area){
						 .start = start,
						 .end = start + hw_backend.own.usable_size(map),
						 .root = HW_ROOT_GLOBAL });
	}
}

/* The kernel joins a library's zeroed data to whatever is mapped after it. */
static void add_piece(struct search *search, struct hw_root_area piece)
{
	struct dl_find_object object;

	while (piece.root == HW_ROOT_MAPPING && piece.start < piece.end &&
	       (_dl_find_object(hw_pointer(piece.start), &object) == 0 ||
		_dl_find_object(hw_pointer(piece.start | (HW_PAGE_BYTES - 1)), &object) == 0)) {
		uintptr_t end =
			MIN(piece.end, roundup((uintptr_t)object.dlfo_map_end, HW_PAGE_BYTES));

		add_area(search, (struct hw_root_area){ .start = piece.start,
							.end = end,
							.root = HW_ROOT_GLOBAL });
		piece.start = end;
	}
	add_area(search, piece);
}

static void add_between_holes(struct search *search, struct hw_root_area rest)
{
	for (; search->next_hole < search->hole_count; search->next_hole++) {
		const struct hw_range *hole = &search->holes[search->next_hole];
		struct hw_root_area piece = rest;

		piece.end = MIN(rest.end, hole->start);
		add_piece(search, piece);
		if (hole->end > rest.end)
			return;
		rest.start = MAX(rest.start, hole->end);
	}
	add_piece(search, rest);
}

static bool begins_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* To read a device's memory may do something. */
static bool is_ordinary_memory(const char *name)
{
	if (begins_with(name, "/dev/"))
		return begins_with(name, "/dev/zero") || begins_with(name, "/dev/shm/") ||
		       begins_with(name, "/dev/hugepages/");
	return !begins_with(name, "/sys/") && !begins_with(name, "anon_inode:") &&
	       !begins_with(name, "socket:") && !begins_with(name, "/dmabuf") &&
	       !begins_with(name, "[v") && !begins_with(name, HW_CHANNEL_PATH);
}

static void trim_main_stack(const struct hw_world *world, struct hw_root_area *area)
{
	area->root = HW_ROOT_MAIN_STACK;
	for (const struct hw_halt_slot *slot = world->slots;
	     slot < world->slots + world->slot_count; slot++)
		if (runs_within(hw_halt_view(slot), area->start, area->end) &&
		    hw_roots_of_thread(slot) == HW_ROOT_MAIN_STACK)
			area->start = hw_halt_view(slot)->sp;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE NAME". */
static void add_mapping(void *context, char *line)
{
	struct search *search = context;
	struct hw_root_area area = { .start = strtoull(line, &line, 16), .root = HW_ROOT_MAPPING };

	area.end = strtoull(line + (*line == '-'), &line, 16);
	if (strlen(line) < 5 || search->error)
		return;

	const char *permissions = line + 1, *name = line;
	for (int field = 0; field < 4; field++) {
		name += strspn(name, " ");
		name += strcspn(name, " ");
	}
	name += strspn(name, " ");
	if (*permissions != 'r' || !is_ordinary_memory(name))
		return;
	search->error = hw_blocks_admit(search->blocks, search->work, area.start, area.end);
	area.shared = permissions[3] == 's';
	if (strcmp(name, "[stack]") == 0)
		trim_main_stack(search->world, &area);
	if (permissions[1] == 'w' || *name != '/' || (!area.shared && permissions[2] != 'x'))
		add_between_holes(search, area);
}

int hw_roots_find(struct hw_roots *roots, struct hw_work *work, struct hw_blocks *blocks,
		  const struct hw_world *world, const struct hw_range *ranges, size_t range_count)
{
	struct search search = { .roots = roots,
				 .work = work,
				 .blocks = blocks,
				 .world = world,
				 .holes = hw_work_take(work, MOST_HOLES, sizeof *search.holes) };

	*roots = (struct hw_roots){ .areas = hw_work_take(work, MOST_AREAS, sizeof *roots->areas) };
	if (!search.holes || !roots->areas)
		return -ENOMEM;
	for (size_t i = 0; i < range_count; i++)
		add_range(&search, ranges[i]);
	if (hw_channel->allocator_data)
		leave_out_arenas(&search);
	add_own_libraries(&search, search.hole_count);
	for (size_t i = 0; i < work->piece_count; i++)
		add_hole(&search, work->pieces[i].start, work->pieces[i].end);
	leave_out_library(&search, &hw_backend);
	leave_out_library(&search, hw_pointer(hw_backend.code_start));
	for (const struct hw_halt_slot *slot = world->slots;
	     slot < world->slots + world->slot_count; slot++)
		if (hw_halt_view(slot))
			add_thread(&search, slot, hw_halt_view(slot));
	hw_glibc_visit_ended(work, add_ended_thread, &search);

	sort_holes(search.holes, search.hole_count);
	return hw_lines_read(work->maps, add_mapping, &search) ?: search.error;
}
