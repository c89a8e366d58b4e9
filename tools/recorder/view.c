#include "tools/recorder/view.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FIRST_BODY_BYTES (256 << 10)

/* A page of any other file could vanish or stall, and a read of it would then kill or hang us. */
static bool is_sealed_memory(int file)
{
	int seals = fcntl(file, F_GET_SEALS);
	struct statfs system;

	return seals >= 0 && seals & F_SEAL_SHRINK && fstatfs(file, &system) == 0 &&
	       system.f_type == TMPFS_MAGIC;
}

static void *map(int file, size_t bytes)
{
	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	return start == MAP_FAILED ? NULL : start;
}

bool hw_view_open(struct hw_view *view, int file)
{
	struct stat status;

	*view = (struct hw_view){ .file = file };
	if (is_sealed_memory(file) && fstat(file, &status) == 0 &&
	    (size_t)status.st_size >= sizeof *view->header) {
		view->file_bytes = MIN((size_t)status.st_size, HW_CHANNEL_BYTES);
		view->header = map(file, sizeof *view->header);
	}
	if (!view->header)
		close(file);
	return view->header;
}

void hw_view_close(struct hw_view *view)
{
	if (view->body)
		munmap(view->body, view->mapped_bytes);
	if (view->header) {
		munmap(view->header, sizeof *view->header);
		close(view->file);
	}
	*view = (struct hw_view){ .header = NULL };
}

uint32_t hw_view_length(const struct hw_view *view, enum hw_array array, uint32_t most)
{
	uint32_t length = HW_LOAD(view->header->lengths[array]);

	return MIN(length, most);
}

/* Only what is needed is mapped, since we have the host's limit on address space. */
static bool reach(struct hw_view *view, size_t end)
{
	size_t bytes = MIN(MAX(end + end / 4, FIRST_BODY_BYTES), view->file_bytes);
	void *body = end > bytes  ? NULL
		     : view->body ? mremap(view->body, view->mapped_bytes, bytes, MREMAP_MAYMOVE)
				  : map(view->file, bytes);

	if (!body || body == MAP_FAILED)
		return false;
	view->body = body;
	view->mapped_bytes = bytes;
	return true;
}

/* The elements must be in one chunk. */
static void *locate(struct hw_view *view, enum hw_array array, uint32_t index, uint32_t count)
{
	unsigned chunk = hw_chunk_of(array, index);
	size_t start = chunk < HW_CHUNKS ? HW_LOAD(view->header->chunk_offsets[array][chunk]) : 0;
	size_t unit_bytes = hw_array_shapes[array].unit_bytes;

	if (start == 0 || start % _Alignof(struct hw_counters) != 0)
		return NULL;
	start += (index - hw_chunk_start(array, chunk)) * unit_bytes;

	size_t end = start + count * unit_bytes;
	return end <= view->mapped_bytes || reach(view, end) ? view->body + start : NULL;
}

void *hw_view_at(struct hw_view *view, enum hw_array array, uint32_t index)
{
	return locate(view, array, index, 1);
}

bool hw_view_copy(struct hw_view *view, enum hw_array array, uint32_t first, uint32_t count,
		  void *to)
{
	for (uint32_t piece; count > 0; first += piece, count -= piece) {
		piece = MIN(count, hw_chunk_start(array, hw_chunk_of(array, first) + 1) - first);

		const void *from = locate(view, array, first, piece);
		if (!from)
			return false;
		to = mempcpy(to, from, (size_t)piece * hw_array_shapes[array].unit_bytes);
	}
	return true;
}

uint64_t hw_view_resident_bytes(const struct hw_view *view)
{
	struct stat status;

	return fstat(view->file, &status) == 0 ? (uint64_t)status.st_blocks * S_BLKSIZE : 0;
}
