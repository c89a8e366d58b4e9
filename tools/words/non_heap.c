/* What a non-heap finding says. */
#include <math.h>
#include <stdio.h>

#include "stats/format/mapping_names.h"
#include "tools/words/allocators.h"
#include "tools/words/remainders.h"

#define LEAST_NOTED_THREADS 16
/* Of the run. An owner's figures that are older than this no longer add up to the finding's. */
#define STALE_SHARE 0.1

static const struct {
	const char *name, *advice;
} kinds[HW_KINDS] = {
	[HW_ANONYMOUS_MAPPINGS] = { "anonymous memory outside malloc" },
	[HW_THREAD_STACKS] = { "thread stacks" },
	[HW_MAPPED_FILES] = { "mapped files and shared memory" },
	[HW_TMPFS] = { "files in tmpfs or shared memory",
		       "Delete temporary files when they are done with, or write "
		       "them to a disk. `df -t tmpfs` shows where they are, and "
		       "`lsof +L1` those that are deleted but still open. If there are none, it is "
		       "shared memory, such as a database's buffers." },
	[HW_KERNEL_MEMORY] = { "the kernel's own memory",
			       "Look for descriptors, pipes, threads or mappings that pile up, and "
			       "for lookups of many different file names. The cgroup's memory.stat "
			       "divides it." },
	[HW_SOCKETS] = { "socket buffers", "Read from, or close, the connections that have data "
					   "waiting: `ss -tm` shows their buffers." },
	[HW_PAGE_CACHE] = { "page cache",
			    "This is harmless, unless an alert or an eviction counts it. To keep "
			    "it out, call posix_fadvise(POSIX_FADV_DONTNEED) on files that are "
			    "done with." },
};

static struct hw_name owner_name(const struct hw_telling *telling)
{
	return hw_call_name(telling->profile->recording, telling->finding->mapped.owner.site.call);
}

#define OWNER(telling) (owner_name(telling).text)

static bool is_owned(const struct hw_mapped_facts *part)
{
	return part->has_owner && part->owner.owned;
}

static void tell_trend(struct hw_telling *telling, const struct hw_mapped_facts *part)
{
	const struct hw_trend *trend = &telling->finding->trend;
	const char *beside = part->managed_bytes == 0 ? ""
			     : telling->verdict->managed.runtime == HW_JVM
				     ? " and the Java heap"
				     : " and the JavaScript heap";

	if (trend->floor == HW_FLOOR_RISING)
		hw_line(&telling->evidence, "There is %s of %s%s, and it has grown by %s for %s.",
			HW_BYTES(part->now_bytes), kinds[telling->finding->kind].name, beside,
			HW_RATE(trend->bytes_per_second),
			HW_SECONDS(trend->until_seconds - trend->from_seconds));
	else if (trend->floor != HW_FLOOR_LEVEL)
		hw_line(&telling->evidence, "There is %s of %s%s. It grew by %s, and last rose %s.",
			HW_BYTES(part->now_bytes), kinds[telling->finding->kind].name, beside,
			HW_BYTES(trend->growth_bytes),
			hw_ago_in_words(telling->verdict, trend->flat_seconds).text);
	else
		hw_line(&telling->evidence, "There is %s of %s%s, and it %s.",
			HW_BYTES(part->now_bytes), kinds[telling->finding->kind].name, beside,
			trend->falls ? "rises and falls" : "is level");
}

static void tell_unowned(struct hw_telling *telling, const struct hw_mapped_facts *part)
{
	const struct hw_mapping *mapping = &part->owner;
	enum hw_arrival arrival = hw_recording_arrival(telling->profile->recording);

	if (part->has_owner && mapping->path) {
		hw_line(&telling->evidence, "%s is the static variables of %.300s.",
			HW_BYTES(mapping->site.live_bytes), mapping->path);
		hw_line(&telling->advice,
			"Find the large static array with `nm --size-sort -S`. Its pages become "
			"resident as they are first written.");
		return;
	}
	if (part->has_owner)
		hw_line(&telling->evidence, "%s is in %.100s.%s",
			HW_BYTES(mapping->site.live_bytes), mapping->name ?: HW_MAPPING_OTHERS,
			arrival == HW_WATCHED ? ""
			: arrival ? " It was mapped before the attach, or by a raw system call."
				  : " No call to mmap or sbrk was seen to make it.");
	if (!arrival && (!part->has_owner || !mapping->runtime))
		hw_line(&telling->advice,
			"Look for raw system calls, as in a runtime or allocator of the program's "
			"own: `strace -f -k -e trace=%%memory` shows their stacks.");
}

static void advise_on_mapper(struct hw_telling *telling, const struct hw_mapped_facts *part,
			     const char *owner)
{
	enum hw_floor floor = telling->finding->trend.floor;

	if (floor != HW_FLOOR_RISING && telling->finding->trend.falls > 0)
		hw_line(&telling->advice,
			"What %s maps is given back. To lower the peak, bound how much of it is in "
			"use at once.",
			owner);
	else if (floor == HW_FLOOR_LEVEL || floor == HW_FLOOR_SETTLED)
		hw_line(&telling->advice, "What %s maps %s. If it is too much, %s.", owner,
			floor == HW_FLOOR_LEVEL ? "is not growing" : "has levelled off",
			part->owner.site.live_blocks > 1
				? "keep fewer or smaller mappings at once"
				: "make the mapping smaller, or give its idle pages back with "
				  "madvise(MADV_DONTNEED)");
	else if (part->maps_no_more)
		hw_line(&telling->advice,
			"Nothing more was mapped: pages of what %s maps are coming into use. Allow "
			"for its whole size, map less, or bound what goes into it.",
			owner);
	else if (part->owner.site.live_blocks > 1)
		hw_line(&telling->advice,
			"Check that what %s maps is unmapped, at its full length. If it is an "
			"allocator, have it call malloc, so that its callers are named.",
			owner);
	else
		hw_line(&telling->advice,
			"Bound what goes into the mapping from %s, or give its pages back with "
			"madvise(MADV_DONTNEED).",
			owner);
}

static void tell_anonymous(struct hw_telling *telling, const struct hw_mapped_facts *part)
{
	const struct hw_mapping *owner = &part->owner;
	double count = owner->site.live_blocks;

	if (!is_owned(part)) {
		tell_unowned(telling, part);
	} else if (owner->path) {
		hw_line(&telling->evidence,
			"%s is private copies of pages of %.300s, which %s mapped. The kernel "
			"cannot drop these.",
			HW_BYTES(owner->site.live_bytes), owner->path, OWNER(telling));
		/* A JVM's is its archive of classes, which is not the app's to map. */
		if (telling->verdict->managed.runtime == HW_JVM && !owner->runtime)
			hw_advise_on_runtime(telling, HW_JVM);
		else if (!owner->runtime)
			hw_line(&telling->advice,
				"Each page written in a MAP_PRIVATE file is copied. Write "
				"less of it, or map it with MAP_SHARED.");
	} else {
		hw_line(&telling->evidence, "%s is in %s mapping%s made by %s, in %.100s.",
			HW_BYTES(owner->site.live_bytes), HW_COUNT(count), hw_plural(count),
			OWNER(telling), owner->module);
		if (!owner->runtime)
			advise_on_mapper(telling, part, OWNER(telling));
	}
	if (part->has_owner && owner->runtime)
		hw_advise_on_runtime(telling, owner->runtime);
}

/* The largest, or NULL. */
static const struct hw_mapping *ended_threads(const struct hw_outside *outside)
{
	for (size_t i = 0; i < outside->mapping_count; i++)
		if (outside->mappings[i].ended)
			return &outside->mappings[i];
	return NULL;
}

static void tell_ended(const struct hw_recording *recording, const struct hw_mapping *ended,
		       struct hw_lines *lines)
{
	hw_line(lines,
		"%s of the threads created by %s ended and were never joined. Their stacks keep "
		"%s.",
		HW_COUNT(ended->site.live_blocks), hw_call_name(recording, ended->site.call).text,
		HW_BYTES(ended->site.live_bytes));
}

static void tell_stacks(struct hw_telling *telling, const struct hw_mapped_facts *part)
{
	const struct hw_mapping *ended = ended_threads(&telling->verdict->outside);
	double running = (double)telling->profile->end.gauges[HW_GAUGE_THREAD_COUNT];

	if (ended && ended->site.live_bytes >= telling->finding->bytes / 10) {
		tell_ended(telling->profile->recording, ended, &telling->evidence);
		hw_line(&telling->advice,
			"Call pthread_join or pthread_detach for each thread that %s creates. If "
			"it supplies their stacks, join each thread and then free its stack.",
			hw_call_name(telling->profile->recording, ended->site.call).text);
	}
	if (is_owned(part) && !part->owner.ended)
		hw_line(&telling->evidence, "%s is in %s stack%s from %s.",
			HW_BYTES(part->owner.site.live_bytes),
			HW_COUNT(part->owner.site.live_blocks),
			hw_plural(part->owner.site.live_blocks), OWNER(telling));
	hw_line(&telling->evidence, "The process has %.0f thread%s running%s.", running,
		hw_plural(running),
		part->first_threads > 0
			? hw_words(
				  ", up from %.0f at %s", part->first_threads,
				  HW_SECONDS(telling->profile
						     ->point_seconds[telling->profile->warm_point]))
				  .text
			: "");
	if (part->first_threads > 0)
		hw_line(&telling->advice,
			"Threads pile up. Find what starts them and never ends them, such as a "
			"pool for each request. `%s` shows where they wait.",
			telling->verdict->managed.runtime == HW_JVM ? "jcmd PID Thread.print"
								    : "eu-stack -p PID");
	else if (!part->owner.ended && part->maps_no_more)
		hw_line(&telling->advice,
			"No more stacks were made, but deep calls have used more of each. Move "
			"large buffers and deep recursion off them, or give back an idle stack's "
			"pages with madvise(MADV_DONTNEED).");
	else if (!part->owner.ended && part->owner.site.live_blocks > 2 * running)
		hw_line(&telling->advice,
			"These are more stacks than threads, as for fibers or coroutines. Have "
			"those that "
			"never finish cancelled, and unmap each stack from %s when its task ends.",
			OWNER(telling));
	else if (!part->owner.ended)
		hw_line(&telling->advice, "Bound the number of threads, and move large buffers and "
					  "deep recursion off their stacks.");
}

static void tell_files(struct hw_telling *telling, const struct hw_mapped_facts *part)
{
	const uint64_t *gauges = telling->profile->end.gauges;
	const struct hw_mapping *owner = &part->owner;
	double count = owner->site.live_blocks;
	bool shared = part->has_owner ? owner->memory_kind == HW_MEMORY_SHARED
				      : gauges[HW_GAUGE_RSS_SHARED] > gauges[HW_GAUGE_RSS_FILES];
	const char *name = owner->name ?: shared ? "anonymous shared memory" : "files";

	if (is_owned(part))
		hw_line(&telling->evidence, "%s is in %s mapping%s made by %s, %s %.300s.",
			HW_BYTES(owner->site.live_bytes), HW_COUNT(count), hw_plural(count),
			OWNER(telling), count > 1 && owner->name ? "among them" : "of", name);
	else if (part->has_owner)
		hw_line(&telling->evidence, "%s is resident in %.300s.",
			HW_BYTES(owner->site.live_bytes), name);
	if (shared && gauges[HW_GAUGE_RSS_FILES] > gauges[HW_GAUGE_RSS_SHARED] / 10)
		hw_line(&telling->evidence,
			"%s is files, whose clean pages the kernel can reclaim; %s is shared "
			"memory, which "
			"it cannot.",
			HW_BYTES(gauges[HW_GAUGE_RSS_FILES]),
			HW_BYTES(gauges[HW_GAUGE_RSS_SHARED]));
	if (part->is_bounded)
		hw_line(&telling->evidence, "Nothing more was mapped. Pages are coming into use, "
					    "and that ends at the size of the mappings.");
	hw_line(&telling->advice, "%s",
		shared && part->is_bounded ? "Allow for all of that shared memory in the limit, "
					     "once for the whole family, or configure less of it."
		: shared ? "Unmap shared memory that is done with, and close or unlink it: it "
			   "counts "
			   "against the limit until every use of it is gone."
			 : "The kernel drops pages of files before it kills a process, so this may "
			   "be harmless. Unmap what is done with, or call "
			   "madvise(MADV_DONTNEED) on it.");
}

static void describe(const struct hw_telling *telling, const struct hw_mapped_facts *part,
		     char *text, size_t size)
{
	const struct hw_mapping *owner = &part->owner;
	/* The sentence about growth has said already that it is not malloc's. */
	const char *general =
		telling->finding->kind == HW_ANONYMOUS_MAPPINGS && telling->finding->growing
			? "anonymous mappings"
			: kinds[telling->finding->kind].name;
	const char *kind = owner->ended ? "the stacks of threads that were never joined"
			   : owner->memory_kind == HW_MEMORY_FILE   ? "mapped files"
			   : owner->memory_kind == HW_MEMORY_SHARED ? "shared memory"
								    : general;

	if (part->libraries > 0)
		snprintf(text, size, "%.0f libraries that were loaded meanwhile", part->libraries);
	else if (!part->has_owner)
		snprintf(text, size, "%s", general);
	else if (owner->runtime == HW_JVM && part->managed_bytes > 0)
		snprintf(text, size, "the JVM's own memory, outside the Java heap");
	else if (owner->runtime)
		snprintf(text, size, "%s%s's own heap",
			 owner->owned || owner->runtime == HW_GO ? "" : "what is likely ",
			 hw_runtime_words[owner->runtime].name);
	else if (telling->finding->kind == HW_MAPPED_FILES && owner->owned && owner->path)
		snprintf(text, size, "%s (%s%.160s), from %.100s", kind,
			 owner->site.live_blocks > 1 ? "such as " : "", owner->path,
			 OWNER(telling));
	else
		snprintf(text, size, "%s, %s%s %s", kind,
			 owner->site.weight < telling->finding->bytes / 2 ? "partly " : "",
			 owner->owned ? "from" : "in", OWNER(telling));
}

static void tell_mapped(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_mapped_facts *part = &finding->mapped;
	char what[HW_LINE_BYTES / 2];

	if (part->allocator)
		return hw_tell_built_in(telling);
	describe(telling, part, what, sizeof what);
	if (finding->growing)
		hw_sum_up(telling, "Memory %s grows by %s. It is mostly %s.",
			  finding->kind == HW_ANONYMOUS_MAPPINGS ? "that does not come from malloc"
								 : "outside the heap",
			  HW_RATE(finding->bytes_per_second), what);
	else if (finding->bytes > part->now_bytes)
		hw_sum_up(telling,
			  "Memory outside the heap rises and falls by %s. It is mostly %s.",
			  HW_BYTES(finding->bytes), what);
	else
		hw_sum_up(telling, "%s, %.0f%% of RSS, is %s.", HW_BYTES(finding->bytes),
			  100 * finding->bytes / (double)telling->verdict->end->rss_bytes, what);
	tell_trend(telling, part);
	if (part->libraries > 0)
		hw_line(&telling->advice, "Call dlclose for each dlopen, once the library is done "
					  "with. `heapwhy mappings` lists them.");
	else if (finding->kind == HW_ANONYMOUS_MAPPINGS)
		tell_anonymous(telling, part);
	else if (finding->kind == HW_THREAD_STACKS)
		tell_stacks(telling, part);
	else
		tell_files(telling, part);
	/* Its figure among the sites is then not its size. */
	if (part->has_owner && finding->trend.floor != HW_FLOOR_LEVEL &&
	    part->owner.site.weight < 0.98 * part->owner.site.live_bytes)
		hw_line(&telling->evidence, "Of the %s %s %s, %s counts as growth.",
			HW_BYTES(part->owner.site.live_bytes), part->owner.owned ? "from" : "in",
			OWNER(telling), HW_BYTES(part->owner.site.weight));

	struct hw_sentence since = hw_remainder_of_mappings(telling->profile);
	double counted_seconds =
		hw_census_of(telling->profile->timeline->snapshots, telling->verdict->end)->seconds;
	if (*since.text && telling->verdict->end->seconds - counted_seconds >
				   STALE_SHARE * telling->verdict->seconds)
		hw_line(&telling->evidence, "%s", since.text);
}

static void tell_copying(struct hw_telling *telling)
{
	const struct hw_copying *copying = &telling->verdict->outside.copying;
	const struct hw_workers *family = &telling->verdict->outside.family;
	struct hw_words bytes = hw_bytes_in_words(telling->finding->bytes);

	if (family->is_finding)
		hw_sum_up(telling,
			  "Copy-on-write added %s across this process and %s worker%s, which no "
			  "process's RSS shows.",
			  bytes.text, family->workers ? HW_COUNT(family->workers) : "its",
			  hw_plural((double)family->workers));
	else
		hw_sum_up(telling,
			  "Copy-on-write has added %s of private memory to this worker, which its "
			  "RSS does not show.",
			  bytes.text);
	hw_line(&telling->evidence,
		"Copy-on-write made %s of copies of pages shared by fork in %s, as they were "
		"written to. %s is still shared, and can go the same way.",
		bytes.text, HW_SECONDS(family->is_finding ? family->seconds : copying->seconds),
		HW_BYTES(family->is_finding ? family->shared_bytes : copying->shared_bytes));
	if (telling->verdict->holder_count &&
	    telling->verdict->holders->weight >
		    telling->finding->bytes / fmax((double)family->workers, 1) / 2)
		hw_line(&telling->evidence, "The largest part of the heap, %s, is from %s.",
			HW_BYTES(telling->verdict->holders->weight),
			hw_call_name(telling->profile->recording, telling->verdict->holders->call)
				.text);
	if (family->is_finding && family->workers > 0)
		hw_line(&telling->evidence, "Together the processes have %s of private memory.",
			HW_BYTES(family->private_bytes));
	else if (family->is_finding)
		hw_line(&telling->evidence,
			"This is by the parent's pages alone. Each child may have a copy of its "
			"own, and one that frees them looks the same.");
	hw_line(&telling->advice, "%s Or allow for a whole copy in each process.",
		telling->profile->recording->facts[HW_FACT_RUNTIME] == HW_CPYTHON
			? "Reading a Python object writes its reference count, so keep large "
			  "shared data in bytes or arrays. "
			  "gc.freeze() before the fork stops only the collector's writes."
			: "Keep what either side writes after the fork, such as counters and a "
			  "collector's marks, off the pages that they share.");
}

static struct hw_name reclaimable_part(const struct hw_container *container, enum hw_charge charge)
{
	struct hw_name words = { "The kernel cannot reclaim it." };

	if (charge == HW_CHARGE_PAGE_CACHE)
		strcpy(words.text, "The kernel reclaims it before it kills a process.");
	else if (charge == HW_CHARGE_TMPFS)
		strcpy(words.text, "The kernel cannot reclaim it, except to swap.");
	else if (charge == HW_CHARGE_KERNEL && container->reclaimable_kernel_bytes > 0)
		snprintf(words.text, sizeof words.text, "The kernel can reclaim %s of it.",
			 HW_BYTES(container->reclaimable_kernel_bytes));
	else if (charge == HW_CHARGE_KERNEL)
		strcpy(words.text,
		       "The kernel can reclaim caches of file names, but not what waits in pipes "
		       "and Unix sockets. This cgroup does not say which it is.");
	return words;
}

static void tell_container(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_container *container = &telling->verdict->container;

	hw_sum_up(telling, "The container%s %s of %s, which no process's RSS shows. %s",
		  finding->trend.floor == HW_FLOOR_LEVEL ? " holds" : "'s memory grew by",
		  HW_BYTES(finding->bytes), kinds[finding->kind].name,
		  reclaimable_part(container, finding->kind - HW_TMPFS).text);
	tell_trend(telling, &finding->mapped);
	if (container->alone)
		hw_line(&telling->evidence, "The program has its cgroup to itself.");
	else
		hw_line(&telling->evidence,
			"Other processes share the cgroup, but the program's own reads and writes "
			"account for this much. It wrote %s.",
			HW_BYTES(container->written_bytes));
	hw_line(&telling->advice, "%s", kinds[finding->kind].advice);
}

static void tell_processes(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;

	hw_sum_up(telling,
		  "Processes pile up: its descendants went from %.0f to %.0f, and together grow by "
		  "%s.",
		  finding->mapped.first_processes, finding->mapped.processes,
		  HW_RATE(finding->bytes_per_second));
	hw_line(&telling->evidence,
		"They gained %s that they share with no parent, which is not in this process's "
		"RSS.",
		HW_BYTES(finding->bytes));
	hw_line(&telling->advice,
		"Find what starts them and never ends them, such as a popen with no pclose, or a "
		"reload that leaves the old workers running. If they are a pool that follows the "
		"load, set its greatest size to fit the limit.");
}

void hw_tell_non_heap(struct hw_telling *telling)
{
	if (telling->finding->kind >= HW_TMPFS)
		tell_container(telling);
	else if (telling->finding->kind == HW_COPY_ON_WRITE)
		tell_copying(telling);
	else if (telling->finding->kind == HW_PROCESSES)
		tell_processes(telling);
	else
		tell_mapped(telling);
}

void hw_note_non_heap(struct hw_lines *notes, const struct hw_profile *profile,
		      const struct hw_verdict *verdict)
{
	const struct hw_mapping *ended = ended_threads(&verdict->outside);
	const struct hw_copying *copying = &verdict->outside.copying;
	const struct hw_container *container = &verdict->container;
	uint64_t found = 0;

	for (size_t i = 0; i < verdict->finding_count; i++)
		found |= UINT64_C(1) << verdict->findings[i].kind;
	/* Workers that have just finished are about to be joined. */
	if (!(found >> HW_THREAD_STACKS & 1) && ended &&
	    ended->site.live_blocks >= LEAST_NOTED_THREADS && ended->late_growth_bytes > 0 &&
	    ended->late_growth_bytes < ended->site.live_bytes)
		tell_ended(profile->recording, ended, notes);
	if (!(found >> HW_COPY_ON_WRITE & 1) && copying->notable)
		hw_line(notes,
			"%s that this process shared by fork has been copied in %s, by it or by a "
			"relative. RSS does not show that. %s is still shared.",
			HW_BYTES(copying->copied_bytes), HW_SECONDS(copying->seconds),
			HW_BYTES(copying->shared_bytes));
	for (enum hw_charge charge = 0; charge < HW_CHARGES; charge++)
		if (container->noted[charge])
			hw_line(notes,
				"The cgroup gained %s of %s, which may be another process's doing. "
				"%s",
				HW_BYTES(container->growth_bytes[charge]),
				kinds[HW_TMPFS + charge].name,
				reclaimable_part(container, charge).text);
}
