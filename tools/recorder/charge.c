#include "tools/recorder/charge.h"

#include <stdio.h>
#include <sys/param.h>

#include "tools/recorder/variables.h"

/* Anonymous memory with no owner is pooled below this. */
#define LEAST_NAMED_BYTES (256 << 10)
/* glibc gives back the stack of a thread that ends, all but the top and its thread-local data. */
#define ENDED_STACK_BYTES (32 * HW_PAGE_BYTES)
#define LARGEST_COUNTED_STACK_BYTES (64 << 20)

/* A range with one owner, or none. */
struct piece {
	const struct hw_area *area;
	uintptr_t start, end;
	uint32_t owner, weight;  /* the second is how many it stands for */
	bool is_stack, is_first; /* of its mapping's pieces */
	const char *name;        /* for its anonymous pages */
};

bool hw_charge_begin(struct hw_charge *charge)
{
	unsigned file_memory_kinds = 1u << HW_MEMORY_FILE | 1u << HW_MEMORY_SHARED;

	if (charge->charges_buckets)
		hw_tally_begin(&charge->books->sheet,
			       charge->counts_files ? ~0u : ~file_memory_kinds,
			       charge->lists_mappings);
	return hw_owners_copy_take(&charge->books->owners, charge->books->names.transcript,
				   !charge->lists_mappings);
}

/* With neither owner nor name, it goes by its address, unless it is pooled with others. */
static void add(const struct hw_charge *charge, const struct piece *piece, const char *name,
		struct hw_tally tally, bool pooled)
{
	struct hw_names *names = &charge->books->names;

	tally.bucket =
		pooled || piece->owner || name
			? hw_names_bucket(names, piece->owner, tally.memory_kind,
					  pooled ? NULL : name)
			: hw_names_bucket_at(names, piece->start, piece->end, tally.memory_kind);
	tally.mappings = piece->is_first * piece->weight;
	tally.bytes *= piece->weight;
	tally.unread_bytes += (piece->weight - 1) * (piece->end - piece->start);
	tally.needs_list = !piece->owner && !pooled;
	hw_tally_add(&charge->books->sheet, &tally);
}

static void charge_anonymous(struct hw_charge *charge, const struct piece *piece,
			     const struct hw_residence *found)
{
	enum hw_memory_kind memory_kind = piece->is_stack ? HW_MEMORY_STACK : HW_MEMORY_ANONYMOUS;
	struct hw_residence *total = piece->is_stack ? &charge->stacks : &charge->other;
	uint64_t heaps_bytes = charge->heap_map && !piece->owner && !piece->is_stack && !piece->name
				       ? hw_heap_map_take_unfound(charge->heap_map,
								  found->anonymous_bytes)
				       : 0,
		 bytes = found->anonymous_bytes - heaps_bytes;
	bool pooled = !piece->owner && bytes < LEAST_NAMED_BYTES && !found->unread_bytes;

	charge->heap.anonymous_bytes += heaps_bytes;
	total->anonymous_bytes += bytes;
	total->swapped_bytes += found->swapped_bytes;
	charge->unowned_stack_bytes += piece->is_stack && !piece->owner ? bytes : 0;
	if (!charge->charges_buckets || (!bytes && (pooled || piece->area->is_file)))
		return;
	add(charge, piece, piece->name,
	    (struct hw_tally){ .memory_kind = memory_kind,
			       .bytes = bytes,
			       .unread_bytes = found->unread_bytes },
	    pooled);
}

static void charge_file(const struct hw_charge *charge, const struct piece *piece,
			const struct hw_residence *found)
{
	const uint64_t *gauges = charge->gauges;
	bool shared = charge->lists_mappings
			      ? gauges[HW_GAUGE_RSS_SHARED] && hw_area_is_shared_memory(piece->area)
			      : gauges[HW_GAUGE_RSS_SHARED] > gauges[HW_GAUGE_RSS_FILES];

	add(charge, piece, hw_area_path(piece->area),
	    (struct hw_tally){ .memory_kind = shared ? HW_MEMORY_SHARED : HW_MEMORY_FILE,
			       .bytes = found->file_bytes,
			       .unread_bytes = found->unread_bytes },
	    false);
}

/* What the ledger sums is counted page by page. */
static struct hw_residence measure(struct hw_charge *charge, const struct piece *piece)
{
	const uint64_t *gauges = charge->gauges;

	if (piece->is_stack ? piece->end - piece->start <= LARGEST_COUNTED_STACK_BYTES
			    : piece->area->has_anonymous && !charge->estimates)
		return hw_pagemap_count(&charge->pagemap, piece->start, piece->end);
	return hw_pagemap_estimate(&charge->pagemap, piece->start, piece->end,
				   piece->area->is_file ? gauges[HW_GAUGE_RSS_FILES] +
								  gauges[HW_GAUGE_RSS_SHARED]
							: gauges[HW_GAUGE_OTHER_ANONYMOUS]);
}

static void charge_piece(struct hw_charge *charge, const struct piece *piece)
{
	const struct hw_area *area = piece->area;
	bool may_have_files = charge->counts_files && (area->is_file || !charge->lists_mappings);

	if (!area->has_anonymous && !may_have_files)
		return;

	struct hw_residence found = measure(charge, piece);
	if (area->has_anonymous && (found.anonymous_bytes || !found.file_bytes))
		charge_anonymous(charge, piece, &found);
	if (may_have_files && (found.file_bytes || (area->is_file && found.unread_bytes)))
		charge_file(charge, piece, &found);
}

/* A module's zeroed variables follow its file, and the kernel may merge them with a neighbour. */
static uintptr_t end_of_variables(const struct hw_charge *charge, const struct piece *piece)
{
	if (piece->area->is_file || piece->start != charge->last_file_end)
		return piece->start;

	uint64_t bytes = hw_variables_extra_bytes(charge->last_path);
	return piece->start + MIN(bytes, piece->end - piece->start);
}

static void charge_unowned(struct hw_charge *charge, struct piece *piece)
{
	struct piece variables = *piece;

	variables.end = piece->start = end_of_variables(charge, piece);
	variables.name = charge->last_path;
	if (variables.start < variables.end)
		charge_piece(charge, &variables);
	piece->name = hw_area_path(piece->area);
	piece->is_stack = piece->area->looks_like_stack;
	for (uintptr_t end = piece->end; piece->start < end && charge->lists_mappings;) {
		struct hw_range heap =
			charge->heap_map ? hw_heap_map_claim(charge->heap_map, &charge->pagemap,
							     piece->area, piece->start, end)
					 : (struct hw_range){ end, end, HW_OWNER_HEAP };

		piece->end = heap.start;
		if (piece->start < piece->end)
			charge_piece(charge, piece);
		if (charge->estimates)
			hw_pagemap_add(&charge->pagemap, heap.start, heap.end, &charge->heap);
		piece->start = heap.end;
	}
}

static void charge_owned(struct hw_charge *charge, struct piece *piece,
			 const struct hw_owned *owned)
{
	const struct hw_area *area = piece->area;
	bool ended = owned->thread_depth && owned->thread_state == HW_THREAD_ENDED;
	bool is_in_place = ended || (area->looks_like_stack && area->start == owned->start);
	uintptr_t kept_bytes =
		ENDED_STACK_BYTES + charge->thread_local_bytes / HW_PAGE_BYTES * HW_PAGE_BYTES;

	if (owned->thread_depth && !is_in_place && owned->thread_state == HW_THREAD_GONE) {
		charge_unowned(charge, piece);
		return;
	}
	piece->owner = owned->bucket;
	piece->is_stack =
		hw_transcript_known(charge->books->names.transcript, owned->bucket)->memory_kind ==
		HW_MEMORY_STACK;
	piece->is_first = charge->last_owned != owned->start;
	piece->name = ended ? HW_MAPPING_ENDED : area->is_file ? hw_area_path(area) : NULL;
	if (ended && !owned->is_hosts_stack && owned->end > kept_bytes)
		piece->start = MIN(MAX(piece->start, owned->end - kept_bytes), piece->end);
	charge->last_owned = owned->start;
	charge_piece(charge, piece);
}

void hw_charge_area(struct hw_charge *charge, const struct hw_area *area, uintptr_t start,
		    uintptr_t end)
{
	while (start < end && !charge->pagemap.failed) {
		const struct hw_owned_entry *entry =
			hw_owners_copy_above(&charge->books->owners, start);
		const struct hw_owned *owned = entry ? &entry->owned : NULL;
		bool inside = owned && owned->start <= start;
		uintptr_t stop = owned ? MIN(end, inside ? owned->end : owned->start) : end;
		struct piece piece = { .area = area,
				       .start = start,
				       .end = stop,
				       .is_first = true,
				       .weight = inside ? entry->weight : 1 };

		if (inside)
			charge_owned(charge, &piece, owned);
		else
			charge_unowned(charge, &piece);
		start = stop;
	}
	if (area->is_file && area->writable && area->has_anonymous) {
		charge->last_file_end = area->end;
		snprintf(charge->last_path, sizeof charge->last_path, "%s", area->name);
	}
}

void hw_charge_unlisted(struct hw_charge *charge, uintptr_t start, uintptr_t end)
{
	static const struct hw_area unknown = { .name = "", .has_anonymous = true };

	hw_charge_area(charge, &unknown, start, end);
}

void hw_charge_commit(struct hw_charge *charge)
{
	static const enum hw_gauge totals[HW_MEMORY_KINDS] = {
		[HW_MEMORY_ANONYMOUS] = HW_GAUGE_OTHER_ANONYMOUS,
		[HW_MEMORY_STACK] = HW_GAUGE_STACKS,
		[HW_MEMORY_FILE] = HW_GAUGE_RSS_FILES,
		[HW_MEMORY_SHARED] = HW_GAUGE_RSS_SHARED,
	};
	struct hw_charge_books *books = charge->books;

	hw_names_forget_unmet(&books->names);
	if (!charge->charges_buckets)
		return;
	for (enum hw_memory_kind kind = HW_MEMORY_ANONYMOUS;
	     kind <= (charge->counts_files ? HW_MEMORY_SHARED : HW_MEMORY_STACK); kind++)
		hw_tally_settle(&books->sheet, &books->names, kind,
				charge->gauges[totals[kind]] +
					(kind == HW_MEMORY_ANONYMOUS
						 ? charge->gauges[HW_GAUGE_POOL_RESIDENT]
						 : 0),
				charge->lists_mappings);
	hw_tally_write(&books->sheet, books->names.transcript->catalogue->encoder);
}
