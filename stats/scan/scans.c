#include "stats/scan/scans.h"

#include <stdlib.h>

#define MOST_COLUMNS 16

struct rows {
	struct hw_cursor payload;
	uint64_t part, columns;
};

static bool next_record(struct hw_cursor *input, struct rows *rows)
{
	struct hw_record record;

	while (hw_wire_next(input, &record) == 0) {
		if (record.kind != HW_RECORD_SCAN)
			continue;
		rows->payload = record.payload;
		rows->part = hw_cursor_number(&rows->payload);
		rows->columns = hw_cursor_number(&rows->payload);
		return true;
	}
	return false;
}

/* Columns that the record lacks are zero, and extra ones are skipped. */
static bool next_row(struct rows *rows, uint64_t row[MOST_COLUMNS])
{
	memset(row, 0, MOST_COLUMNS * sizeof *row);
	for (uint64_t column = 0; column < rows->columns && !rows->payload.bad; column++) {
		uint64_t value = hw_cursor_number(&rows->payload);

		if (column < MOST_COLUMNS)
			row[column] = value;
	}
	return rows->columns > 0 && !rows->payload.bad;
}

void hw_fates_add(struct hw_amount fates[HW_FATES], const uint64_t *columns)
{
	for (size_t fate = 0; fate < HW_FATES; fate++) {
		fates[fate].bytes += (double)columns[2 * fate];
		fates[fate].blocks += (double)columns[2 * fate + 1];
	}
}

static bool read_summary(struct rows *rows, struct hw_scan *scan)
{
	uint64_t row[MOST_COLUMNS];

	if (rows->columns < HW_SCAN_DOUBTFUL_BYTES || !next_row(rows, row) ||
	    row[HW_SCAN_OCCASION] >= HW_SCAN_OCCASIONS || row[HW_SCAN_OUTCOME] >= HW_SCAN_OUTCOMES)
		return false;
	*scan = (struct hw_scan){
		.seconds = (double)row[HW_SCAN_AGE_US] / 1e6,
		.pause_seconds = (double)row[HW_SCAN_PAUSE_US] / 1e6,
		.threads = (double)row[HW_SCAN_THREADS],
		.occasion = (enum hw_scan_occasion)row[HW_SCAN_OCCASION],
		.outcome = (enum hw_scan_outcome)row[HW_SCAN_OUTCOME],
		.doubtful = { (double)row[HW_SCAN_DOUBTFUL_BYTES],
			      (double)row[HW_SCAN_DOUBTFUL_BLOCKS] },
	};
	hw_fates_add(scan->totals, row + HW_SCAN_TOTALS);
	return true;
}

struct hw_scan *hw_scans_read(const struct hw_recording *recording, size_t *count)
{
	struct hw_cursor input = hw_recording_records(recording);
	const uint8_t *start = input.at;
	struct hw_scan *scans = NULL, scan;
	struct rows rows;

	*count = 0;
	/* Only exact mode scans, which spares every other recording a pass. */
	while (recording->facts[HW_FACT_EXACT] && next_record(&input, &rows)) {
		if (rows.part != HW_SCAN_SUMMARY)
			continue;

		struct hw_cursor details = { .at = start, .end = input.at };
		start = input.at;
		if (!read_summary(&rows, &scan))
			continue;
		scan.details = details;
		if (HW_APPEND(scans, *count, scan))
			break;
	}
	return scans;
}

static bool is_in_range(const struct hw_recording *recording, enum hw_scan_part part,
			const uint64_t *row)
{
	if (part == HW_SCAN_BUCKETS)
		return row[0] < recording->bucket_count;
	return row[HW_LINK_ROOT] < HW_ROOTS && row[HW_LINK_VARIABLE] <= recording->frame_count &&
	       row[HW_LINK_FROM] <= recording->bucket_count &&
	       row[HW_LINK_MAPPER] <= recording->bucket_count &&
	       row[HW_LINK_TO] < recording->bucket_count;
}

void hw_scan_visit(const struct hw_recording *recording, const struct hw_scan *scan,
		   enum hw_scan_part part, hw_scan_row_visitor *visit, void *context)
{
	struct hw_cursor input = scan->details;
	uint64_t row[MOST_COLUMNS];
	struct rows rows;

	while (next_record(&input, &rows))
		while (rows.part == part && next_row(&rows, row))
			if (is_in_range(recording, part, row))
				visit(context, row);
}
