#include "alloc/recorder/journal.h"

#include <sys/stat.h>

#include "alloc/base/state.h"
#include "alloc/recorder/role.h"
#include "alloc/sampling/buckets.h"
#include "alloc/sampling/labels.h"
#include "alloc/stack/frames.h"

void hw_journal_begin(struct hw_journal *journal, struct hw_output *output,
		      const uint64_t facts[HW_FACTS], const struct hw_heap *heap)
{
	struct hw_encoder *encoder = &journal->encoder;

	memset(journal, 0, offsetof(struct hw_journal, encoder));
	journal->output = output;
	hw_frames_forget_file_numbers();
	hw_labels_forget_file_numbers();
	hw_buckets_start_afresh();

	hw_encoder_init(encoder, hw_output_append, output);
	hw_encode_file_header(encoder);
	for (enum hw_fact fact = 0; fact < HW_FACTS; fact++)
		hw_encode_row(encoder, HW_TABLE_FACTS, fact, &facts[fact]);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		if (heap->slabs[size_class][HW_SLAB_REGIONS])
			hw_encode_row(encoder, HW_TABLE_SLABS, size_class, heap->slabs[size_class]);
	hw_encode_text(encoder, HW_TEXT_PROGRAM, hw_role.program);
	hw_encode_text(encoder, HW_TEXT_JEMALLOC_VERSION, heap->version);
	for (size_t i = 0; i < hw_settings.tag_count; i++)
		hw_encode_text(encoder, HW_TEXT_TAG, hw_settings.tags[i]);
}

uint32_t hw_journal_module(struct hw_journal *journal, struct hw_module *module)
{
	if (!module->file_number) {
		struct hw_module_identity identity = module->identity;
		struct stat status;

		if (!identity.build_id_bytes && !identity.named &&
		    stat(identity.path, &status) == 0) {
			identity.file_bytes = (uint64_t)status.st_size;
			identity.file_mtime_ns = (uint64_t)(status.st_mtim.tv_sec * HW_SECOND +
							    status.st_mtim.tv_nsec);
		}
		hw_encode_module(&journal->encoder, &identity);
		module->file_number = ++journal->module_count;
	}
	return module->file_number - 1;
}

uint32_t hw_journal_frame(struct hw_journal *journal, struct hw_frame *frame)
{
	if (!frame->file_number) {
		const uint64_t fields[] = {
			hw_journal_module(journal, frame->module),
			frame->key & ~HW_KEY_INTERRUPTED,
			frame->key & HW_KEY_INTERRUPTED ? HW_FRAME_INTERRUPTION : HW_FRAME_CALL,
		};

		hw_encode_numbers(&journal->encoder, HW_RECORD_FRAME, fields, 3);
		if (frame->name)
			hw_encode_name(&journal->encoder, journal->frame_count, 0, frame->name);
		frame->file_number = ++journal->frame_count;
	}
	return frame->file_number - 1;
}

static uint32_t stack_index(struct hw_journal *journal, struct hw_stack *stack)
{
	if (!stack->file_number) {
		uint64_t fields[1 + HW_MAX_DEPTH];

		fields[0] = stack->truncated;
		for (unsigned i = 0; i < stack->depth; i++)
			fields[1 + i] = hw_journal_frame(journal, hw_frames_at(stack->frames[i]));
		hw_encode_numbers(&journal->encoder, HW_RECORD_STACK, fields, 1u + stack->depth);
		stack->file_number = ++journal->stack_count;
	}
	return stack->file_number - 1;
}

static uint32_t label_number(struct hw_journal *journal, uint16_t id)
{
	struct hw_label *label = id ? hw_labels_at(id) : NULL;

	if (label && !label->file_number) {
		hw_encode_fields(&journal->encoder, HW_RECORD_LABEL, NULL, 0,
				 &(const char *){ label->text }, 1);
		label->file_number = ++journal->label_count;
	}
	return label ? label->file_number : 0;
}

static void write_counts(void *context, struct hw_bucket *bucket)
{
	struct hw_journal *journal = context;
	uint64_t counts[HW_COUNTS];

	if (!bucket->file_number) {
		uint32_t label = label_number(journal, bucket->kind.label);
		const uint64_t fields[] = { stack_index(journal, hw_buckets_stack(bucket->stack)),
					    bucket->kind.size_class, label,
					    bucket->kind.memory_kind, bucket->kind.resized };

		hw_encode_numbers(&journal->encoder, HW_RECORD_BUCKET, fields, 5);
		bucket->file_number = ++journal->output->bucket_count;
	}
	hw_buckets_take_counts(bucket, counts);
	hw_encode_row(&journal->encoder, HW_TABLE_COUNTS, bucket->file_number - 1, counts);
}

size_t hw_journal_counts(struct hw_journal *journal)
{
	return hw_buckets_visit_changed(write_counts, journal);
}

static void write_changes(struct hw_journal *journal, enum hw_table table, size_t rows,
			  const uint64_t *now, uint64_t *written)
{
	size_t columns = hw_table_columns(table);

	for (size_t row = 0; row < rows; row++)
		if (memcmp(now + row * columns, written + row * columns, columns * sizeof *now) !=
		    0)
			hw_encode_row(&journal->encoder, table, row, now + row * columns);
	memcpy(written, now, rows * columns * sizeof *now);
}

void hw_journal_snapshot(struct hw_journal *journal, int64_t age_ns,
			 const uint64_t gauges[HW_GAUGES], const struct hw_heap *heap)
{
	uint64_t age_us = (uint64_t)age_ns / 1000;

	write_changes(journal, HW_TABLE_BINS, HW_CLASSES, (const uint64_t *)heap->bins,
		      (uint64_t *)journal->bins);
	write_changes(journal, HW_TABLE_GAUGES, HW_GAUGES, gauges, journal->gauges);
	hw_encode_numbers(&journal->encoder, HW_RECORD_SNAPSHOT, &age_us, 1);
	hw_encoder_flush(&journal->encoder);
	journal->output->snapshots++;
	journal->output->last_us = age_us;
}

void hw_journal_end(struct hw_journal *journal, enum hw_end reason)
{
	hw_encode_numbers(&journal->encoder, HW_RECORD_END, &(uint64_t){ reason }, 1);
	hw_encoder_flush(&journal->encoder);
}
