/* alloc/mappings/names.h: sources that say which mapping they are. For the recorder's thread alone.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/recording/format.h"
#include "stats/recording/mapping_names.h"

/* The source with an owner's stack, in a realm and under a name. Either may be missing. 0 if full.
 */
uint32_t hw_names_source(uint32_t owner, enum hw_realm realm, const char *name);

/*
 * The source for a range that has neither owner nor name. It is called after its first address, and
 * keeps that name while it grows or shrinks from one census to the next.
 */
uint32_t hw_names_source_at(uintptr_t start, uintptr_t end, enum hw_realm realm);
/* Call after each census that listed the mappings. */
void hw_names_forget_unmet(void);
