/* tools/words/allocators.h: what is said of waste, and advised, on each allocator. */
#pragma once
#include "tools/words/verdict.h"

struct hw_allocator_words {
	/* For a finding of the class `allocator`: its evidence and advice. */
	void (*tell_waste)(struct hw_telling *telling);
	/* How to have dirty pages given back, as a sentence. */
	const char *(*purging)(const struct hw_profile *profile);

	/* For fragmentation, which is not measured on a plain allocator. */
	const char *pinned_place, *rebuilding;
	void (*tell_pinned)(struct hw_telling *telling);
	void (*advise_on_survivors)(struct hw_telling *telling);
};

extern const struct hw_allocator_words hw_jemalloc_words, hw_glibc_words, hw_pool_words;
extern const char hw_transplanted_caveat[];

const struct hw_allocator_words *hw_allocator_words_of(const struct hw_profile *profile);
/* "glibc 2.36". */
struct hw_name hw_allocator_in_words(const struct hw_recording *recording);
/* For a non-heap finding whose owner is an allocator that is built into the program. */
void hw_tell_built_in(struct hw_telling *telling);
