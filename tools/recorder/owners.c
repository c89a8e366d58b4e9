#include "tools/recorder/owners.h"

#include "stats/array.h"

#define MOST_SMALL_ENTRIES 256
#define SMALL_BYTES (256 << 10)

static int compare_starts(const void *a, const void *b)
{
	return HW_ORDER(((const struct hw_owned_entry *)a)->owned.start,
			((const struct hw_owned_entry *)b)->owned.start);
}

static bool is_sound(const struct hw_owned *owned, const struct hw_transcript *transcript)
{
	const struct hw_known_bucket *bucket = hw_transcript_known(transcript, owned->bucket);

	return owned->start < owned->end && owned->end <= HW_TOP_ADDRESS &&
	       (owned->start | owned->end) % HW_PAGE_BYTES == 0 && bucket &&
	       HW_MAPPED_KINDS >> bucket->memory_kind & 1;
}

bool hw_owners_copy_take(struct hw_owners_copy *copy, struct hw_transcript *transcript,
			 bool samples)
{
	uint32_t length = hw_view_length(transcript->view, HW_ARRAY_OWNED, HW_MAX_OWNED + 1);
	uint32_t weight = samples ? length / MOST_SMALL_ENTRIES + 1 : 1;

	hw_owners_copy_drop(copy);
	if (!(copy->list = malloc((length + 1) * sizeof *copy->list)))
		return false;
	for (uint32_t index = 0; index < length; index++) {
		struct hw_owned_entry *entry = &copy->list[copy->count];
		const struct hw_owned *owned = hw_view_at(transcript->view, HW_ARRAY_OWNED, index);

		if (!owned)
			break;
		*entry = (struct hw_owned_entry){ *owned, index, 1 };
		if (entry->owned.end - entry->owned.start < SMALL_BYTES &&
		    !entry->owned.thread_depth)
			entry->weight = weight;
		/* The same ones each time, so that the choice adds no noise to a trend. */
		if ((uint64_t)(index * 0x9e3779b1u) * entry->weight >> 32 != 0)
			continue;
		copy->count += is_sound(&entry->owned, transcript) &&
			       (index >= copy->dismissed_count ||
				copy->dismissed[index] != entry->owned.ticket + 1);
	}
	qsort(copy->list, copy->count, sizeof *copy->list, compare_starts);
	return true;
}

const struct hw_owned_entry *hw_owners_copy_above(struct hw_owners_copy *copy, uintptr_t address)
{
	while (copy->next < copy->count && copy->list[copy->next].owned.end <= address)
		copy->next++;
	return copy->next < copy->count ? &copy->list[copy->next] : NULL;
}

void hw_owners_copy_note_hole(struct hw_owners_copy *copy, uintptr_t start, uintptr_t end)
{
	for (; start < end && hw_owners_copy_above(copy, start) &&
	       copy->list[copy->next].owned.end <= end;
	     copy->next++) {
		const struct hw_owned_entry *entry = &copy->list[copy->next];

		while (copy->dismissed_count <= entry->index)
			if (HW_APPEND(copy->dismissed, copy->dismissed_count, 0) != 0)
				return;
		if (entry->owned.start >= start)
			copy->dismissed[entry->index] = entry->owned.ticket + 1;
	}
}

void hw_owners_copy_drop(struct hw_owners_copy *copy)
{
	free(copy->list);
	copy->list = NULL;
	copy->count = copy->next = 0;
}

void hw_owners_copy_free(struct hw_owners_copy *copy)
{
	free(copy->list);
	free(copy->dismissed);
}
