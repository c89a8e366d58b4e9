#include "tools/recorder/catalogue.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "stats/format/channel.h"
#include "tools/recorder/kernel.h"

#define FIRST_SLOTS 256

/* A digest stands for the content. Among millions, two agree by chance once in a million runs. */
struct hw_catalogue_item {
	uint64_t digest;
	enum hw_record_kind kind;
	uint32_t number; /* 0 in a free slot */
};

static uint64_t add_number(uint64_t digest, uint64_t number)
{
	digest = (digest ^ number) * UINT64_C(0x9e3779b97f4a7c15);
	return (digest ^ digest >> 32) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
}

static uint64_t add_numbers(uint64_t digest, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		digest = add_number(digest, numbers[i]);
	return digest;
}

static uint64_t add_text(uint64_t digest, const char *text)
{
	for (; text && *text; text++)
		digest = add_number(digest, (uint8_t)*text);
	return add_number(digest, 0);
}

static struct hw_catalogue_item *slot_of(const struct hw_catalogue *catalogue,
					 struct hw_catalogue_item key)
{
	for (size_t slot = key.digest >> 32;; slot++) {
		struct hw_catalogue_item *item =
			&catalogue->items[slot & (catalogue->slot_count - 1)];

		if (!item->number || (item->digest == key.digest && item->kind == key.kind))
			return item;
	}
}

static bool make_room(struct hw_catalogue *catalogue)
{
	struct hw_catalogue_item *old = catalogue->items;
	size_t old_count = catalogue->slot_count, count = old_count ? 2 * old_count : FIRST_SLOTS;

	if (catalogue->item_count < old_count / 4 * 3)
		return true;

	struct hw_catalogue_item *items = calloc(count, sizeof *items);
	if (!items)
		return false;
	catalogue->items = items;
	catalogue->slot_count = count;
	for (size_t slot = 0; slot < old_count; slot++)
		if (old[slot].number)
			*slot_of(catalogue, old[slot]) = old[slot];
	free(old);
	return true;
}

/* A new one gets the next number, and the caller then writes it. */
static uint32_t intern(struct hw_catalogue *catalogue, struct hw_catalogue_item key,
		       uint32_t *count, uint32_t most, bool *is_new)
{
	struct hw_catalogue_item *item = make_room(catalogue) ? slot_of(catalogue, key) : NULL;

	*is_new = item && !item->number && *count < most && !catalogue->is_closed;
	if (*is_new) {
		*item = (struct hw_catalogue_item){ key.digest, key.kind, ++*count };
		catalogue->item_count++;
	}
	return item ? item->number : 0;
}

void hw_catalogue_free(struct hw_catalogue *catalogue)
{
	free(catalogue->items);
	catalogue->items = NULL;
}

uint32_t hw_catalogue_module(struct hw_catalogue *catalogue,
			     const struct hw_module_identity *module)
{
	uint64_t digest = add_text(add_number(module->named, module->bias), module->path);
	struct hw_module_identity written = *module;
	char rooted[PATH_MAX];
	struct stat status;
	bool is_new;

	for (size_t i = 0; i < module->build_id_bytes; i++)
		digest = add_number(digest, module->build_id[i]);

	uint32_t number =
		intern(catalogue, (struct hw_catalogue_item){ digest, HW_RECORD_MODULE, 0 },
		       &catalogue->module_count, HW_MAX_MODULES, &is_new);
	if (is_new && !module->build_id_bytes && !module->named &&
	    snprintf(rooted, sizeof rooted, "%s%s", hw_kernel_root, module->path) < PATH_MAX &&
	    stat(rooted, &status) == 0) {
		written.file_bytes = (uint64_t)status.st_size;
		written.file_mtime_ns = (uint64_t)status.st_mtim.tv_sec * HW_SECOND +
					(uint64_t)status.st_mtim.tv_nsec;
	}
	if (is_new)
		hw_encode_module(catalogue->encoder, &written);
	return number;
}

uint32_t hw_catalogue_frame(struct hw_catalogue *catalogue, uint32_t module, uint64_t address,
			    enum hw_frame_kind kind, const struct hw_frame_name *name)
{
	const uint64_t fields[] = { module - 1, address, kind };
	uint64_t digest = add_numbers(0, fields, 3);
	bool is_new = false;

	if (name)
		digest =
			add_text(add_text(add_text(add_number(digest, (uint64_t)name->column << 32 |
									      name->line),
						   name->function),
					  name->file),
				 name->home);

	uint32_t number =
		module ? intern(catalogue, (struct hw_catalogue_item){ digest, HW_RECORD_FRAME, 0 },
				&catalogue->frame_count, HW_MAX_DEFINITIONS, &is_new)
		       : 0;
	if (is_new)
		hw_encode_numbers(catalogue->encoder, HW_RECORD_FRAME, fields, 3);
	if (is_new && name)
		hw_encode_name(catalogue->encoder, number - 1, 0, name);
	return number;
}

uint32_t hw_catalogue_label(struct hw_catalogue *catalogue, const char *text)
{
	bool is_new;
	uint32_t number = intern(
		catalogue, (struct hw_catalogue_item){ add_text(0, text), HW_RECORD_LABEL, 0 },
		&catalogue->label_count, HW_MAX_LABELS, &is_new);

	if (is_new)
		hw_encode_fields(catalogue->encoder, HW_RECORD_LABEL, NULL, 0, &text, 1);
	return number;
}

static uint32_t intern_numbers(struct hw_catalogue *catalogue, enum hw_record_kind kind,
			       const uint64_t *fields, size_t count, uint32_t identity)
{
	bool is_new;
	uint32_t number =
		intern(catalogue,
		       (struct hw_catalogue_item){
			       add_numbers(add_number(0, identity), fields, count), kind, 0 },
		       kind == HW_RECORD_STACK ? &catalogue->stack_count : &catalogue->bucket_count,
		       HW_MAX_DEFINITIONS, &is_new);

	if (is_new)
		hw_encode_numbers(catalogue->encoder, kind, fields, count);
	return number;
}

uint32_t hw_catalogue_bucket(struct hw_catalogue *catalogue, const struct hw_frame_list *stack,
			     const struct hw_bucket_traits *traits, uint32_t identity)
{
	uint64_t frames[1 + HW_MAX_DEPTH] = { stack->truncated };

	for (uint32_t i = 0; i < stack->depth; i++)
		frames[1 + i] = stack->numbers[i] - 1;

	uint32_t number = intern_numbers(catalogue, HW_RECORD_STACK, frames, 1 + stack->depth, 0);
	const uint64_t fields[] = { number - 1, traits->size_class, traits->label,
				    traits->memory_kind, traits->resized };
	return number ? intern_numbers(catalogue, HW_RECORD_BUCKET, fields, 5, identity) : 0;
}
