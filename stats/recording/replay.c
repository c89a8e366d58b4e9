#include <sys/param.h>

#include "stats/recording/reader.h"

int hw_replay_begin(struct hw_replay *replay, const struct hw_recording *recording)
{
	*replay = (struct hw_replay){
		.recording = recording,
		.input = hw_recording_records(recording),
		.counts = calloc(recording->bucket_count + 1, sizeof *replay->counts),
		.survey = calloc(recording->bucket_count + 1, sizeof *replay->survey),
		.lifetimes = calloc(recording->bucket_count + 1, sizeof *replay->lifetimes),
		.survey_of_row = calloc(recording->bucket_count + 1, sizeof *replay->survey_of_row),
	};
	return replay->counts && replay->survey && replay->lifetimes && replay->survey_of_row
		       ? 0
		       : -ENOMEM;
}

void hw_replay_free(struct hw_replay *replay)
{
	free(replay->counts);
	free(replay->survey);
	free(replay->lifetimes);
	free(replay->survey_of_row);
}

static void apply_rows(struct hw_replay *replay, struct hw_cursor *payload)
{
	uint64_t table = hw_cursor_number(payload);
	uint64_t columns = hw_cursor_number(payload);
	size_t buckets = replay->counts ? replay->recording->bucket_count : 0;
	struct hw_row row;

	while (hw_cursor_row(payload, columns, &row)) {
		if (table == HW_TABLE_COUNTS && row.id < buckets) {
			if (replay->on_counts)
				replay->on_counts(replay->context, row.id, replay->counts[row.id],
						  row.values);
			memcpy(replay->counts[row.id], row.values, sizeof *replay->counts);
		} else if (table == HW_TABLE_GAUGES && row.id < HW_GAUGES) {
			replay->gauges[row.id] = row.values[0];
		} else if (table == HW_TABLE_BINS && row.id < HW_CLASSES) {
			memcpy(replay->bins[row.id], row.values, sizeof *replay->bins);
		} else if (table == HW_TABLE_ARENAS && row.id < HW_ARENAS) {
			memcpy(replay->arenas[row.id], row.values, sizeof *replay->arenas);
		} else if (table == HW_TABLE_SURVEY && row.id < buckets) {
			memcpy(replay->survey[row.id], row.values, sizeof *replay->survey);
			replay->survey_of_row[row.id] = replay->survey_count;
		} else if (table == HW_TABLE_LIFETIMES && row.id < buckets) {
			memcpy(replay->lifetimes[row.id], row.values, sizeof *replay->lifetimes);
		} else if (table == HW_TABLE_COHORTS && row.id < HW_COHORTS) {
			memcpy(replay->cohorts[row.id], row.values, sizeof *replay->cohorts);
		}
	}
}

void hw_replay_next(struct hw_replay *replay)
{
	uint32_t surveys_before = replay->survey_count;
	uint64_t usage_before = replay->gauges[HW_GAUGE_CGROUP_USAGE],
		 readings_before = replay->gauges[HW_GAUGE_CGROUP_READING_COUNT];
	struct hw_record record;

	while (hw_wire_next(&replay->input, &record) == 0) {
		if (record.kind == HW_RECORD_ROWS)
			apply_rows(replay, &record.payload);
		if (record.kind == HW_RECORD_SURVEY) {
			replay->survey_count++;
			replay->survey_input = replay->input;
		}
		if (record.kind == HW_RECORD_SNAPSHOT) {
			replay->seconds = (double)hw_cursor_number(&record.payload) / 1e6;
			break;
		}
	}
	if (replay->survey_count != surveys_before)
		replay->survey_seconds = replay->seconds;
	if (replay->gauges[HW_GAUGE_CGROUP_USAGE] != usage_before ||
	    replay->gauges[HW_GAUGE_CGROUP_READING_COUNT] != readings_before) {
		replay->rss_at_cgroup_reading = (double)hw_rss_of(replay->gauges);
		replay->charged_at_cgroup_reading = (double)hw_charged_of(replay->gauges);
	}
}

double hw_replay_committed_bytes(const struct hw_replay *replay)
{
	return (double)replay->gauges[HW_GAUGE_CGROUP_COMMITTED] +
	       (double)hw_charged_of(replay->gauges) - replay->charged_at_cgroup_reading;
}

uint64_t hw_recording_highest(const struct hw_recording *recording, enum hw_gauge gauge)
{
	/* It has no tables for the buckets, so their rows are passed over. */
	struct hw_replay replay = { recording, .input = hw_recording_records(recording) };
	uint64_t highest = 0;

	for (size_t snapshot = 0; snapshot < recording->snapshot_count; snapshot++) {
		hw_replay_next(&replay);
		highest = MAX(highest, replay.gauges[gauge]);
	}
	return highest;
}

const uint64_t *hw_replay_survey(const struct hw_replay *replay, size_t bucket)
{
	static const uint64_t none[HW_SURVEY_COLUMNS];

	return replay->survey_of_row[bucket] == replay->survey_count ? replay->survey[bucket]
								     : none;
}

static void add_life_table(struct hw_cursor *payload, struct hw_ages *ages)
{
	double sample_bytes = (double)hw_bounded(hw_cursor_number(payload));

	for (uint64_t left = hw_cursor_number(payload); left > 0 && !payload->bad; left--) {
		uint64_t age_class = hw_cursor_number(payload);
		float live_bytes = (float)hw_bounded(hw_cursor_number(payload));
		float dead_bytes = (float)hw_bounded(hw_cursor_number(payload));

		if (!ages || age_class >= HW_CLASSES)
			continue;
		ages->live_bytes[age_class] += live_bytes;
		ages->dead_bytes[age_class] += dead_bytes;
		ages->squared_bytes += sample_bytes * live_bytes;
	}
}

void hw_replay_ages(const struct hw_replay *replay,
		    struct hw_ages *(*table_of)(void *context, size_t bucket), void *context)
{
	struct hw_cursor input = replay->survey_input;
	struct hw_record record;

	while (replay->survey_count && hw_wire_next(&input, &record) == 0 &&
	       record.kind != HW_RECORD_SNAPSHOT) {
		struct hw_cursor *payload = &record.payload;

		if (record.kind != HW_RECORD_AGES)
			continue;
		for (double seconds = (double)hw_cursor_number(payload) / 1e6;
		     hw_cursor_left(payload) > 0;) {
			uint64_t bucket = hw_cursor_number(payload);
			struct hw_ages *ages = bucket < replay->recording->bucket_count
						       ? table_of(context, bucket)
						       : NULL;

			add_life_table(payload, ages);
			if (ages)
				ages->seconds = seconds;
		}
	}
}
