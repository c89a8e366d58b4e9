#include "alloc/mappings/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "alloc/sampling/buckets.h"
#include "alloc/stack/named.h"

/* Names stay in the recording for good. Past these, a file goes by its directory, then by none. */
#define MOST_NAMES 512
#define MOST_WITH_DIRECTORIES 768
#define NAME_SLOTS 1024
#define MOST_PLACES 128

static uint32_t name_hashes[NAME_SLOTS];
static size_t name_count;

/* The nameless ranges of the last census, and of this one. */
static struct places {
	size_t count;
	struct place {
		uintptr_t start, end;
		uint32_t bucket;
	} list[MOST_PLACES];
} earlier, latest;

static bool admit(const char *name, size_t most)
{
	uint32_t hash = hw_wire_checksum((const uint8_t *)name, strlen(name)) ?: 1,
		 slot = hash % NAME_SLOTS;

	while (name_hashes[slot] && name_hashes[slot] != hash)
		slot = (slot + 1) % NAME_SLOTS;
	if (!name_hashes[slot] && name_count < most) {
		name_count++;
		name_hashes[slot] = hash;
	}
	return name_hashes[slot];
}

/* As a wrapper, it leaves the site to the code that made the mapping, if that is known. */
static uint32_t frame_of(const char *name)
{
	return hw_named_frame(name, &(struct hw_frame_name){ .wrapper_hint = HW_HINT_WRAPPER });
}

static uint32_t admitted_frame(const char *name)
{
	char directory[1024];

	if (strcmp(name, HW_MAPPING_ENDED) == 0 || admit(name, MOST_NAMES))
		return frame_of(name);
	if (*name != '/')
		return 0;
	snprintf(directory, sizeof directory, "%.*s/*", (int)(strrchr(name, '/') - name), name);
	return admit(directory, MOST_WITH_DIRECTORIES) ? frame_of(directory) : 0;
}

uint32_t hw_names_bucket(uint32_t owner, enum hw_memory_kind memory_kind, const char *name)
{
	if (owner && !name && hw_buckets_at(owner)->kind.memory_kind == memory_kind)
		return owner;

	struct hw_trace trace;
	uint32_t frame = name ? admitted_frame(name) : 0;
	trace.frames[0] = frame || owner ? frame : frame_of(HW_MAPPING_OTHERS);
	trace.depth = trace.frames[0] != 0;
	trace.truncated = false;
	if (owner) {
		const struct hw_stack *stack = hw_buckets_stack(hw_buckets_at(owner)->stack);
		uint32_t kept = MIN(stack->depth, HW_MAX_DEPTH - trace.depth);

		memcpy(trace.frames + trace.depth, stack->frames, kept * sizeof *trace.frames);
		trace.depth += kept;
		trace.truncated = stack->truncated || kept < stack->depth;
	}
	hw_trace_seal(&trace);
	return hw_buckets_find(&trace, (struct hw_bucket_kind){ .memory_kind = memory_kind });
}

static uint32_t inherited_bucket(uintptr_t start, uintptr_t end, enum hw_memory_kind memory_kind)
{
	uintptr_t most_bytes = 0;
	uint32_t bucket = 0;

	for (const struct place *place = earlier.list; place < earlier.list + earlier.count;
	     place++) {
		uintptr_t from = MAX(start, place->start), to = MIN(end, place->end);

		if (to > from + most_bytes &&
		    hw_buckets_at(place->bucket)->kind.memory_kind == memory_kind) {
			most_bytes = to - from;
			bucket = place->bucket;
		}
	}
	return bucket;
}

uint32_t hw_names_bucket_at(uintptr_t start, uintptr_t end, enum hw_memory_kind memory_kind)
{
	uint32_t bucket = inherited_bucket(start, end, memory_kind);
	char name[40];

	if (latest.count == MOST_PLACES)
		return bucket ?: hw_names_bucket(0, memory_kind, NULL);
	if (!bucket) {
		snprintf(name, sizeof name, HW_MAPPING_ADDRESS_PREFIX "0x%" PRIxPTR "]", start);
		bucket = hw_names_bucket(0, memory_kind, name);
	}
	if (bucket) {
		latest.list[latest.count] = (struct place){ start, end, bucket };
		HW_STORE(latest.count, latest.count + 1);
	}
	return bucket;
}

void hw_names_forget_unmet(void)
{
	/* In this order, a child that is forked meanwhile finds no empty place. */
	memcpy(earlier.list, latest.list, latest.count * sizeof *latest.list);
	HW_STORE(earlier.count, latest.count);
	latest.count = 0;
}
