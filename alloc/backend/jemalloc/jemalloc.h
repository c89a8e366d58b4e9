/* alloc/backend/jemalloc/jemalloc.h: jemalloc's own functions, beyond the standard ones. */
#pragma once
#include <jemalloc/jemalloc.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"

struct hw_jemalloc {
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

	int added_flags;      /* for every mallocx: MALLOCX_ZERO while scanning */
	size_t rounding_mask; /* a block ends with its class, or at a multiple of this plus one */
};

/* Those that the backend lacks are NULL. */
extern HW_HIDDEN struct hw_jemalloc hw_jemalloc_api;

static inline const struct hw_jemalloc *hw_jemalloc(void)
{
	hw_backend_bound();
	return &hw_jemalloc_api;
}

/* Of a block that was asked for with this size, which is not 0. It does not call jemalloc. */
static inline uint64_t hw_jemalloc_usable_bytes(unsigned size_class, uint64_t size)
{
	return MIN(hw_class_bytes(size_class), ((size - 1) | hw_jemalloc_api.rounding_mask) + 1);
}

/* Tells whether the backend's object is jemalloc. */
bool hw_jemalloc_bind(void);
/* Frees a little address space towards a mapping that a thread's start needs, or fails. */
bool hw_jemalloc_spend_reserve(size_t bytes);
/* An unsigned or boolean mallctl of this width; 0 where this jemalloc has no such name. */
uint64_t hw_jemalloc_read(const char *name, size_t width);
/* Keeps address space for the start of threads, which jemalloc cannot survive failing. */
void hw_jemalloc_reserve(void);
