#include "alloc/stack/named.h"

#include <sys/param.h>

#include "alloc/base/pages.h"
#include "alloc/base/state.h"
#include "alloc/stack/frames.h"

#define BUCKETS 2048
#define MOST_TEXT_BYTES 1024
/* Half of a recording's, so that object files keep theirs. */
#define MOST_MODULES (HW_MAX_MODULES / 2)

static const struct hw_pool_shape shape = { .unit_bytes = 8, .chunk_shift = 13 };
static struct hw_unit_pool pool;
static struct hw_frame *frames[BUCKETS];
static struct hw_module *modules[BUCKETS];
static uint32_t module_count;

/* Names cannot be thinned out of the file, so they get only a part of it. */
static void *take(size_t bytes)
{
	uint32_t index = (uint64_t)HW_LOAD(pool.used) * 8 < hw_settings.max_bytes / 8
				 ? hw_pool_take(&pool, shape, (uint32_t)howmany(bytes, 8))
				 : 0;

	return index ? hw_pool_at(&pool, shape, index) : NULL;
}

static size_t length_of(const char *text)
{
	return text ? strnlen(text, MOST_TEXT_BYTES) : 0;
}

static uint32_t hash_of(const char *text)
{
	return hw_wire_checksum((const uint8_t *)(text ?: ""), length_of(text));
}

static bool is_same(const char *kept, const char *text)
{
	return strncmp(kept, text ?: "", MOST_TEXT_BYTES) == 0;
}

static const char *copy(char **room, const char *text)
{
	const char *start = memcpy(*room, text ?: "", length_of(text));

	*room += length_of(text) + 1;
	return start;
}

static struct hw_module *intern_module(const char *path)
{
	struct hw_module **bucket = &modules[hash_of(path) % BUCKETS], *head = HW_LOAD(*bucket),
			 *added;

	do {
		for (struct hw_module *module = head; module; module = module->older)
			if (is_same(module->identity.path, path))
				return module;
		added = HW_LOAD(module_count) < MOST_MODULES
				? take(sizeof *added + length_of(path) + 1)
				: NULL;
		if (!added)
			return NULL;

		char *room = (char *)(added + 1);
		added->identity =
			(struct hw_module_identity){ .path = copy(&room, path), .named = true };
		added->older = head;
		HW_ADD(module_count, 1);
	} while (!HW_CAS(*bucket, &head, added));
	return added;
}

static struct hw_frame *add_frame(struct hw_module *module, const struct hw_frame_name *name)
{
	struct hw_frame_name *kept = take(sizeof *kept + length_of(name->function) +
					  length_of(name->file) + length_of(name->home) + 3);
	struct hw_frame *frame = kept ? hw_frames_add() : NULL;

	if (!frame)
		return NULL;

	char *room = (char *)(kept + 1);
	*kept = *name;
	kept->function = copy(&room, name->function);
	kept->file = copy(&room, name->file);
	kept->home = copy(&room, name->home);
	frame->module = module;
	frame->name = kept;
	return frame;
}

uint32_t hw_named_frame(const char *path, const struct hw_frame_name *name)
{
	struct hw_module *module = intern_module(path);
	struct hw_frame **bucket = &frames[(hash_of(path) + 31 * hash_of(name->function) +
					    name->line + name->column) %
					   BUCKETS],
			*head = HW_LOAD(*bucket), *added;

	do {
		for (struct hw_frame *frame = head; frame; frame = frame->next)
			if (frame->module == module && frame->name->line == name->line &&
			    frame->name->column == name->column &&
			    is_same(frame->name->function, name->function) &&
			    is_same(frame->name->file, name->file) &&
			    is_same(frame->name->home, name->home))
				return frame->id;
		added = module ? add_frame(module, name) : NULL;
		if (!added)
			return 0;
		added->next = head;
	} while (!HW_CAS(*bucket, &head, added));
	return added->id;
}
