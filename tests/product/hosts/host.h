/* What the hosts share. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define APART __attribute__((noinline))

/* So that the compiler cannot do without the block. */
static inline void *keep(void *block)
{
	if (!block)
		abort();
	__asm__ volatile("" : : "r"(block) : "memory");
	return block;
}

#define FILLED(size) keep(memset(keep(malloc(size)), 1, size))
