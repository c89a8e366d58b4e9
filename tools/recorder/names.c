#include "tools/recorder/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

/* Names stay in the recording for good. Past these, a file goes by its directory, then by none. */
#define MOST_NAMES 512
#define MOST_WITH_DIRECTORIES 768
#define MOST_NAME_BYTES 1024

static bool admit(struct hw_names *names, const char *name, size_t most)
{
	uint32_t hash = hw_wire_checksum((const uint8_t *)name, strlen(name)) ?: 1,
		 slot = hash % HW_NAME_SLOTS;

	while (names->hashes[slot] && names->hashes[slot] != hash)
		slot = (slot + 1) % HW_NAME_SLOTS;
	if (!names->hashes[slot] && names->count < most) {
		names->count++;
		names->hashes[slot] = hash;
	}
	return names->hashes[slot];
}

/* As a wrapper, it leaves the site to the code that made the mapping, if that is known. */
static uint32_t frame_of(const struct hw_names *names, const char *name)
{
	struct hw_catalogue *catalogue = names->transcript->catalogue;
	char path[MOST_NAME_BYTES + 1];

	snprintf(path, sizeof path, "%s", name);
	return hw_catalogue_frame(
		catalogue,
		hw_catalogue_module(catalogue,
				    &(struct hw_module_identity){ .path = path, .named = true }),
		0, HW_FRAME_CALL, &(struct hw_frame_name){ .wrapper_hint = HW_HINT_WRAPPER });
}

static uint32_t admitted_frame(struct hw_names *names, const char *name)
{
	char directory[MOST_NAME_BYTES];

	if (strcmp(name, HW_MAPPING_ENDED) == 0 || admit(names, name, MOST_NAMES))
		return frame_of(names, name);
	if (*name != '/')
		return 0;
	snprintf(directory, sizeof directory, "%.*s/*", (int)(strrchr(name, '/') - name), name);
	return admit(names, directory, MOST_WITH_DIRECTORIES) ? frame_of(names, directory) : 0;
}

uint32_t hw_names_bucket(struct hw_names *names, uint32_t owner, enum hw_memory_kind memory_kind,
			 const char *name)
{
	const struct hw_known_bucket *known = hw_transcript_known(names->transcript, owner);

	if (known && !name && known->memory_kind == memory_kind)
		return hw_transcript_bucket(names->transcript, owner);

	struct hw_frame_list frames;
	uint32_t frame = name ? admitted_frame(names, name) : 0;
	frames.numbers[0] = frame || known ? frame : frame_of(names, HW_MAPPING_OTHERS);
	frames.depth = frames.numbers[0] != 0;
	frames.truncated = false;
	if (known)
		hw_transcript_add_frames(names->transcript, known, &frames);
	return hw_catalogue_bucket(names->transcript->catalogue, &frames,
				   &(struct hw_bucket_traits){ .memory_kind = memory_kind }, 0);
}

static uint32_t inherited_bucket(const struct hw_places *earlier, uintptr_t start, uintptr_t end,
				 enum hw_memory_kind memory_kind)
{
	uintptr_t most_bytes = 0;
	uint32_t bucket = 0;

	for (const struct hw_place *place = earlier->list; place < earlier->list + earlier->count;
	     place++) {
		uintptr_t from = MAX(start, place->start), to = MIN(end, place->end);

		if (to > from + most_bytes && place->memory_kind == memory_kind) {
			most_bytes = to - from;
			bucket = place->bucket;
		}
	}
	return bucket;
}

uint32_t hw_names_bucket_at(struct hw_names *names, uintptr_t start, uintptr_t end,
			    enum hw_memory_kind memory_kind)
{
	uint32_t bucket = inherited_bucket(&names->earlier, start, end, memory_kind);
	struct hw_places *latest = &names->latest;
	char name[40];

	if (latest->count == HW_MOST_PLACES)
		return bucket ?: hw_names_bucket(names, 0, memory_kind, NULL);
	if (!bucket) {
		snprintf(name, sizeof name, HW_MAPPING_ADDRESS_PREFIX "0x%" PRIxPTR "]", start);
		bucket = hw_names_bucket(names, 0, memory_kind, name);
	}
	if (bucket)
		latest->list[latest->count++] =
			(struct hw_place){ start, end, bucket, memory_kind };
	return bucket;
}

void hw_names_forget_unmet(struct hw_names *names)
{
	names->earlier = names->latest;
	names->latest.count = 0;
}
