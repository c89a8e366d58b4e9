#include "alloc/channel/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/lock.h"
#include "alloc/base/pages.h"
#include "alloc/base/state.h"

/* Only what is needed is mapped, since a host may have little address space, or lock it all. */
#define FIRST_REGION_BYTES (128 << 10)
#define MOST_REGIONS 24

struct hw_channel *hw_channel;
struct hw_shared_array hw_shared_arrays[HW_ARRAYS];

/* Each begins with the last page of the one before. */
static struct region {
	char *start;
	size_t offset, bytes;
} regions[MOST_REGIONS];
static size_t region_count, used_bytes, file_bytes;
static uint32_t chunk_offsets[HW_ARRAYS][HW_CHUNKS], journal_bytes;
static hw_lock_t lock;
static int file = -1;

static bool create_file(size_t least_bytes)
{
	struct rlimit limit;

	/* To ask for more would raise SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &limit);
	file_bytes = MIN(limit.rlim_cur, HW_CHANNEL_BYTES) & ~(HW_PAGE_BYTES - 1);
	errno = EFBIG;
	file = file_bytes < least_bytes
		       ? -1
		       : memfd_create(HW_CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	/* The seal promises the recorder that no page will vanish beneath it. */
	return file >= 0 && ftruncate(file, (off_t)file_bytes) == 0 &&
	       fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
}

static bool map(struct region *region)
{
	char *start = hw_raw_mmap(region->start, region->bytes, PROT_READ | PROT_WRITE,
				  MAP_SHARED | (region->start ? MAP_FIXED : 0), file,
				  (long)region->offset);

	if (start != MAP_FAILED)
		region->start = start;
	return start != MAP_FAILED;
}

bool hw_channel_open(void)
{
	*regions = (struct region){ .bytes = FIRST_REGION_BYTES };
	if (!create_file(regions->bytes) || !map(regions))
		return false;
	region_count = 1;
	used_bytes = sizeof *hw_channel;
	HW_STORE(hw_channel, (struct hw_channel *)regions->start);
	hw_channel->alarm_bytes = HW_SURGE_BYTES;
	return true;
}

int hw_channel_take_file(void)
{
	return HW_SWAP(file, -1);
}

/* Remapping no bytes of a shared mapping makes a second view, which may reach further. */
static bool add_region(size_t least_bytes)
{
	const struct region *last = &regions[region_count - 1];
	size_t end = last->offset + last->bytes;
	size_t bytes = MIN(roundup(MAX(least_bytes, end / 2), HW_PAGE_BYTES), file_bytes - end);
	char *start = region_count == MOST_REGIONS || bytes < least_bytes
			      ? MAP_FAILED
			      : hw_pointer((uintptr_t)syscall(
					SYS_mremap, last->start + last->bytes - HW_PAGE_BYTES, 0L,
					bytes + HW_PAGE_BYTES, (long)MREMAP_MAYMOVE));

	if (start == MAP_FAILED)
		return false;
	regions[region_count] =
		(struct region){ start, end - HW_PAGE_BYTES, bytes + HW_PAGE_BYTES };
	used_bytes = end;
	HW_STORE(region_count, region_count + 1);
	return true;
}

static bool add_chunk(enum hw_array array, unsigned chunk)
{
	size_t bytes = roundup((size_t)hw_array_shapes[array].unit_bytes
				       << (hw_array_shapes[array].first_shift + chunk),
			       _Alignof(struct hw_counters));
	const struct region *last = &regions[region_count - 1];

	if (chunk == HW_CHUNKS ||
	    (used_bytes + bytes > last->offset + last->bytes && !add_region(bytes)))
		return false;
	last = &regions[region_count - 1];
	size_t offset = HW_ADD(used_bytes, bytes) - bytes;
	hw_channel->chunk_offsets[array][chunk] = chunk_offsets[array][chunk] = (uint32_t)offset;
	HW_STORE(hw_shared_arrays[array].chunks[chunk], last->start + (offset - last->offset));
	return true;
}

bool hw_channel_extend(enum hw_array array, uint32_t length)
{
	struct hw_shared_array *shared = &hw_shared_arrays[array];
	int saved_errno = errno;
	bool fits = true;

	if (!HW_LOAD(hw_tracking) || !hw_lock(&lock))
		return false;
	for (unsigned chunk = 0; fits && hw_chunk_start(array, chunk) < length; chunk++)
		fits = (chunk < HW_CHUNKS && shared->chunks[chunk]) || add_chunk(array, chunk);
	if (fits && length > shared->length) {
		HW_STORE(shared->length, length);
		if (array != HW_ARRAY_JOURNAL)
			HW_STORE(hw_channel->lengths[array], length);
	}
	hw_unlock(&lock);
	if (!fits)
		hw_stop("no memory is left for the profiler's tables; recording stopped");
	errno = saved_errno;
	return fits;
}

/* How many bytes of the journal lie together from `at` on, before `end`. */
static uint32_t journal_piece(uint32_t at, uint32_t end)
{
	return MIN(end, hw_chunk_start(HW_ARRAY_JOURNAL, hw_chunk_of(HW_ARRAY_JOURNAL, at) + 1)) -
	       at;
}

int hw_channel_append(void *unused, const uint8_t *bytes, size_t count)
{
	uint32_t end = journal_bytes + (uint32_t)count;

	(void)unused;
	if (!hw_channel_extend(HW_ARRAY_JOURNAL, end))
		return -ENOMEM;
	for (uint32_t piece; journal_bytes < end; journal_bytes += piece, bytes += piece) {
		piece = journal_piece(journal_bytes, end);
		memcpy(hw_channel_at(HW_ARRAY_JOURNAL, journal_bytes), bytes, piece);
	}
	HW_STORE(hw_channel->lengths[HW_ARRAY_JOURNAL], end);
	return 0;
}

static bool copy_to_file(const void *bytes, size_t count, size_t offset)
{
	return syscall(SYS_pwrite64, file, bytes, count, offset) == (long)count;
}

bool hw_channel_renew(void)
{
	const struct region *last = &regions[region_count - 1];
	bool made = create_file(last->offset + last->bytes) &&
		    copy_to_file(hw_channel, offsetof(struct hw_channel, origin_ns), 0) &&
		    copy_to_file(hw_channel->slabs, sizeof hw_channel->slabs,
				 offsetof(struct hw_channel, slabs));

	hw_lock_break(&lock);
	for (unsigned chunk = 0; made && hw_chunk_start(HW_ARRAY_JOURNAL, chunk) < journal_bytes;
	     chunk++)
		made = copy_to_file(
			hw_shared_arrays[HW_ARRAY_JOURNAL].chunks[chunk],
			journal_piece(hw_chunk_start(HW_ARRAY_JOURNAL, chunk), journal_bytes),
			chunk_offsets[HW_ARRAY_JOURNAL][chunk]);
	for (size_t i = 0; made && i < region_count; i++)
		made = map(&regions[i]);
	if (!made)
		return false;
	hw_channel->alarm_bytes = HW_SURGE_BYTES;
	memcpy(hw_channel->chunk_offsets, chunk_offsets, sizeof chunk_offsets);
	for (enum hw_array array = 0; array < HW_ARRAYS; array++)
		hw_channel->lengths[array] = hw_shared_arrays[array].length;
	hw_channel->inherited_journal_bytes = hw_channel->lengths[HW_ARRAY_JOURNAL] = journal_bytes;
	return true;
}

void hw_channel_ring(void)
{
	int saved_errno = errno;

	HW_ADD(hw_channel->bell, 1);
	syscall(SYS_futex, &hw_channel->bell, FUTEX_WAKE, 1);
	errno = saved_errno;
}

void hw_channel_note_growth(int64_t bytes)
{
	int64_t alarm_bytes = HW_LOAD(hw_channel->alarm_bytes);

	if (HW_ADD(hw_channel->level_bytes, bytes) > alarm_bytes &&
	    HW_CAS(hw_channel->alarm_bytes, &alarm_bytes, INT64_MAX))
		hw_channel_ring();
}

void hw_channel_note_denial(size_t bytes)
{
	if (!HW_LOAD(hw_tracking) || hw_thread.internal)
		return;
	HW_STORE(hw_channel->gauges[HW_GAUGE_DENIED_BYTES], bytes);
	HW_ADD(hw_channel->gauges[HW_GAUGE_DENIAL_COUNT], 1);
}
