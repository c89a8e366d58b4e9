/*
 * alloc/backend/backend.h: the allocator beneath us. In libheapwhy.so that is jemalloc, and in
 * libheapwhy-native.so it is whichever the program would have had.
 */
#pragma once
#include <link.h>

#include "alloc/base/base.h"

/* What is particular to one allocator. A member that is NULL has nothing to do. */
struct hw_backend_kind {
	enum hw_allocator allocator;
	/* In the constructor: publishes its constants. False if it can only be a plain one. */
	bool (*open)(struct hw_channel *channel);
	/* Before a thread's first block. */
	void (*start_thread)(void);
	/* Without it, a block is in the class of the size that was asked for. */
	unsigned (*class_of)(void *block, size_t size, bool aligned);
	/* Its own figures. Without it, the heap is as large as the samples say. */
	void (*read)(struct hw_heap_reading *reading);
	/* After each reading. */
	void (*follow_up)(bool thorough, int64_t now_ns);
	/* Has every new block cleared. Without it, that is done by hand. */
	void (*clear_blocks)(void);
};

extern HW_HIDDEN const struct hw_backend_kind hw_jemalloc_kind, hw_glibc_kind;

struct hw_functions {
	void *(*malloc)(size_t);
	void (*free)(void *);
	void *(*calloc)(size_t, size_t);
	void *(*realloc)(void *, size_t);
	/* The alignment is a power of two. Sets errno on failure. */
	void *(*aligned)(size_t alignment, size_t size);
	/* 0 if the allocator does not say. */
	size_t (*usable_size)(void *);
};

struct hw_backend {
	/* Callable from the process's first call. They may be swapped for ones that do more. */
	struct hw_functions call;

	/* Reach the rest through hw_backend_bound(). */
	struct hw_functions own;
	void *(*aligned_alloc)(size_t, size_t);
	const struct hw_backend_kind *kind;
	const struct link_map *object;
	uintptr_t code_start, code_end; /* empty for glibc, whose code is not all allocator */
	bool is_replacement;            /* libheapwhy.so has put it in the place of libc's */
	bool bound;
};

extern HW_HIDDEN struct hw_backend hw_backend;
/* Only libheapwhy.so defines it. */
extern HW_HIDDEN const bool hw_is_drop_in __attribute__((weak));

/* Allocates nothing, so it is safe while the allocator is starting up beneath us. */
void hw_backend_bind(void);

static inline const struct hw_backend *hw_backend_bound(void)
{
	if (HW_UNLIKELY(!HW_LOAD(hw_backend.bound)))
		hw_backend_bind();
	return &hw_backend;
}

static inline bool hw_backend_has_code_at(uintptr_t address)
{
	return address >= hw_backend_bound()->code_start && address < hw_backend.code_end;
}

void hw_backend_open(struct hw_channel *channel);
void hw_backend_start_thread(void);
/* For a scan, since what a block's last owner left in it would keep lost blocks alive. */
void hw_backend_clear_blocks(void);
