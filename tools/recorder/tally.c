#include "tools/recorder/tally.h"

#include <sys/param.h>

#include "stats/array.h"

void hw_tally_begin(struct hw_tally_sheet *sheet, unsigned memory_kinds, bool lists_mappings)
{
	for (uint32_t i = 0; i < sheet->line_count; i++) {
		struct hw_tally_line *line = &sheet->lines[i];
		struct hw_tally *tally = &line->tally;
		bool is_kept = tally->needs_list && !lists_mappings;

		if (!is_kept && !(memory_kinds >> tally->memory_kind & 1))
			continue;
		tally->mappings = is_kept ? (uint32_t)line->written[HW_COUNT_LIVE_BLOCKS] : 0;
		tally->bytes = is_kept ? line->written[HW_COUNT_LIVE_BYTES] : 0;
		tally->unread_bytes = 0;
	}
}

void hw_tally_add(struct hw_tally_sheet *sheet, const struct hw_tally *part)
{
	const struct hw_tally_line empty = { .tally = { part->bucket, part->memory_kind, 0, 0, 0,
							false } };

	while (sheet->place_count <= part->bucket)
		if (HW_APPEND(sheet->places, sheet->place_count, 0) != 0)
			return;

	uint32_t *place = &sheet->places[part->bucket];
	if (!part->bucket || (!*place && HW_APPEND(sheet->lines, sheet->line_count, empty) != 0))
		return;
	*place = *place ?: sheet->line_count;

	struct hw_tally *tally = &sheet->lines[*place - 1].tally;
	tally->mappings += part->mappings;
	tally->bytes += part->bytes;
	tally->unread_bytes += part->unread_bytes;
	tally->needs_list = part->needs_list;
}

static void scale_guesses(struct hw_tally_sheet *sheet, enum hw_memory_kind memory_kind,
			  double scale)
{
	for (uint32_t i = 0; i < sheet->line_count; i++) {
		struct hw_tally_line *line = &sheet->lines[i];

		if (line->tally.unread_bytes && line->tally.memory_kind == memory_kind)
			line->tally.bytes = (uint64_t)((double)line->tally.bytes * scale) &
					    ~(HW_PAGE_BYTES - 1);
	}
}

void hw_tally_settle(struct hw_tally_sheet *sheet, struct hw_names *names,
		     enum hw_memory_kind memory_kind, uint64_t total_bytes, bool lists_mappings)
{
	struct hw_tally *least_read = NULL;
	uint64_t unread_bytes = 0, guessed_bytes = 0;
	int64_t lack_bytes = (int64_t)total_bytes;

	for (uint32_t i = 0; i < sheet->line_count; i++) {
		struct hw_tally_line *line = &sheet->lines[i];
		struct hw_tally *tally = &line->tally;

		if (tally->memory_kind != memory_kind)
			continue;
		lack_bytes -= (int64_t)tally->bytes;
		unread_bytes += tally->unread_bytes;
		guessed_bytes += tally->unread_bytes ? tally->bytes : 0;
		if (!least_read || tally->unread_bytes > least_read->unread_bytes)
			least_read = tally;
	}
	if (lists_mappings && (!least_read || unread_bytes == 0))
		return;
	/* A small error is in the guesses. A large one is memory that they strode over. */
	if (lists_mappings && (uint64_t)llabs(lack_bytes) < guessed_bytes / 4)
		scale_guesses(sheet, memory_kind, 1 + (double)lack_bytes / (double)guessed_bytes);
	else if (lists_mappings && least_read->unread_bytes >= unread_bytes / 10 * 9)
		least_read->bytes = (uint64_t)MAX((int64_t)least_read->bytes + lack_bytes, 0);
	else if (lack_bytes > 0)
		hw_tally_add(sheet, &(struct hw_tally){
					    .bucket = hw_names_bucket(names, 0, memory_kind, NULL),
					    .memory_kind = memory_kind,
					    .bytes = (uint64_t)lack_bytes });
}

void hw_tally_write(struct hw_tally_sheet *sheet, struct hw_encoder *encoder)
{
	for (uint32_t i = 0; i < sheet->line_count; i++) {
		struct hw_tally_line *line = &sheet->lines[i];
		uint64_t *row = line->written, bytes = line->tally.bytes,
			 blocks = MAX(line->tally.mappings, bytes > 0);

		if (bytes == row[HW_COUNT_LIVE_BYTES] && blocks == row[HW_COUNT_LIVE_BLOCKS])
			continue;
		row[HW_COUNT_FREED_BYTES] += MAX(row[HW_COUNT_LIVE_BYTES], bytes) - bytes;
		row[HW_COUNT_FREES] += MAX(row[HW_COUNT_LIVE_BLOCKS], blocks) - blocks;
		row[HW_COUNT_LIVE_BYTES] = bytes;
		row[HW_COUNT_LIVE_BLOCKS] = blocks;
		hw_encode_row(encoder, HW_TABLE_COUNTS, line->tally.bucket - 1, row);
	}
}

void hw_tally_free(struct hw_tally_sheet *sheet)
{
	free(sheet->lines);
	free(sheet->places);
}
