#include "alloc/mappings/tally.h"

#include <stdlib.h>
#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/mappings/names.h"
#include "alloc/sampling/buckets.h"

#define MOST_TALLIES 4096
#define SLOTS (2 * MOST_TALLIES)

static struct {
	uint16_t slots[SLOTS]; /* a place in the list, plus one */
	size_t count;
	struct hw_tally list[MOST_TALLIES];
} * sheet;

static uint16_t *slot_of(uint32_t bucket)
{
	uint32_t slot = bucket * 0x9e3779b1u % SLOTS;

	while (sheet->slots[slot] && sheet->list[sheet->slots[slot] - 1].bucket != bucket)
		slot = (slot + 1) % SLOTS;
	return &sheet->slots[slot];
}

static enum hw_memory_kind memory_kind_of(const struct hw_tally *tally)
{
	return hw_buckets_at(tally->bucket)->kind.memory_kind;
}

static struct hw_tally last_committed(uint32_t id)
{
	const struct hw_bucket *bucket = hw_buckets_at(id);
	int64_t blocks =
		(int64_t)(HW_LOAD(bucket->allocated_blocks) - HW_LOAD(bucket->freed_blocks));

	return (struct hw_tally){ .bucket = id,
				  .mappings = (uint32_t)(MAX(blocks, 0) >> HW_WEIGHT_FRACTION_BITS),
				  .bytes = bucket->allocated_bytes - bucket->freed_bytes,
				  .needs_list = true };
}

/* What a bucket has to gain or lose to match its tally. */
static struct hw_bucket_change change_to(const struct hw_tally *tally)
{
	struct hw_tally last = last_committed(tally->bucket);
	int64_t bytes = (int64_t)(tally->bytes - last.bytes);
	double blocks = (double)MAX(tally->mappings, tally->bytes > 0) - last.mappings;

	return (struct hw_bucket_change){ .allocated_bytes = MAX(bytes, 0),
					  .freed_bytes = MAX(-bytes, 0),
					  .allocated_blocks = MAX(blocks, 0),
					  .freed_blocks = MAX(-blocks, 0) };
}

static bool is_a_change(const struct hw_bucket_change *change)
{
	return change->allocated_bytes || change->freed_bytes || change->allocated_blocks > 0 ||
	       change->freed_blocks > 0;
}

void hw_tally_begin(unsigned memory_kinds, bool lists_mappings)
{
	size_t kept = 0;

	sheet = sheet ?: hw_pages_take(sizeof *sheet);
	if (!sheet)
		return;
	memset(sheet->slots, 0, sizeof sheet->slots);
	for (size_t i = 0; i < sheet->count; i++) {
		struct hw_tally tally = sheet->list[i];
		uint16_t *slot = slot_of(tally.bucket);

		if (memory_kinds >> memory_kind_of(&tally) & 1)
			tally = (struct hw_tally){ .bucket = tally.bucket,
						   .needs_list = tally.needs_list };
		if (tally.needs_list && !lists_mappings)
			tally = last_committed(tally.bucket);

		struct hw_bucket_change change = change_to(&tally);
		if (*slot || (!tally.bytes && !is_a_change(&change)))
			continue;
		sheet->list[kept++] = tally;
		*slot = (uint16_t)kept;
	}
	sheet->count = kept;
}

void hw_tally_add(const struct hw_tally *part)
{
	uint16_t *slot = sheet && part->bucket ? slot_of(part->bucket) : NULL;

	if (!slot || (!*slot && sheet->count == MOST_TALLIES))
		return;
	if (!*slot) {
		sheet->list[sheet->count] = (struct hw_tally){ .bucket = part->bucket };
		*slot = (uint16_t)(sheet->count + 1);
		HW_STORE(sheet->count, *slot);
	}

	struct hw_tally *tally = &sheet->list[*slot - 1];
	tally->mappings += part->mappings;
	tally->bytes += part->bytes;
	tally->unread_bytes += part->unread_bytes;
	tally->needs_list = part->needs_list;
}

static void scale_guesses(enum hw_memory_kind memory_kind, double scale)
{
	for (struct hw_tally *tally = sheet->list; tally < sheet->list + sheet->count; tally++)
		if (tally->unread_bytes && memory_kind_of(tally) == memory_kind)
			tally->bytes =
				(uint64_t)((double)tally->bytes * scale) & ~(HW_PAGE_BYTES - 1);
}

void hw_tally_settle(enum hw_memory_kind memory_kind, uint64_t total_bytes, bool lists_mappings)
{
	struct hw_tally *least_read = NULL;
	uint64_t unread_bytes = 0, guessed_bytes = 0;
	int64_t lack_bytes = (int64_t)total_bytes;

	if (!sheet)
		return;
	for (size_t i = 0; i < sheet->count; i++) {
		struct hw_tally *tally = &sheet->list[i];

		if (memory_kind_of(tally) != memory_kind)
			continue;
		lack_bytes -= (int64_t)tally->bytes;
		unread_bytes += tally->unread_bytes;
		guessed_bytes += tally->unread_bytes ? tally->bytes : 0;
		if (!least_read || tally->unread_bytes > least_read->unread_bytes)
			least_read = tally;
	}
	if (lists_mappings && unread_bytes == 0)
		return;
	/* A small error is in the guesses. A large one is memory that they strode over. */
	if (lists_mappings && (uint64_t)llabs(lack_bytes) < guessed_bytes / 4)
		scale_guesses(memory_kind, 1 + (double)lack_bytes / (double)guessed_bytes);
	else if (lists_mappings && least_read->unread_bytes >= unread_bytes / 10 * 9)
		least_read->bytes = (uint64_t)MAX((int64_t)least_read->bytes + lack_bytes, 0);
	else if (lack_bytes > 0)
		hw_tally_add(&(struct hw_tally){ .bucket = hw_names_bucket(0, memory_kind, NULL),
						 .bytes = (uint64_t)lack_bytes });
}

void hw_tally_commit(void)
{
	for (size_t i = 0; sheet && i < sheet->count; i++) {
		struct hw_bucket_change change = change_to(&sheet->list[i]);

		if (is_a_change(&change))
			hw_buckets_adjust(sheet->list[i].bucket, &change);
	}
}
