/* alloc/recorder/journal.h: writes what has changed since the last snapshot. For the recorder
 * alone. */
#pragma once
#include "alloc/probes/heap.h"
#include "alloc/recorder/output.h"

struct hw_journal {
	struct hw_output *output;
	uint32_t module_count, frame_count, stack_count, label_count;
	uint64_t gauges[HW_GAUGES], bins[HW_CLASSES][HW_BIN_COLUMNS]; /* as last written */
	struct hw_encoder encoder;
};

void hw_journal_begin(struct hw_journal *journal, struct hw_output *output,
		      const uint64_t facts[HW_FACTS], const struct hw_heap *heap);
struct hw_frame;
struct hw_module;

/* Their indexes in the recording. Each is defined when it is first asked for. */
uint32_t hw_journal_module(struct hw_journal *journal, struct hw_module *module);
uint32_t hw_journal_frame(struct hw_journal *journal, struct hw_frame *frame);
/* Defines any new bucket, with its stack, frames and modules. Returns how many buckets changed. */
size_t hw_journal_counts(struct hw_journal *journal);
void hw_journal_snapshot(struct hw_journal *journal, int64_t age_ns,
			 const uint64_t gauges[HW_GAUGES], const struct hw_heap *heap);
void hw_journal_end(struct hw_journal *journal, enum hw_end reason);
