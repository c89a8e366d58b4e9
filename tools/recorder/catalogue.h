/*
 * tools/recorder/catalogue.h: what a recording defines: modules, frames, stacks, labels and
 * buckets.
 *
 * Each is written when it is first asked for, and known again by its content. The functions return
 * its index in the recording plus one, or 0 if the format has no room for more.
 */
#pragma once
#include "stats/format/encoder.h"

struct hw_frame_list {
	uint32_t depth;
	bool truncated;
	uint32_t numbers[HW_MAX_DEPTH]; /* as hw_catalogue_frame returns them */
};

struct hw_bucket_traits {
	uint32_t label;
	uint8_t size_class, memory_kind;
	bool resized;
};

struct hw_catalogue {
	struct hw_encoder *encoder;
	struct hw_catalogue_item *items; /* a hash table */
	size_t slot_count, item_count;
	bool is_closed; /* to new definitions */
	uint32_t module_count, frame_count, stack_count, label_count, bucket_count;
};

void hw_catalogue_free(struct hw_catalogue *catalogue);

uint32_t hw_catalogue_module(struct hw_catalogue *catalogue,
			     const struct hw_module_identity *module);
/* `name` may be NULL. */
uint32_t hw_catalogue_frame(struct hw_catalogue *catalogue, uint32_t module, uint64_t address,
			    enum hw_frame_kind kind, const struct hw_frame_name *name);
uint32_t hw_catalogue_label(struct hw_catalogue *catalogue, const char *text);
/* Buckets that are alike in all else stay apart if their `identity` differs. */
uint32_t hw_catalogue_bucket(struct hw_catalogue *catalogue, const struct hw_frame_list *stack,
			     const struct hw_bucket_traits *traits, uint32_t identity);
