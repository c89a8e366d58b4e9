/*
 * tools/target/linkage.h: what glibc's loader has loaded into another process.
 *
 * It is read from the process's memory, since the files may be out of reach, or have been replaced.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hw_loaded {
	uintptr_t bias, dynamic;
	char name[64]; /* its file's base name; "" for the program */
};

struct hw_linkage {
	int memory;
	uintptr_t entry,
		arguments;         /* the program's first instruction; the top of its first stack */
	struct hw_loaded *objects; /* in the order of search; none unless it is linked with glibc */
	size_t count;
	const struct hw_loaded *loader, *libc, *allocator; /* each may be NULL */
	bool has_heapwhy;                                  /* linked or preloaded */
};

/* Both files are the process's, and may be -1. */
void hw_linkage_read(struct hw_linkage *linkage, int memory, int auxv);
void hw_linkage_free(struct hw_linkage *linkage);

bool hw_linkage_peek(const struct hw_linkage *linkage, uintptr_t address, void *to, size_t bytes);
/* The address of what the object defines under this name, or 0. `bytes` may be NULL. */
uintptr_t hw_linkage_symbol(const struct hw_linkage *linkage, const struct hw_loaded *object,
			    const char *name, uint64_t *bytes);
/* The segment of this type that has these flags, of an object whose header is at its bias. */
bool hw_linkage_segment(const struct hw_linkage *linkage, uintptr_t bias, uint32_t type,
			uint32_t flags, uintptr_t *start, uintptr_t *end);
