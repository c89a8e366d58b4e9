/*
 * tools/target/linkage.h: what glibc's loader has loaded into another process.
 *
 * It is read from the process's memory, since the files may be out of reach, or have been replaced.
 */
#pragma once
#include "tools/recorder/image.h"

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
