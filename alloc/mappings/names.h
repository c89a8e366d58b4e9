/* alloc/mappings/names.h: buckets that say which mapping they are. For the recorder's thread alone.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/format.h"
#include "stats/format/mapping_names.h"

/* The bucket with an owner's stack, in a memory kind and under a name. Either may be missing. 0 if
 * full.
 */
uint32_t hw_names_bucket(uint32_t owner, enum hw_memory_kind memory_kind, const char *name);

/*
 * The bucket for a range that has neither owner nor name. It is called after its first address, and
 * keeps that name while it grows or shrinks from one census to the next.
 */
uint32_t hw_names_bucket_at(uintptr_t start, uintptr_t end, enum hw_memory_kind memory_kind);
/* Call after each census that listed the mappings. */
void hw_names_forget_unmet(void);
