/*
 * tools/recorder/transcript.h: follows a channel's journal, and puts it into a recording's terms.
 *
 * A definition is only indexed as it is met, and is translated when something first needs it. So a
 * child of fork costs little for all that it inherits and never uses.
 */
#pragma once
#include "tools/recorder/catalogue.h"
#include "tools/recorder/view.h"

struct hw_definition {
	uint32_t offset; /* in the journal */
	uint32_t number; /* in the catalogue, once it is there */
};

/* One of the host's buckets. */
struct hw_known_bucket {
	uint32_t stack, label; /* the journal's */
	uint32_t number;
	uint8_t size_class, memory_kind;
	bool resized;
	/* Sums that move whenever the counts and the lifetimes do, as they were last written. */
	uint32_t counts_sum, lifetimes_sum;
	float live_bytes, live_blocks, variance; /* its part in the totals */
};

struct hw_transcript {
	struct hw_view *view;
	struct hw_catalogue *catalogue;
	/* Other processes share the catalogue, so addresses are relative to their modules. */
	bool is_shared;
	uint32_t read_bytes;
	struct {
		struct hw_definition *list;
		uint32_t count;
	} modules, frames, stacks, labels;
	struct hw_known_bucket *buckets;
	uint32_t bucket_count; /* ids run from 1 to this */
};

/* Gets a mark, a text or a part of a scan. False if it is to be offered again another time. */
typedef bool hw_notice_taker(void *context, struct hw_record *record, bool is_inherited);

/* False if the journal is damaged. `take` may be NULL. */
bool hw_transcript_catch_up(struct hw_transcript *transcript, hw_notice_taker *take, void *context);
void hw_transcript_free(struct hw_transcript *transcript);

/* NULL for an id that the journal has not defined. */
static inline struct hw_known_bucket *hw_transcript_known(const struct hw_transcript *transcript,
							  uint64_t id)
{
	return id - 1 < transcript->bucket_count ? &transcript->buckets[id - 1] : NULL;
}

/* These return a number in the catalogue, or 0. */
uint32_t hw_transcript_frame(struct hw_transcript *transcript, uint64_t index);
uint32_t hw_transcript_bucket(struct hw_transcript *transcript, uint64_t id);
/* Adds a bucket's frames to those in the list. */
void hw_transcript_add_frames(struct hw_transcript *transcript,
			      const struct hw_known_bucket *bucket, struct hw_frame_list *frames);

/* Takes a text off a payload, cut to fit. */
const char *hw_transcript_text(struct hw_cursor *payload, char text[HW_MAX_NAME_BYTES]);
