#include "tools/recorder/notices.h"

#include <sys/param.h>

#include "stats/format/scan.h"

#define MOST_SCAN_NUMBERS 1024
/* The thread that made an awaited mark may have died before it could ask. */
#define LONGEST_AWAITED_US 500000

static bool take_mark(struct hw_notices *notices, struct hw_cursor *payload)
{
	uint64_t now_us = (uint64_t)notices->age_ns / 1000, age_us = hw_cursor_number(payload);
	bool awaited = hw_cursor_number(payload);
	char name[HW_MAX_NAME_BYTES];

	if (awaited &&
	    (age_us > now_us || (!notices->is_answered && now_us - age_us < LONGEST_AWAITED_US)))
		return false;
	age_us = awaited ? now_us : age_us;
	if (notices->mark_count++ < HW_MAX_MARKS)
		hw_encode_fields(notices->transcript->catalogue->encoder, HW_RECORD_MARK, &age_us,
				 1, &(const char *){ hw_transcript_text(payload, name) }, 1);
	return true;
}

static void translate_scan_row(const struct hw_notices *notices, uint64_t part, uint64_t *row)
{
	struct hw_transcript *transcript = notices->transcript;

	if (part == HW_SCAN_SUMMARY) {
		row[HW_SCAN_AGE_US] = (uint64_t)notices->age_ns / 1000;
	} else if (part == HW_SCAN_BUCKETS) {
		row[0] = hw_transcript_bucket(transcript, row[0] + 1) - 1;
	} else {
		row[HW_LINK_VARIABLE] = hw_transcript_frame(transcript, row[HW_LINK_VARIABLE] - 1);
		row[HW_LINK_FROM] = hw_transcript_bucket(transcript, row[HW_LINK_FROM]);
		row[HW_LINK_TO] = hw_transcript_bucket(transcript, row[HW_LINK_TO] + 1) - 1;
		row[HW_LINK_MAPPER] = hw_transcript_bucket(transcript, row[HW_LINK_MAPPER]);
	}
}

static void take_scan(const struct hw_notices *notices, struct hw_cursor *payload)
{
	static const size_t columns[] = { [HW_SCAN_SUMMARY] = HW_SCAN_COLUMNS,
					  [HW_SCAN_BUCKETS] = HW_SCAN_BUCKET_COLUMNS,
					  [HW_SCAN_LINKS] = HW_LINK_COLUMNS };
	uint64_t numbers[MOST_SCAN_NUMBERS] = { 0 };
	size_t count = 0;

	while (count < MOST_SCAN_NUMBERS && hw_cursor_left(payload) > 0)
		numbers[count++] = hw_cursor_number(payload);
	if (count < 2 || numbers[0] > HW_SCAN_LINKS || numbers[1] != columns[numbers[0]])
		return;
	for (size_t at = 2; at + numbers[1] <= count; at += numbers[1])
		translate_scan_row(notices, numbers[0], numbers + at);
	hw_encode_numbers(notices->transcript->catalogue->encoder, HW_RECORD_SCAN, numbers, count);
}

static void take_holder(const struct hw_notices *notices, struct hw_cursor *payload)
{
	static char texts[HW_HOLDER_STEPS][HW_MAX_NAME_BYTES];
	uint64_t numbers[4] = { (uint64_t)notices->age_ns / 1000 };
	const char *steps[HW_HOLDER_STEPS];
	size_t count = 0;

	for (size_t i = 1; i < 4; i++)
		numbers[i] = hw_cursor_number(payload);
	if (hw_cursor_left(payload) > HW_MAX_NAME_BYTES)
		return;
	for (; count < HW_HOLDER_STEPS && hw_cursor_left(payload) > 0; count++)
		steps[count] = hw_transcript_text(payload, texts[count]);
	hw_encode_fields(notices->transcript->catalogue->encoder, HW_RECORD_HOLDER, numbers, 4,
			 steps, count);
}

bool hw_notices_take(void *context, struct hw_record *record, bool is_inherited)
{
	struct hw_notices *notices = context;
	char text[HW_MAX_NAME_BYTES];

	if (record->kind == HW_RECORD_MARK && !is_inherited)
		return take_mark(notices, &record->payload);
	if (record->kind == HW_RECORD_SCAN && !is_inherited)
		take_scan(notices, &record->payload);
	if (record->kind == HW_RECORD_HOLDER && !is_inherited)
		take_holder(notices, &record->payload);
	/* Any other text could name a file for `run` to read. */
	if (record->kind == HW_RECORD_TEXT &&
	    hw_cursor_number(&record->payload) == HW_TEXT_ISOLATED)
		hw_encode_text(notices->transcript->catalogue->encoder, HW_TEXT_ISOLATED,
			       hw_transcript_text(&record->payload, text));
	return true;
}
