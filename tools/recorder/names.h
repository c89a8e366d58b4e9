/* tools/recorder/names.h: buckets that say which mapping they are. */
#pragma once
#include "stats/format/mapping_names.h"
#include "tools/recorder/transcript.h"

#define HW_NAME_SLOTS 1024
#define HW_MOST_PLACES 128

struct hw_names {
	struct hw_transcript *transcript;
	uint32_t hashes[HW_NAME_SLOTS];
	size_t count;
	/* The nameless ranges of the last census, and of this one. */
	struct hw_places {
		size_t count;
		struct hw_place {
			uintptr_t start, end;
			uint32_t bucket;
			enum hw_memory_kind memory_kind;
		} list[HW_MOST_PLACES];
	} earlier, latest;
};

/*
 * The catalogue's bucket with the stack of the host's bucket `owner`, in a memory kind and under a
 * name. Either may be missing. 0 if there is no room.
 */
uint32_t hw_names_bucket(struct hw_names *names, uint32_t owner, enum hw_memory_kind memory_kind,
			 const char *name);
/*
 * The bucket for a range that has neither owner nor name. It is called after its first address, and
 * keeps that name while it grows or shrinks from one census to the next.
 */
uint32_t hw_names_bucket_at(struct hw_names *names, uintptr_t start, uintptr_t end,
			    enum hw_memory_kind memory_kind);
/* Call after each census that listed the mappings. */
void hw_names_forget_unmet(struct hw_names *names);
