#include "alloc/base/ranges.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"

static hw_lock_t lock;
static struct hw_range table[HW_MAX_RANGES];
static size_t count;

/* The entries before `first` are as they were. An empty one ends the list. */
static void publish(size_t first)
{
	if (!HW_LOAD(hw_tracking) || !hw_channel ||
	    !hw_channel_reach(HW_ARRAY_RANGES, (uint32_t)count))
		return;
	HW_BEGIN_CHANGE(hw_channel->ranges_version);
	for (size_t i = first; i <= count; i++)
		*(struct hw_range *)hw_channel_at(HW_ARRAY_RANGES, (uint32_t)i) =
			i < count ? table[i] : (struct hw_range){ .end = 0 };
	HW_ADD(hw_channel->ranges_version, 1);
}

/* Returns the first entry that may have changed. */
static size_t assign(struct hw_range added)
{
	struct hw_range pieces[3];
	size_t first = 0, piece_count = 0;

	while (first < count && table[first].end < added.start)
		first++;
	size_t past = first;
	while (past < count && table[past].start <= added.end)
		past++;

	/* The ranges that it touches are joined to it, or trimmed. */
	struct hw_range before = first < past ? table[first] : added;
	struct hw_range after = first < past ? table[past - 1] : added;
	if (before.owner == added.owner)
		added.start = MIN(added.start, before.start);
	if (after.owner == added.owner)
		added.end = MAX(added.end, after.end);
	if (before.start < added.start)
		pieces[piece_count++] =
			(struct hw_range){ before.start, added.start, before.owner };
	if (added.owner != HW_OWNER_HOST)
		pieces[piece_count++] = added;
	if (after.end > added.end)
		pieces[piece_count++] = (struct hw_range){ added.end, after.end, after.owner };

	size_t new_count = count - (past - first) + piece_count;
	if (new_count > HW_MAX_RANGES) {
		/* Only with retain:false. A hole counted as heap has no pages, so it costs least.
		 */
		if (added.owner == HW_OWNER_HEAP && first > 0 && first == past)
			table[--first].end = added.end;
		return first;
	}
	memmove(table + first + piece_count, table + past, (count - past) * sizeof *table);
	memcpy(table + first, pieces, piece_count * sizeof *table);
	count = new_count;
	return first;
}

void hw_ranges_assign(const void *start, size_t bytes, enum hw_owner owner)
{
	if (!hw_lock(&lock))
		return;
	publish(assign((struct hw_range){
		(uintptr_t)start, (uintptr_t)start + roundup(bytes, HW_PAGE_BYTES), owner }));
	hw_unlock(&lock);
}

size_t hw_ranges_copy(struct hw_range ranges[HW_MAX_RANGES])
{
	if (!hw_lock(&lock))
		return 0;
	size_t copied = count;
	memcpy(ranges, table, copied * sizeof *table);
	hw_unlock(&lock);
	return copied;
}

void hw_ranges_publish(void)
{
	if (!hw_lock(&lock))
		return;
	publish(0);
	hw_unlock(&lock);
}

void hw_ranges_after_fork(void)
{
	hw_lock_break(&lock);
	hw_ranges_publish();
}
