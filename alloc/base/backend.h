/* alloc/base/backend.h: jemalloc's own functions. Each is callable from the process's first call.
 */
#pragma once
#include <jemalloc/jemalloc.h>

#include "alloc/base/base.h"

struct hw_backend {
	/* These start as stand-ins that work before the constructor has run. */
	void *(*malloc)(size_t);
	void (*free)(void *);
	void *(*calloc)(size_t, size_t);
	void *(*realloc)(void *, size_t);
	size_t (*usable_size)(void *);

	/* Reach these through hw_jemalloc(). */
	void *(*mallocx)(size_t, int);
	void *(*rallocx)(void *, size_t, int);
	size_t (*xallocx)(void *, size_t, size_t, int);
	size_t (*sallocx)(const void *, int);
	void (*dallocx)(void *, int);
	void (*sdallocx)(void *, size_t, int);
	size_t (*nallocx)(size_t, int);
	int (*mallctl)(const char *, void *, size_t *, void *, size_t);
	int (*mallctlnametomib)(const char *, size_t *, size_t *);
	int (*mallctlbymib)(const size_t *, size_t, void *, size_t *, void *, size_t);
	void (*stats_print)(void (*)(void *, const char *), void *, const char *);

	int added_flags; /* for every mallocx: MALLOCX_ZERO while scanning */
	uintptr_t code_start, code_end;
	bool precedes_us; /* the program's calls reach jemalloc without passing through us */
	bool bound;
};

extern HW_HIDDEN struct hw_backend hw_backend;

void hw_backend_bind(void);
/* Swaps the stand-ins for jemalloc's faster plain functions. Allocates. */
void hw_backend_bind_plain(void);
/* Lets jemalloc set up the calling thread, which it cannot survive failing to do. */
void hw_backend_start_thread(void);
/* Frees a little address space towards a mapping that hw_backend_start_thread needs, or fails. */
bool hw_backend_spend_reserve(size_t bytes);

static inline const struct hw_backend *hw_jemalloc(void)
{
	if (HW_UNLIKELY(!HW_LOAD(hw_backend.bound)))
		hw_backend_bind();
	return &hw_backend;
}

/* An unsigned or boolean mallctl of this width; 0 where this jemalloc has no such name. */
uint64_t hw_backend_read(const char *name, size_t width);
