#include "stats/format/arenas.h"

#include <sys/param.h>
#include <unistd.h>

#include "stats/format/channel.h"

#define WORD sizeof(uint64_t)
#define MOST_HEAPS 4096
/* libc's variables are within this many words of its dynamic section. */
#define DATA_WORDS 2048
#define NOT_CONTIGUOUS 2

/* struct malloc_state, from `top` on. The fast bins come just before. */
struct state {
	uint64_t top, last_remainder, bins[254], binmap[2];
	uint64_t next, next_free, attached_threads, system_mem, max_system_mem;
};

/* struct heap_info. In an arena's first heap, the arena follows it. */
struct heap_info {
	uint64_t arena, previous, size, mprotect_size, pagesize, padding;
};

/* struct malloc_par, up to `sbrk_base`. Without fast bins, one more word follows `arena_max`. */
struct head_parameters {
	uint64_t trim_threshold, top_pad, mmap_threshold, arena_test, arena_max;
};

struct tail_parameters {
	uint64_t thp_pagesize, hp_pagesize;
	uint32_t hp_flags, n_mmaps, n_mmaps_max, max_n_mmaps, no_dyn_threshold, padding;
	uint64_t mmapped_mem, max_mmapped_mem, sbrk_base;
};

bool hw_arenas_read(const struct hw_arenas *arenas, uintptr_t address, void *to, size_t bytes)
{
	return address < HW_TOP_ADDRESS &&
	       pread(arenas->memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

static size_t top_offset(bool has_fast_bins)
{
	return has_fast_bins ? (2 + HW_FAST_BINS) * WORD : WORD;
}

static bool is_thread_arena(uint64_t address)
{
	return address % HW_HEAP_ALIGNMENT == sizeof(struct heap_info);
}

/* The arenas form a ring, which closes only if the layout is the right one. */
static bool ring_closes(const struct hw_arenas *arenas, uint64_t next, uintptr_t main,
			bool has_fast_bins)
{
	for (int steps = 0; next != main; steps++)
		if (!is_thread_arena(next) || steps == MOST_HEAPS ||
		    !hw_arenas_read(arenas,
				    next + top_offset(has_fast_bins) + offsetof(struct state, next),
				    &next, WORD))
			return false;
	return true;
}

/* Its last bin is never used, and so points at itself. */
static const struct state *find_main(struct hw_arenas *arenas, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i + sizeof(struct state) / WORD <= count; i++) {
		const struct state *state = (const struct state *)&words[i];
		uintptr_t at = arenas->data + i * WORD,
			  last_bin = at + offsetof(struct state, bins[250]);

		if (state->bins[252] != last_bin || state->bins[253] != last_bin)
			continue;
		for (int has_fast_bins = 0; has_fast_bins < 2; has_fast_bins++) {
			if (!ring_closes(arenas, state->next, at - top_offset(has_fast_bins),
					 has_fast_bins))
				continue;
			arenas->has_fast_bins = has_fast_bins;
			arenas->main_start = at - top_offset(has_fast_bins);
			arenas->main_end = at + sizeof *state;
			return state;
		}
	}
	return NULL;
}

/* Returns the start of the main heap, or 0. */
static uintptr_t read_parameters(const struct hw_arenas *arenas,
				 struct hw_malloc_parameters *parameters)
{
	size_t head_bytes = sizeof(struct head_parameters) + (arenas->has_fast_bins ? 0 : WORD);
	uint64_t
		words[(sizeof(struct head_parameters) + sizeof(struct tail_parameters)) / WORD + 1];
	const struct head_parameters *head = (const struct head_parameters *)words;
	const struct tail_parameters *tail =
		(const struct tail_parameters *)&words[head_bytes / WORD];

	if (!hw_arenas_read(arenas, arenas->parameters - head_bytes, words, sizeof words) ||
	    tail->no_dyn_threshold > 1 || tail->mmapped_mem % HW_PAGE_BYTES != 0 ||
	    tail->mmapped_mem > HW_TOP_ADDRESS)
		return 0;
	*parameters = (struct hw_malloc_parameters){
		head->trim_threshold, head->mmap_threshold, head->arena_max,
		tail->mmapped_mem,    tail->n_mmaps,        tail->no_dyn_threshold,
	};
	return tail->sbrk_base;
}

/*
 * The parameters are known by their pointer to the start of the main heap, which is the lowest that
 * puts the top within it and its end on a page. The top's own size may not have been written yet.
 */
static bool find(struct hw_arenas *arenas)
{
	uint64_t words[DATA_WORDS], base = HW_TOP_ADDRESS;
	ssize_t bytes = arenas->data < HW_TOP_ADDRESS
				? pread(arenas->memory, words, sizeof words, (off_t)arenas->data)
				: 0;
	size_t count = (size_t)MAX(bytes, 0) / WORD;
	const struct state *main = find_main(arenas, words, count);
	struct hw_malloc_parameters parameters;

	for (size_t i = 0; main && i < count; i++) {
		uintptr_t at = arenas->data + i * WORD;
		struct hw_arenas tried = *arenas;

		tried.parameters = at - offsetof(struct tail_parameters, sbrk_base);
		if (words[i] < base && main->top - words[i] < main->system_mem &&
		    (words[i] + main->system_mem) % HW_PAGE_BYTES == 0 &&
		    (at < arenas->main_start || at >= arenas->main_end) &&
		    read_parameters(&tried, &parameters)) {
			base = tried.base = words[i];
			*arenas = tried;
		}
	}
	return arenas->parameters;
}

uintptr_t hw_arenas_main_heap_end(const struct hw_arenas *arenas)
{
	uintptr_t state = arenas->main_end - sizeof(struct state);
	uint64_t bytes;

	return hw_arenas_read(arenas, state + offsetof(struct state, system_mem), &bytes, WORD)
		       ? arenas->base + bytes
		       : HW_TOP_ADDRESS;
}

struct visit {
	const struct hw_arenas *arenas;
	hw_arena_heap_visitor *take;
	void *context;
	size_t count;
};

static bool offer(struct visit *visit, const struct hw_arena_heap *heap)
{
	return visit->count++ < MOST_HEAPS && heap->first_chunk <= heap->top &&
	       heap->top <= heap->end && heap->start < heap->end && heap->end < HW_TOP_ADDRESS &&
	       visit->take(visit->context, heap);
}

static bool visit_heaps(struct visit *visit, uintptr_t arena, struct hw_arena_heap heap)
{
	size_t arena_bytes = top_offset(visit->arenas->has_fast_bins) + sizeof(struct state);
	struct heap_info info;

	for (heap.start = heap.top & -HW_HEAP_ALIGNMENT; heap.start; heap.start = info.previous) {
		if (!hw_arenas_read(visit->arenas, heap.start, &info, sizeof info) ||
		    info.arena != arena || info.size > HW_HEAP_ALIGNMENT)
			return false;
		heap.end = heap.start + info.size;
		heap.top = heap.top ?: heap.end;
		heap.first_chunk =
			roundup(heap.start + sizeof info + (info.previous ? 0 : arena_bytes),
				HW_CHUNK_ALIGNMENT);
		if (!offer(visit, &heap))
			return false;
		heap.top = 0;
	}
	return true;
}

bool hw_arenas_visit(struct hw_arenas *arenas, struct hw_malloc_parameters *parameters,
		     hw_arena_heap_visitor *take, void *context)
{
	struct visit visit = { arenas, take, context, 0 };
	uint64_t words[2 + HW_FAST_BINS + sizeof(struct state) / WORD];

	if (!arenas->parameters && !find(arenas))
		return false;

	size_t offset = top_offset(arenas->has_fast_bins);
	const struct state *state = (const struct state *)&words[offset / WORD];
	uintptr_t base = read_parameters(arenas, parameters), arena = arenas->main_start;
	for (uint32_t number = 0; number == 0 || arena != arenas->main_start; number++) {
		if (!base || !hw_arenas_read(arenas, arena, words, offset + sizeof *state))
			return false;

		struct hw_arena_heap heap = {
			.start = base & -HW_PAGE_BYTES,
			.end = base + state->system_mem,
			.first_chunk = roundup(base, HW_CHUNK_ALIGNMENT),
			.top = state->top,
			.arena = number,
			.thread_count = (uint32_t)state->attached_threads,
			.fast_bins = arenas->has_fast_bins ? arena + 2 * WORD : 0,
		};
		/* Once brk has failed, the main heap is in pieces that nothing lists. */
		if (number == 0 ? words[0] >> 32 & NOT_CONTIGUOUS || !offer(&visit, &heap)
				: !state->top || !visit_heaps(&visit, arena, heap))
			return false;
		arena = state->next;
	}
	return true;
}
