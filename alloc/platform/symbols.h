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

/*
 * Diverts those of the functions that the object defines, under all of their aliases. With
 * `spares_own_calls`, the object still reaches its own definitions. Only before main.
 */
void hw_object_divert(const struct link_map *object, const struct hw_diversion *diversions,
		      size_t count, bool spares_own_calls);
