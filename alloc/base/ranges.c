#include "alloc/base/ranges.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/base/lock.h"

static hw_lock_t lock;
static struct hw_range table[HW_MAX_RANGES];
static size_t count;

static void assign(struct hw_range added)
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
			table[first - 1].end = added.end;
		return;
	}
	memmove(table + first + piece_count, table + past, (count - past) * sizeof *table);
	memcpy(table + first, pieces, piece_count * sizeof *table);
	count = new_count;
}

void hw_ranges_assign(const void *start, size_t bytes, enum hw_owner owner)
{
	if (!hw_lock(&lock))
		return;
	assign((struct hw_range){ (uintptr_t)start,
				  (uintptr_t)start + roundup(bytes, HW_PAGE_BYTES), owner });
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

void hw_ranges_after_fork(void)
{
	hw_lock_break(&lock);
}
