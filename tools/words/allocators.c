/* The table of allocators, and what is said of those that heapwhy cannot see into. */
#include "tools/words/allocators.h"

#include <stdio.h>
#include <sys/param.h>

const char hw_transplanted_caveat[] =
	"This is jemalloc's waste, and the program does not link jemalloc. To measure what it "
	"wastes "
	"on its own allocator, record it with `heapwhy run --allocator native`.";

static const char *plain_purging(const struct hw_profile *profile)
{
	const char *name = hw_allocator_name(profile->recording);

	if (strcmp(name, "tcmalloc") == 0)
		return "Set TCMALLOC_AGGRESSIVE_DECOMMIT=true, so that free pages go back to the "
		       "kernel.";
	if (strcmp(name, "glibc") == 0)
		return "Call malloc_trim(0) after the work that frees it, to give back the whole "
		       "pages.";
	return "See whether the allocator has a call or a setting that gives free pages back.";
}

static void tell_plain_waste(struct hw_telling *telling)
{
	hw_line(&telling->evidence,
		"Live blocks come to %s. heapwhy cannot read this heap, so it cannot divide the "
		"rest into "
		"free pages, fragmentation, caches and blocks from the allocator's own calls.",
		HW_BYTES(telling->verdict->end->ledger[HW_LIVE]));
	hw_line(&telling->advice, "%s", plain_purging(telling->profile));
}

const struct hw_allocator_words *hw_allocator_words_of(const struct hw_profile *profile)
{
	static const struct hw_allocator_words plain = { .tell_waste = tell_plain_waste,
							 .purging = plain_purging };
	static const struct hw_allocator_words *const words[HW_ALLOCATORS] = {
		[HW_ALLOCATOR_JEMALLOC] = &hw_jemalloc_words,
		[HW_ALLOCATOR_GLIBC] = &hw_glibc_words,
		[HW_ALLOCATOR_PLAIN] = &plain,
	};

	return words[hw_profile_seen_as(profile)];
}

struct hw_name hw_allocator_in_words(const struct hw_recording *recording)
{
	const char *version = recording->allocator_version ?: "";
	struct hw_name name;

	snprintf(name.text, sizeof name.text, "%.40s%s%.*s", hw_allocator_name(recording),
		 *version ? " " : "", (int)MIN(strcspn(version, "-"), 20), version);
	return name;
}

void hw_tell_built_in(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const char *allocator = finding->mapped.allocator;

	hw_sum_up(telling, "%s, %.0f%% of RSS, is the heap of a %s that is built into %.100s",
		  HW_BYTES(finding->mapped.owner.site.live_bytes),
		  100 * finding->mapped.owner.site.live_bytes /
			  (double)telling->verdict->end->rss_bytes,
		  allocator, finding->mapped.owner.module);
	if (finding->growing)
		hw_sum_up(telling, ", and it grows by %s", HW_RATE(finding->bytes_per_second));
	hw_sum_up(telling, ". heapwhy cannot see into it.");
	hw_line(&telling->evidence, "The program calls that allocator under names of its own, and "
				    "not malloc. So a leak, a "
				    "cache and waste all look the same from outside.");
	hw_line(&telling->advice,
		"Rebuild it on the system's malloc, and record again: in Rust, remove "
		"#[global_allocator]; for Redis, `make MALLOC=libc`.%s",
		strcmp(allocator, "jemalloc") == 0
			? " `heapwhy run --allocator jemalloc` then keeps it on jemalloc."
			: "");
}
