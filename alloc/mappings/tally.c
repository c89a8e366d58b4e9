#include "alloc/mappings/tally.h"

#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/mappings/names.h"
#include "alloc/sampling/sources.h"

#define MOST_TALLIES 4096
#define SLOTS (2 * MOST_TALLIES)

static struct {
	uint16_t slots[SLOTS]; /* a place in the list, plus one */
	size_t count;
	struct hw_tally list[MOST_TALLIES];
} * sheet;

static uint16_t *slot_of(uint32_t source)
{
	uint32_t slot = source * 0x9e3779b1u % SLOTS;

	while (sheet->slots[slot] && sheet->list[sheet->slots[slot] - 1].source != source)
		slot = (slot + 1) % SLOTS;
	return &sheet->slots[slot];
}

static enum hw_realm realm_of(const struct hw_tally *tally)
{
	return hw_sources_at(tally->source)->kind.realm;
}

/* What a source has to gain or lose to match its tally. */
static struct hw_source_change change_to(const struct hw_tally *tally)
{
	const struct hw_source *source = hw_sources_at(tally->source);
	int64_t bytes = (int64_t)(tally->bytes - source->allocated_bytes + source->freed_bytes);
	int64_t held = (int64_t)(HW_LOAD(source->allocated_blocks) - HW_LOAD(source->freed_blocks));
	double blocks = MAX(tally->mappings, tally->bytes > 0) -
			(double)held / (1 << HW_WEIGHT_FRACTION_BITS);

	return (struct hw_source_change){ .allocated_bytes = MAX(bytes, 0),
					  .freed_bytes = MAX(-bytes, 0),
					  .allocated_blocks = MAX(blocks, 0),
					  .freed_blocks = MAX(-blocks, 0) };
}

static bool is_a_change(const struct hw_source_change *change)
{
	return change->allocated_bytes || change->freed_bytes || change->allocated_blocks > 0 ||
	       change->freed_blocks > 0;
}

void hw_tally_begin(unsigned realms, bool lists_mappings)
{
	size_t kept = 0;

	sheet = sheet ?: hw_pages_take(sizeof *sheet);
	if (!sheet)
		return;
	memset(sheet->slots, 0, sizeof sheet->slots);
	for (size_t i = 0; i < sheet->count; i++) {
		struct hw_tally tally = sheet->list[i];
		uint16_t *slot = slot_of(tally.source);

		if (realms >> realm_of(&tally) & 1 && (lists_mappings || !tally.needs_list))
			tally = (struct hw_tally){ .source = tally.source };

		struct hw_source_change change = change_to(&tally);
		if (*slot || (!tally.bytes && !is_a_change(&change)))
			continue;
		sheet->list[kept++] = tally;
		*slot = (uint16_t)kept;
	}
	sheet->count = kept;
}

void hw_tally_add(const struct hw_tally *part)
{
	uint16_t *slot = sheet && part->source ? slot_of(part->source) : NULL;

	if (!slot || (!*slot && sheet->count == MOST_TALLIES))
		return;
	if (!*slot) {
		sheet->list[sheet->count] = (struct hw_tally){ .source = part->source };
		*slot = (uint16_t)(sheet->count + 1);
		HW_STORE(sheet->count, *slot);
	}

	struct hw_tally *tally = &sheet->list[*slot - 1];
	tally->mappings += part->mappings;
	tally->bytes += part->bytes;
	tally->unread_bytes += part->unread_bytes;
	tally->needs_list = part->needs_list;
}

void hw_tally_settle(enum hw_realm realm, uint64_t total_bytes, bool lists_mappings)
{
	struct hw_tally *least_read = NULL;
	uint64_t unread_bytes = 0;
	int64_t lack_bytes = (int64_t)total_bytes;

	for (size_t i = 0; sheet && i < sheet->count; i++) {
		struct hw_tally *tally = &sheet->list[i];

		if (realm_of(tally) != realm)
			continue;
		lack_bytes -= (int64_t)tally->bytes;
		unread_bytes += tally->unread_bytes;
		if (!least_read || tally->unread_bytes > least_read->unread_bytes)
			least_read = tally;
	}
	if (lists_mappings && unread_bytes == 0)
		return;
	/* If nearly all that went unread is one source's, so is the error. */
	if (lists_mappings && least_read->unread_bytes >= unread_bytes / 10 * 9)
		least_read->bytes = (uint64_t)MAX((int64_t)least_read->bytes + lack_bytes, 0);
	else if (lack_bytes > 0)
		hw_tally_add(&(struct hw_tally){ .source = hw_names_source(0, realm, NULL),
						 .bytes = (uint64_t)lack_bytes });
}

void hw_tally_commit(void)
{
	for (size_t i = 0; sheet && i < sheet->count; i++) {
		struct hw_source_change change = change_to(&sheet->list[i]);

		if (is_a_change(&change))
			hw_sources_adjust(sheet->list[i].source, &change);
	}
}
