#include "alloc/channel/journal.h"

#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/sampling/labels.h"
#include "alloc/sampling/sampler.h"

#define MARK_BYTES 112

static struct hw_encoder encoder;
static uint32_t module_count, frame_count, stack_count, label_count;
static uint64_t mark_count, mark_bytes;

struct hw_encoder *hw_journal_encoder(void)
{
	if (!encoder.sink)
		hw_encoder_init(&encoder, hw_channel_append, NULL);
	return &encoder;
}

static uint32_t module_index(struct hw_module *module)
{
	if (!module->number) {
		hw_encode_module(hw_journal_encoder(), &module->identity);
		module->number = ++module_count;
	}
	return module->number - 1;
}

static uint32_t define_frame(struct hw_module *module, uintptr_t address, enum hw_frame_kind kind,
			     const struct hw_frame_name *name)
{
	hw_encode_channel_frame(hw_journal_encoder(), module_index(module), address, kind, name);
	return frame_count++;
}

uint32_t hw_journal_define_variable(struct hw_module *module, uintptr_t address,
				    enum hw_frame_kind kind)
{
	return define_frame(module, address, kind, NULL);
}

static uint32_t frame_index(struct hw_frame *frame)
{
	if (!frame->number)
		frame->number =
			1 + define_frame(frame->module, frame->key & ~HW_KEY_INTERRUPTED,
					 frame->key & HW_KEY_INTERRUPTED ? HW_FRAME_INTERRUPTION
									 : HW_FRAME_CALL,
					 frame->name);
	return frame->number - 1;
}

static uint32_t stack_index(struct hw_stack *stack)
{
	/* Not on the stack, which may be a small one. */
	static uint64_t fields[1 + HW_MAX_DEPTH];

	if (!stack->number) {
		fields[0] = stack->truncated;
		for (unsigned i = 0; i < stack->depth; i++)
			fields[1 + i] = frame_index(hw_frames_at(stack->frames[i]));
		hw_encode_numbers(hw_journal_encoder(), HW_RECORD_STACK, fields, 1u + stack->depth);
		stack->number = ++stack_count;
	}
	return stack->number - 1;
}

static uint32_t label_number(uint16_t id)
{
	struct hw_label *label = id ? hw_labels_at(id) : NULL;

	if (label && !label->number) {
		hw_encode_fields(hw_journal_encoder(), HW_RECORD_LABEL, NULL, 0,
				 &(const char *){ label->text }, 1);
		label->number = ++label_count;
	}
	return label ? label->number : 0;
}

void hw_journal_define_bucket(const struct hw_bucket *bucket)
{
	uint32_t label = label_number(bucket->kind.label);
	const uint64_t fields[] = { stack_index(hw_buckets_stack(bucket->stack)),
				    bucket->kind.size_class, label, bucket->kind.memory_kind,
				    bucket->kind.resized };

	hw_encode_numbers(hw_journal_encoder(), HW_RECORD_BUCKET, fields, 5);
	hw_encoder_flush(&encoder);
}

bool hw_journal_mark(const char *name, bool awaited)
{
	char text[MARK_BYTES] = "";
	size_t length = strnlen(name, MARK_BYTES - 1);
	sigset_t before;

	/* Marks cannot be thinned out of the file, so they get only a part of it. */
	if (HW_ADD(mark_count, 1) > HW_MAX_MARKS ||
	    HW_ADD(mark_bytes, length + 2 * HW_RECORD_HEADER_BYTES) > hw_settings.max_bytes / 16 ||
	    !hw_frames_lock(&before))
		return false;
	memcpy(text, name, length);
	const uint64_t fields[] = { (uint64_t)(hw_now_ns() - hw_sampler_origin_ns) / 1000,
				    awaited };
	hw_encode_fields(hw_journal_encoder(), HW_RECORD_MARK, fields, 2, &(const char *){ text },
			 1);
	hw_encoder_flush(&encoder);
	hw_frames_unlock(&before);
	return true;
}

void hw_journal_text(enum hw_text_key key, const char *text)
{
	sigset_t before;

	if (!hw_frames_lock(&before))
		return;
	hw_encode_text(hw_journal_encoder(), key, text);
	hw_encoder_flush(&encoder);
	hw_frames_unlock(&before);
}

void hw_journal_after_fork(void)
{
	mark_count = mark_bytes = 0;
}
