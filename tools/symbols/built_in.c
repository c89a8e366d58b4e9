#include "tools/symbols/built_in.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct allocator {
	const char *name;
	const char *mappers; /* its functions that call mmap or sbrk */
	const char *message; /* which it prints, and so has within it even when stripped */
} allocators[] = {
	{ "jemalloc", "?(*_)@(pages_@(map|commit|trim)*|extent_alloc_@(mmap|dss))",
	  "<jemalloc>: " },
	{ "mimalloc", "@(?(_)mi_*|unix_mmap*)", "mimalloc: error: " },
	{ "tcmalloc", "@(tcmalloc::*|*SysAllocator::*)", "TCMALLOC_SKIP_MMAP" },
};
#define ALLOCATORS (sizeof allocators / sizeof *allocators)

static const char *find_message(const struct hw_module_identity *module)
{
	int file = open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	const char *name = NULL;

	if (file < 0)
		return NULL;

	size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (bytes == MAP_FAILED)
		return NULL;
	for (size_t i = 0; i < ALLOCATORS && !name; i++)
		if (memmem(bytes, size, allocators[i].message, strlen(allocators[i].message)))
			name = allocators[i].name;
	munmap(bytes, size);
	return name;
}

const char *hw_built_in_allocator(const struct hw_recording *recording, const struct hw_call *call)
{
	if (!call->function)
		return find_message(hw_frame_module(recording, call->frame));
	for (size_t i = 0; i < ALLOCATORS; i++)
		if (fnmatch(allocators[i].mappers, call->function, FNM_EXTMATCH) == 0)
			return allocators[i].name;
	return NULL;
}
