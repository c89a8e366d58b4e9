/*
 * tools/recorder/thin.h: copies a recording with fewer snapshots, a slice at a time, while the
 * original goes on growing.
 *
 * The run is cut into spans, narrow near both of its ends. Each span keeps its last snapshot, the
 * one with the most RSS and the one with the least heap, so peaks and floors both survive.
 */
#pragma once
#include "stats/format/encoder.h"

#define HW_THIN_MAX_SPANS 4096

struct hw_thin_row {
	uint64_t values[HW_MAX_COLUMNS - 1];
	bool pending;
};

struct hw_thin_span {
	uint32_t highest, lowest, last; /* snapshot numbers */
};

struct hw_thin {
	int input;
	uint64_t offset, planned_bytes;
	bool evenly;
	bool copying; /* false during the first pass, which chooses the snapshots */

	uint64_t last_us, width_us, span_end_us;
	uint64_t most_rss, least_heap;
	uint32_t snapshot, span, span_count;
	struct hw_thin_span spans[HW_THIN_MAX_SPANS + 128];

	bool survey_pending, mark_pending;
	/* Where the latest ages are in the input, until they are copied. */
	uint64_t ages_offset, ages_end;
	/* Where the plan's latest survey starts, and the latest that a snapshot follows. */
	uint64_t survey_offset, whole_survey_offset;
	uint32_t marks_kept;
	size_t bucket_capacity;
	struct hw_thin_row gauges[HW_GAUGES], bins[HW_CLASSES], cohorts[HW_COHORTS],
		arenas[HW_ARENAS];
	struct hw_thin_row *buckets; /* the counts, the survey, then the lifetimes */

	uint64_t snapshots_kept, bytes_written;
	int output;
	struct hw_encoder encoder;
	uint8_t window[2 * (HW_MAX_PAYLOAD_BYTES + HW_RECORD_HEADER_BYTES)];
	uint8_t ages[HW_MAX_PAYLOAD_BYTES + HW_RECORD_HEADER_BYTES];
};

struct hw_thin_job {
	int input, output;
	uint64_t bytes, snapshots, last_us; /* of the input as it stands */
	size_t bucket_capacity;             /* rows of later buckets are copied as they are */
	bool evenly; /* no narrow spans at the ends, which keep some twenty snapshots however few
			there are; and only the latest ages */
};

/* How much zeroed memory hw_thin_begin needs. */
size_t hw_thin_memory_bytes(size_t bucket_capacity);
struct hw_thin *hw_thin_begin(void *memory, const struct hw_thin_job *job);
/*
 * Reads about `slice_bytes` more. Returns 1 once the copy has caught up with the input's end,
 * which must be a record's end; else 0, or a negative errno.
 */
int hw_thin_step(struct hw_thin *thin, uint64_t slice_bytes);
