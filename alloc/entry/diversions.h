/* alloc/entry/diversions.h: catches the calls that would otherwise go past the entry points. */
#pragma once
#include "alloc/platform/symbols.h"

/* Has the allocator's function of this name diverted to ours, even where ours is not exported. */
#define HW_DIVERT(name) HW_DIVERT_IN("hw_diversions", name)
/* The same for one of libc's that is exported, and so needs it only in a late copy. */
#define HW_DIVERT_LATE(name) HW_DIVERT_IN("hw_late_diversions", name)
#define HW_DIVERT_IN(list, name)                                                                   \
	static __typeof__(name) own_##name __attribute__((alias(#name)));                          \
	static const struct hw_diversion diversion_##name                                          \
		__attribute__((section(list), used, aligned(8))) = { #name, own_##name }
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif

/* In the constructor, and once only. */
void hw_diversions_make(void);
/* For a late copy, under the loader's lock. */
void hw_diversions_switch(bool on);
