// Each function leaves 3 MiB live through one door, and frees 1 MiB through another.
#include <jemalloc/jemalloc.h>
#include <malloc.h>

#include <initializer_list>
#include <new>

#include "tests/product/hosts/host.h"

extern "C" void *__libc_malloc(size_t);

static const std::align_val_t wide{ 4096 };

static void *posix_block(size_t size)
{
	void *block = nullptr;

	return posix_memalign(&block, 64, size) == 0 ? block : nullptr;
}

#ifdef JEMALLOC
static void *shrunk_in_place(size_t size)
{
	void *block = mallocx(4 * MIB, 0);

	return xallocx(block, size, 0, 0) == size ? block : nullptr;
}
#else
#define dallocx(block, flags) free(block)
#endif

#define DOOR(name, allocation, release)                                                            \
	APART static void by_##name()                                                              \
	{                                                                                          \
		for (size_t size : { 3 * MIB, MIB }) {                                             \
			void *block = keep(allocation);                                            \
			if (size == MIB)                                                           \
				release; /* NOLINT(bugprone-macro-parentheses): a statement */     \
		}                                                                                  \
	}                                                                                          \
	static const int name##_runs = (by_##name(), puts("by_" #name));

// NOLINTBEGIN(cert-err58-cpp,clang-analyzer-*): leaks and mismatched doors are the point
DOOR(malloc, malloc(size), dallocx(block, 0))
DOOR(calloc, calloc(size / 4, 4), free(block))
DOOR(realloc, realloc(nullptr, size), free(realloc(block, 0)))
DOOR(reallocarray, reallocarray(nullptr, size / 8, 8), free(block))
DOOR(memalign, memalign(128, size), free(block))
DOOR(aligned_alloc, aligned_alloc(256, size), ::operator delete(block))
DOOR(posix_memalign, posix_block(size), free(block))
DOOR(valloc, valloc(size), free(block))
// Plain jemalloc leaves these two to libc.
#ifndef NO_LIBC
DOOR(pvalloc, pvalloc(size - 1), free(block))
DOOR(libc_malloc, __libc_malloc(size), free(block))
#endif
#ifdef JEMALLOC
DOOR(mallocx, mallocx(size, MALLOCX_ZERO), sdallocx(block, size, 0))
DOOR(rallocx, rallocx(mallocx(1, 0), size, 0), free(block))
DOOR(xallocx, shrunk_in_place(size), free(block))
#endif
DOOR(new, ::operator new(size), ::operator delete(block, size))
DOOR(new_array, ::operator new[](size), ::operator delete[](block))
DOOR(new_nothrow, ::operator new(size, std::nothrow), ::operator delete(block, std::nothrow))
DOOR(new_array_nothrow, ::operator new[](size, std::nothrow), ::operator delete[](block, size))
DOOR(new_aligned, ::operator new(size, wide), ::operator delete(block, size, wide))
DOOR(new_array_aligned, ::operator new[](size, wide), ::operator delete[](block, wide))
DOOR(new_aligned_nothrow, ::operator new(size, wide, std::nothrow),
     ::operator delete(block, wide, std::nothrow))
// NOLINTEND(cert-err58-cpp,clang-analyzer-*)

int main()
{
#if defined JEMALLOC && !defined NO_LIBC
	size_t held = mallinfo2().uordblks;

	return held < 60 * MIB || held > 70 * MIB;
#endif
}
