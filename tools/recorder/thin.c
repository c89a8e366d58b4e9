#include "tools/recorder/thin.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

/* A span keeps three of eight snapshots at most, so one pass frees over half of the file. */
#define SNAPSHOTS_PER_SPAN 8

_Static_assert(HW_COUNTS < HW_MAX_COLUMNS && HW_LIFETIMES < HW_MAX_COLUMNS,
	       "a row must fit hw_thin_row");

size_t hw_thin_memory_bytes(size_t bucket_capacity)
{
	return sizeof(struct hw_thin) + 3 * bucket_capacity * sizeof(struct hw_thin_row);
}

static int write_counted(void *context, const uint8_t *bytes, size_t count)
{
	struct hw_thin *thin = context;

	thin->bytes_written += count;
	return hw_sink_descriptor(&thin->output, bytes, count);
}

struct hw_thin *hw_thin_begin(void *memory, const struct hw_thin_job *job)
{
	struct hw_thin *thin = memory;
	uint64_t spans = MIN(job->snapshots / SNAPSHOTS_PER_SPAN + 1, HW_THIN_MAX_SPANS);

	thin->input = job->input;
	thin->output = job->output;
	thin->offset = HW_FILE_HEADER_BYTES;
	thin->planned_bytes = job->bytes;
	thin->last_us = job->last_us;
	thin->width_us = job->last_us / spans + 1;
	thin->bucket_capacity = job->bucket_capacity;
	thin->evenly = job->evenly;
	thin->buckets = (struct hw_thin_row *)(thin + 1);
	hw_encoder_init(&thin->encoder, write_counted, thin);
	hw_encode_file_header(&thin->encoder);
	return thin;
}

/* Where a table's rows wait for the next snapshot that is kept. NULL if they do not wait. */
static struct hw_thin_row *held_rows(struct hw_thin *thin, uint64_t table, size_t *count)
{
	*count = table == HW_TABLE_GAUGES    ? HW_GAUGES
		 : table == HW_TABLE_BINS    ? HW_CLASSES
		 : table == HW_TABLE_COHORTS ? HW_COHORTS
		 : table == HW_TABLE_ARENAS  ? HW_ARENAS
					     : thin->bucket_capacity;
	switch (table) {
	case HW_TABLE_GAUGES:
		return thin->gauges;
	case HW_TABLE_BINS:
		return thin->bins;
	case HW_TABLE_COUNTS:
		return thin->buckets;
	case HW_TABLE_SURVEY:
		return thin->buckets + thin->bucket_capacity;
	case HW_TABLE_LIFETIMES:
		return thin->buckets + 2 * thin->bucket_capacity;
	case HW_TABLE_COHORTS:
		return thin->cohorts;
	case HW_TABLE_ARENAS:
		return thin->arenas;
	default:
		return NULL;
	}
}

static void hold_row(struct hw_thin_row *held, uint64_t table, struct hw_row *row)
{
	if (table == HW_TABLE_COUNTS && held->pending) {
		uint64_t peak = held->values[HW_COUNT_LIVE_BYTES] +
				held->values[HW_COUNT_PEAK_EXCESS_BYTES];
		uint64_t live = row->values[HW_COUNT_LIVE_BYTES];

		if (peak > live + row->values[HW_COUNT_PEAK_EXCESS_BYTES])
			row->values[HW_COUNT_PEAK_EXCESS_BYTES] = peak - live;
	}
	memcpy(held->values, row->values, sizeof held->values);
	held->pending = true;
}

static void take_rows(struct hw_thin *thin, struct hw_record record)
{
	uint64_t table = hw_cursor_number(&record.payload);
	uint64_t columns = hw_cursor_number(&record.payload);
	size_t capacity;
	struct hw_thin_row *held = held_rows(thin, table, &capacity);
	struct hw_row row;

	if (table >= HW_TABLES || (!thin->copying && table != HW_TABLE_GAUGES))
		return;
	while (hw_cursor_row(&record.payload, columns, &row)) {
		if (held && row.id < capacity)
			hold_row(&held[row.id], table, &row);
		else if (thin->copying)
			hw_encode_row(&thin->encoder, (enum hw_table)table, row.id, row.values);
	}
}

/* They have no fixed size, so they are read again and not held. */
static void release_ages(struct hw_thin *thin)
{
	if (thin->evenly && thin->ages_offset < thin->whole_survey_offset)
		thin->ages_end = 0;
	while (thin->ages_offset < thin->ages_end) {
		ssize_t count = pread(thin->input, thin->ages,
				      MIN(sizeof thin->ages, thin->ages_end - thin->ages_offset),
				      (off_t)thin->ages_offset);
		struct hw_cursor input = { .at = thin->ages, .end = thin->ages + MAX(count, 0) };
		struct hw_record record;

		while (hw_wire_next(&input, &record) == 0)
			if (record.kind == HW_RECORD_AGES)
				hw_encode_copy(&thin->encoder, &record);
		if (input.at == thin->ages)
			break;
		thin->ages_offset += (uint64_t)(input.at - thin->ages);
	}
	thin->ages_offset = thin->ages_end = 0;
}

static uint64_t offset_of(const struct hw_thin *thin, const struct hw_record *record)
{
	return thin->offset + (uint64_t)(record->payload.at - thin->window) -
	       HW_RECORD_HEADER_BYTES;
}

/* Rows lie among the ages of a survey that was being written when an earlier copy was made. */
static void hold_ages(struct hw_thin *thin, const struct hw_record *record)
{
	if (!thin->ages_end)
		thin->ages_offset = offset_of(thin, record);
	thin->ages_end = thin->offset + (uint64_t)(record->payload.end - thin->window);
}

static void release_rows(struct hw_thin *thin)
{
	if (thin->survey_pending)
		hw_encode_numbers(&thin->encoder, HW_RECORD_SURVEY, NULL, 0);
	thin->survey_pending = false;
	release_ages(thin);
	for (enum hw_table table = 0; table < HW_TABLES; table++) {
		size_t count;
		struct hw_thin_row *held = held_rows(thin, table, &count);

		for (size_t id = 0; held && id < count; id++) {
			if (!held[id].pending)
				continue;
			hw_encode_row(&thin->encoder, table, id, held[id].values);
			held[id].pending = false;
		}
	}
}

static void plan_snapshot(struct hw_thin *thin, uint64_t now_us)
{
	uint64_t rss = thin->gauges[HW_GAUGE_RSS_ANONYMOUS].values[0] +
		       thin->gauges[HW_GAUGE_RSS_FILES].values[0];
	uint64_t heap =
		thin->gauges[HW_GAUGE_LIVE].values[0] ?: thin->gauges[HW_GAUGE_ACTIVE].values[0];

	if (now_us >= thin->span_end_us &&
	    thin->span_count < sizeof thin->spans / sizeof *thin->spans) {
		uint64_t left_us = thin->last_us > now_us ? thin->last_us - now_us : 0;

		thin->span_end_us =
			now_us + (thin->evenly ? thin->width_us
					       : MIN(thin->width_us, MIN(now_us, left_us / 2)));
		thin->span_count++;
		thin->most_rss = 0;
		thin->least_heap = UINT64_MAX;
	}

	struct hw_thin_span *span = &thin->spans[thin->span_count - 1];
	span->last = thin->snapshot++;
	thin->whole_survey_offset = thin->survey_offset;
	if (rss >= thin->most_rss) {
		thin->most_rss = rss;
		span->highest = span->last;
	}
	if (heap <= thin->least_heap) {
		thin->least_heap = heap;
		span->lowest = span->last;
	}
}

static bool keeps_next_snapshot(struct hw_thin *thin)
{
	uint32_t snapshot = thin->snapshot++;
	const struct hw_thin_span *span = &thin->spans[thin->span];

	/* A window may begin or end at a mark. Too many would leave nothing to thin. */
	bool marked = thin->mark_pending && thin->marks_kept++ < thin->span_count / 2;

	thin->mark_pending = false;
	if (thin->span == thin->span_count)
		return true;
	thin->span += snapshot == span->last;
	return marked || snapshot == 0 || snapshot == span->last || snapshot == span->highest ||
	       snapshot == span->lowest;
}

static void copy_record(struct hw_thin *thin, const struct hw_record *record)
{
	thin->mark_pending |= record->kind == HW_RECORD_MARK;
	if (record->kind == HW_RECORD_SURVEY) {
		for (size_t id = 0; id < thin->bucket_capacity; id++)
			thin->buckets[thin->bucket_capacity + id].pending = false;
		thin->survey_pending = true;
		thin->ages_offset = thin->ages_end = 0;
		/* What came after the plan is all kept, and may have rows that cannot wait. */
		if (thin->span == thin->span_count)
			release_rows(thin);
		return;
	}
	if (record->kind == HW_RECORD_SNAPSHOT) {
		if (!keeps_next_snapshot(thin))
			return;
		release_rows(thin);
		thin->snapshots_kept++;
	}
	hw_encode_copy(&thin->encoder, record);
}

/* Returns the number of bytes of whole records that it read, or a negative errno. */
static ssize_t read_window(struct hw_thin *thin)
{
	uint64_t wanted = sizeof thin->window;

	if (!thin->copying)
		wanted = MIN(wanted, thin->planned_bytes - thin->offset);
	ssize_t count = pread(thin->input, thin->window, wanted, (off_t)thin->offset);
	if (count <= 0)
		return count < 0 ? -errno : 0;

	struct hw_cursor input = { .at = thin->window, .end = thin->window + count };
	struct hw_record record;
	while (hw_wire_next(&input, &record) == 0) {
		if (record.kind == HW_RECORD_ROWS)
			take_rows(thin, record);
		else if (thin->copying && record.kind == HW_RECORD_AGES)
			hold_ages(thin, &record);
		else if (thin->copying)
			copy_record(thin, &record);
		else if (record.kind == HW_RECORD_SURVEY)
			thin->survey_offset = offset_of(thin, &record);
		else if (record.kind == HW_RECORD_SNAPSHOT)
			plan_snapshot(thin, hw_cursor_number(&record.payload));
	}
	return input.at == thin->window ? -EBADMSG : input.at - thin->window;
}

int hw_thin_step(struct hw_thin *thin, uint64_t slice_bytes)
{
	for (uint64_t done = 0; done < slice_bytes && !thin->encoder.error;) {
		ssize_t count = read_window(thin);

		if (count < 0)
			return (int)count;
		thin->offset += (uint64_t)count;
		done += (uint64_t)count;
		if (count > 0)
			continue;
		if (thin->copying) {
			release_rows(thin);
			return hw_encoder_flush(&thin->encoder) ?: 1;
		}
		thin->copying = true;
		thin->offset = HW_FILE_HEADER_BYTES;
		thin->snapshot = 0;
		memset(thin->gauges, 0, sizeof thin->gauges);
	}
	return thin->encoder.error;
}
