/*
 * alloc/platform/symbols.h: the loader's tables of symbols, read and rewritten in place.
 *
 * Some calls cannot be caught by exporting a name. A library loaded with RTLD_DEEPBIND looks past
 * us, and a program that found `mallocx` here would think that it ran on jemalloc. Such a function
 * is diverted: its symbol is pointed at ours, for all that is bound later, and so is each slot that
 * is bound already.
 */
#pragma once
#include <link.h>

#include "alloc/base/base.h"

struct hw_diversion {
	const char *name;
	void *to;
};

/* NULL for an address in no object. */
struct link_map *hw_object_at(const void *address);
/* The first loaded object whose file's name begins so, or NULL. */
struct link_map *hw_object_named(const char *prefix);
/* A function that the object itself defines, or NULL. Unlike dlsym, it never allocates. */
void *hw_object_function(const struct link_map *object, const char *name);

/* Its program headers; none if they cannot be read. */
const Elf64_Phdr *hw_object_segments(const struct link_map *object, size_t *count);

#define HW_MOST_DIVERTED 64

/* With `spares_own_calls`, the object still reaches its own definitions. */
struct hw_detour {
	const struct link_map *object;
	bool spares_own_calls;
	size_t count;
	uintptr_t theirs[HW_MOST_DIVERTED], ours[HW_MOST_DIVERTED];
};

/* Adds those of the functions that the object defines. */
void hw_detour_plan(struct hw_detour *detour, const struct hw_diversion *first,
		    const struct hw_diversion *past);
/* Diverts them, under all of their aliases, or undoes that. Before main, or under the loader's
 * lock. */
void hw_detour_switch(const struct hw_detour *detour, bool on);
