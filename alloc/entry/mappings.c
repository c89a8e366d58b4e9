/* Learns jemalloc's address ranges from its own calls. Extent hooks would change what it touches.
 */
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "alloc/base/backend.h"
#include "alloc/base/ranges.h"
#include "alloc/entry/next.h"

HW_DECLARE_NEXT(mmap)
HW_DECLARE_NEXT(munmap)
HW_DECLARE_NEXT(madvise)

static bool is_jemalloc(void *code)
{
	struct dl_find_object object;

	if (HW_LOAD(hw_backend.bound))
		return (uintptr_t)code >= hw_backend.code_start &&
		       (uintptr_t)code < hw_backend.code_end;
	/* jemalloc may be starting up beneath us, and binding may allocate. */
	return _dl_find_object(code, &object) == 0 &&
	       strstr(object.dlfo_link_map->l_name, "libjemalloc");
}

HW_EXPORT void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
	void *start = next_mmap()(address, bytes, protection, flags, file, offset);

	if (!is_jemalloc(__builtin_return_address(0)))
		return start;
	if (start == MAP_FAILED && hw_backend_spend_reserve(bytes))
		start = next_mmap()(address, bytes, protection, flags, file, offset);
	if (start != MAP_FAILED)
		hw_ranges_assign(start, bytes, HW_OWNER_HEAP);
	return start;
}

HW_EXPORT void *mmap64(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap")));

HW_EXPORT int munmap(void *address, size_t bytes)
{
	if (is_jemalloc(__builtin_return_address(0)))
		hw_ranges_assign(address, bytes, HW_OWNER_HOST);
	return next_munmap()(address, bytes);
}

/* free must keep errno, and jemalloc's purge fails on locked memory. Mending it here costs free
 * nothing. */
HW_EXPORT int madvise(void *address, size_t bytes, int advice)
{
	int saved_errno = errno, result = next_madvise()(address, bytes, advice);

	if (result != 0 && is_jemalloc(__builtin_return_address(0)))
		errno = saved_errno;
	return result;
}
