/* Sized and aligned delete return a block to its own size class, even with no bytes. */
#include "tests/safety/hosts/host.h"

#include <initializer_list>
#include <malloc.h>
#include <new>

/* clang declares these only under -fsized-deallocation. */
void operator delete(void *, size_t, std::align_val_t) noexcept;
void operator delete[](void *, size_t, std::align_val_t) noexcept;

/* A block that was filed under the wrong class comes back from a request for that class. */
static void check_never_reissued_as_tiny(void *freed, size_t usable)
{
	for (size_t size : { 1, 16 }) {
		void *tiny = escape(malloc(size));

		CHECK(tiny && (tiny != freed || malloc_usable_size(tiny) < usable || usable < 128));
		free(tiny);
	}
}

int main()
{
	for (size_t size : { 0, 1, 100, 5000, 100000 }) {
		for (size_t bytes : { 32, 256, 4096 }) {
			const std::align_val_t alignment{ bytes };
			void *single = operator new(size, alignment);
			void *array = operator new[](size, alignment);
			size_t usable = malloc_usable_size(single);

			CHECK(is_aligned(single, bytes) && is_aligned(array, bytes));
			operator delete(escape(single), size, alignment);
			check_never_reissued_as_tiny(single, usable);
			operator delete[](escape(array), size, alignment);
			check_never_reissued_as_tiny(array, usable);
		}
	}
	leave_landmark();
}
