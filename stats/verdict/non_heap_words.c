/* What a non-heap finding says. */
#include <stdio.h>

#include "stats/format/mapping_names.h"
#include "stats/verdict/non_heap.h"

#define LEAST_NOTED_THREADS 16

#define OWNER(inquiry, part)                                                                       \
	(hw_call_name((inquiry)->profile->recording, (part)->owner.site.call).text)

static const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

static bool is_owned(const struct hw_outside_part *part)
{
	return part->has_owner && part->owner.owned;
}

static void tell_trend(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       const struct hw_outside_part *part)
{
	const struct hw_trend *trend = &part->trend;
	const char *beside = part->managed_bytes > 0 ? " and the JavaScript heap" : "";

	if (trend->floor == HW_FLOOR_RISING)
		hw_line(&finding->evidence,
			"There is %s of %s%s, growing by %s with no bound seen in %s.",
			HW_BYTES(part->now_bytes), part->name, beside,
			HW_RATE(trend->bytes_per_second), HW_SECONDS(inquiry->seconds));
	else if (trend->floor != HW_FLOOR_LEVEL)
		hw_line(&finding->evidence,
			"There is %s of %s%s. It grew by %s, and last rose %s ago.",
			HW_BYTES(part->now_bytes), part->name, beside,
			HW_BYTES(trend->growth_bytes), HW_SECONDS(trend->flat_seconds));
	else
		hw_line(&finding->evidence, "There is %s of %s%s, and it %s.",
			HW_BYTES(part->now_bytes), part->name, beside,
			trend->falls ? "rises and falls" : "is level");
}

static void tell_unowned(struct hw_finding *finding, const struct hw_outside_part *part)
{
	const struct hw_mapping *mapping = &part->owner;

	if (part->has_owner && mapping->path) {
		hw_line(&finding->evidence, "%s is the static variables of %.300s.",
			HW_BYTES(mapping->site.live_bytes), mapping->path);
		hw_line(&finding->advice,
			"Find the large static array with `nm --size-sort -S`. Its pages become "
			"resident as they are first written.");
		return;
	}
	if (part->has_owner)
		hw_line(&finding->evidence,
			"%s is in %.100s, and grew by %s. No call to mmap or sbrk was seen to make "
			"it.",
			HW_BYTES(mapping->site.live_bytes), mapping->name ?: HW_MAPPING_OTHERS,
			HW_BYTES(mapping->site.growth_bytes));
	if (!part->has_owner || !mapping->runtime)
		hw_line(&finding->advice,
			"Look for raw system calls, as in a runtime or allocator of the program's "
			"own: `strace -f -k -e trace=%%memory` shows their stacks.");
}

static void advise_on_mapper(struct hw_finding *finding, const struct hw_outside_part *part,
			     const char *owner)
{
	enum hw_floor floor = part->trend.floor;

	if (floor != HW_FLOOR_RISING && part->trend.falls > 0)
		hw_line(&finding->advice,
			"What %s maps is given back. To lower the peak, bound how much of it is in "
			"use at once.",
			owner);
	else if (floor == HW_FLOOR_LEVEL || floor == HW_FLOOR_SETTLED)
		hw_line(&finding->advice, "What %s maps %s. If it is too much, %s.", owner,
			floor == HW_FLOOR_LEVEL ? "is not growing" : "has levelled off",
			part->owner.site.live_blocks > 1
				? "keep fewer or smaller mappings at once"
				: "make the mapping smaller, or give its idle pages back with "
				  "madvise(MADV_DONTNEED)");
	else if (part->owner.site.live_blocks > 1)
		hw_line(&finding->advice,
			"Check that what %s maps is unmapped, at its full length. If it is an "
			"allocator, have it call malloc, so that its callers are named.",
			owner);
	else
		hw_line(&finding->advice,
			"Bound what goes into the mapping from %s, or give its pages back with "
			"madvise(MADV_DONTNEED).",
			owner);
}

static void tell_anonymous(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			   const struct hw_outside_part *part)
{
	const struct hw_mapping *owner = &part->owner;
	double count = owner->site.live_blocks;

	if (!is_owned(part)) {
		tell_unowned(finding, part);
	} else if (owner->path) {
		hw_line(&finding->evidence,
			"%s is private copies of pages of %.300s, which %s mapped. The kernel "
			"cannot drop these.",
			HW_BYTES(owner->site.live_bytes), owner->path, OWNER(inquiry, part));
		hw_line(&finding->advice,
			"Each page written in a MAP_PRIVATE file is copied. Write "
			"less of it, or map it with MAP_SHARED.");
	} else {
		hw_line(&finding->evidence,
			"The last count found %s in %s mapping%s made by %s, in %.100s.",
			HW_BYTES(owner->site.live_bytes), HW_COUNT(count), plural(count),
			OWNER(inquiry, part), owner->module);
		if (!owner->runtime)
			advise_on_mapper(finding, part, OWNER(inquiry, part));
	}
	if (part->has_owner && owner->runtime)
		hw_line(&finding->advice, "%s", owner->runtime->advice);
}

/* The largest, or NULL. */
static const struct hw_mapping *ended_threads(const struct hw_outside *outside)
{
	for (size_t i = 0; i < outside->mapping_count; i++)
		if (outside->mappings[i].ended)
			return &outside->mappings[i];
	return NULL;
}

static void tell_ended(const struct hw_inquiry *inquiry, const struct hw_mapping *ended,
		       struct hw_lines *lines)
{
	hw_line(lines,
		"%s of the threads created by %s ended and were never joined. Their stacks keep "
		"%s.",
		HW_COUNT(ended->site.live_blocks),
		hw_call_name(inquiry->profile->recording, ended->site.call).text,
		HW_BYTES(ended->site.live_bytes));
}

void hw_non_heap_note_ended(const struct hw_inquiry *inquiry)
{
	const struct hw_mapping *ended = ended_threads(&inquiry->verdict->outside);

	/* Workers that have just finished are about to be joined. */
	if (ended && ended->site.live_blocks >= LEAST_NOTED_THREADS &&
	    ended->late_growth_bytes > 0 && ended->late_growth_bytes < ended->site.live_bytes)
		tell_ended(inquiry, ended, &inquiry->verdict->notes);
}

static void tell_stacks(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			const struct hw_outside_part *part)
{
	const struct hw_mapping *ended = ended_threads(&inquiry->verdict->outside);
	double running = (double)inquiry->profile->end.gauges[HW_GAUGE_THREAD_COUNT];

	if (ended && ended->site.live_bytes >= part->bytes / 10) {
		tell_ended(inquiry, ended, &finding->evidence);
		hw_line(&finding->advice,
			"Call pthread_join or pthread_detach for each thread that %s creates.",
			hw_call_name(inquiry->profile->recording, ended->site.call).text);
	}
	if (is_owned(part) && !part->owner.ended)
		hw_line(&finding->evidence, "The last count found %s in %s stack%s from %s.",
			HW_BYTES(part->owner.site.live_bytes),
			HW_COUNT(part->owner.site.live_blocks),
			plural(part->owner.site.live_blocks), OWNER(inquiry, part));
	hw_line(&finding->evidence, "The process has %.0f thread%s running.", running,
		plural(running));
	if (!part->owner.ended)
		hw_line(&finding->advice, "Bound the number of threads, and move large buffers and "
					  "deep recursion off their stacks.");
}

static void tell_files(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       const struct hw_outside_part *part)
{
	const uint64_t *gauges = inquiry->profile->end.gauges;
	const struct hw_mapping *owner = &part->owner;
	double count = owner->site.live_blocks;
	bool shared = part->has_owner ? owner->memory_kind == HW_MEMORY_SHARED
				      : gauges[HW_GAUGE_RSS_SHARED] > gauges[HW_GAUGE_RSS_FILES];
	const char *name = owner->name ?: shared ? "anonymous shared memory" : "files";

	if (is_owned(part))
		hw_line(&finding->evidence,
			"The last count found %s in %s mapping%s made by %s, %s %.300s.",
			HW_BYTES(owner->site.live_bytes), HW_COUNT(count), plural(count),
			OWNER(inquiry, part), count > 1 && owner->name ? "among them" : "of", name);
	else if (part->has_owner)
		hw_line(&finding->evidence, "%s is resident in %.300s.",
			HW_BYTES(owner->site.live_bytes), name);
	hw_line(&finding->evidence,
		"%s is files, whose clean pages the kernel can reclaim; %s is shared memory, which "
		"it cannot.",
		HW_BYTES(gauges[HW_GAUGE_RSS_FILES]), HW_BYTES(gauges[HW_GAUGE_RSS_SHARED]));
	hw_line(&finding->advice, "%s",
		shared ? "Unmap shared memory that is done with, and close or unlink it: it counts "
			 "against the limit until every use of it is gone."
		       : "Pages of files are written back and dropped before a process is killed, "
			 "so this "
			 "may be harmless. Unmap what is done with, or call "
			 "madvise(MADV_DONTNEED) on it.");
}

void hw_non_heap_tell(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		      const struct hw_outside_part *part)
{
	tell_trend(inquiry, finding, part);
	if (part->term == HW_OTHER_ANONYMOUS)
		tell_anonymous(inquiry, finding, part);
	else if (part->term == HW_STACKS)
		tell_stacks(inquiry, finding, part);
	else
		tell_files(inquiry, finding, part);
	/* Its figure among the sites is then not its size. */
	if (part->has_owner && part->trend.floor != HW_FLOOR_LEVEL &&
	    part->owner.site.weight < 0.98 * part->owner.site.live_bytes)
		hw_line(&finding->evidence, "Of the %s %s %s, %s counts as growth.",
			HW_BYTES(part->owner.site.live_bytes), part->owner.owned ? "from" : "in",
			OWNER(inquiry, part), HW_BYTES(part->owner.site.weight));
}

void hw_non_heap_tell_copying(const struct hw_outside *outside, struct hw_finding *finding)
{
	const struct hw_copying *copying = &outside->copying;
	const struct hw_workers *family = &outside->family;

	if (!family->is_finding)
		hw_line(&finding->evidence,
			"Copy-on-write made %s of the pages that it shared by fork its own in %s. "
			"%s is "
			"still shared, and can go the same way.",
			HW_BYTES(copying->copied_bytes), HW_SECONDS(copying->seconds),
			HW_BYTES(copying->shared_bytes));
	else
		hw_line(&finding->evidence,
			"Copy-on-write made %s of copies of pages shared by fork in %s, as the "
			"parent "
			"or a "
			"child wrote to them. %s is still shared, and can go the same way.",
			HW_BYTES(family->lasting_bytes), HW_SECONDS(family->seconds),
			HW_BYTES(family->shared_bytes));
	if (family->is_finding && family->workers > 0)
		hw_line(&finding->evidence, "Together the processes have %s of private memory.",
			HW_BYTES(family->private_bytes));
	else if (family->is_finding)
		hw_line(&finding->evidence,
			"This is by the parent's pages alone. Each child may have a copy of its "
			"own, and one that frees them looks the same.");
	hw_line(&finding->advice,
		"Keep what either side writes after the fork, such as reference counts and the "
		"collector's marks, off "
		"the pages that they share (in Python, call gc.freeze() before the fork). Or "
		"allow for a whole copy in each process.");
}

void hw_non_heap_sum_up_copying(const struct hw_outside *outside, struct hw_finding *finding)
{
	const struct hw_workers *family = &outside->family;

	if (!family->is_finding)
		snprintf(finding->summary, sizeof finding->summary,
			 "Copy-on-write has added %s of private memory to this worker, which its "
			 "RSS does "
			 "not show.",
			 HW_BYTES(outside->copying.copied_bytes));
	else
		snprintf(finding->summary, sizeof finding->summary,
			 "Copy-on-write added %s across this process and %s worker%s, which no "
			 "process's RSS shows.",
			 HW_BYTES(family->lasting_bytes),
			 family->workers ? HW_COUNT(family->workers) : "its",
			 plural((double)family->workers));
}

static void describe(const struct hw_inquiry *inquiry, const struct hw_outside_part *part,
		     char *text, size_t size)
{
	const struct hw_mapping *owner = &part->owner;
	const char *kind = owner->ended ? "the stacks of threads that were never joined"
			   : owner->memory_kind == HW_MEMORY_FILE   ? "mapped files"
			   : owner->memory_kind == HW_MEMORY_SHARED ? "shared memory"
								    : part->name;

	if (!part->has_owner)
		snprintf(text, size, "%s", part->name);
	else if (owner->runtime)
		snprintf(text, size, "the heap of %s, in %.100s", owner->runtime->name,
			 owner->module ?: owner->name);
	else if (part->term == HW_FILES && owner->owned && owner->path)
		snprintf(text, size, "%s (%s%.160s), from %.100s", kind,
			 owner->site.live_blocks > 1 ? "such as " : "", owner->path,
			 OWNER(inquiry, part));
	else
		snprintf(text, size, "%s, %s %s", kind, owner->owned ? "from" : "in",
			 OWNER(inquiry, part));
}

void hw_non_heap_sum_up(const struct hw_inquiry *inquiry, struct hw_finding *finding,
			const struct hw_outside_part *part)
{
	char what[HW_LINE_BYTES / 2];

	describe(inquiry, part, what, sizeof what);
	if (finding->bytes_per_second > 0)
		snprintf(finding->summary, sizeof finding->summary,
			 "Memory outside the heap grows by %s, and is mostly %s.",
			 HW_RATE(finding->bytes_per_second), what);
	else
		snprintf(finding->summary, sizeof finding->summary, "%s, %.0f%% of RSS, is %s.",
			 HW_BYTES(part->bytes), 100 * part->bytes / inquiry->rss_bytes, what);
}
