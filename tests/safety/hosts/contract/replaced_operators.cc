/* Replaces only plain new and delete. The standard has the other forms call these two. */
#include "tests/safety/hosts/host.h"

#include <new>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

/* clang declares these only under -fsized-deallocation. */
void operator delete(void *, size_t) noexcept;
void operator delete[](void *, size_t) noexcept; // NOLINT(cert-dcl54-cpp): declared, not replaced

/* With a header in front, a block that bypasses either replacement is not a valid one. */
constexpr size_t header_bytes = 16;
static volatile int news, deletes;

NOINLINE void *operator new(size_t size)
{
	char *block = static_cast<char *>(escape(malloc(header_bytes + size)));

	CHECK(block);
	news = news + 1;
	return block + header_bytes;
}

NOINLINE void operator delete(void *block) noexcept
{
	deletes = deletes + 1;
	if (block)
		free(static_cast<char *>(escape(block)) - header_bytes);
}

int main()
{
	void (*const pairs[])() = {
		[] { operator delete(escape(operator new(40)), 40); },
		[] { operator delete[](escape(operator new[](40))); },
		[] { operator delete[](escape(operator new[](40)), 40); },
		[] { operator delete(escape(operator new(40, std::nothrow)), std::nothrow); },
		[] { operator delete[](escape(operator new[](40, std::nothrow)), std::nothrow); },
	};

	for (auto allocate_and_free : pairs) {
		news = deletes = 0;
		allocate_and_free();
		CHECK(news == 1 && deletes == 1);
	}
	leave_landmark();
}
