/* What is said of glibc's waste. */
#include <math.h>

#include "stats/verdict/parameters.h"
#include "tools/words/allocators.h"

static const char *purging(const struct hw_profile *profile)
{
	(void)profile;
	return "Call malloc_trim(0) after the work that frees them, or on a timer, to give those "
	       "pages back.";
}

static void tell_holder(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;

	if (telling->finding->site_count)
		hw_line(&telling->evidence,
			"glibc gives memory back only from the top of a heap. %s of these pages "
			"lie "
			"beneath blocks from %s, which hold %s.",
			HW_BYTES(site->weight), telling->culprit.text, HW_BYTES(site->live_bytes));
}

static void advise_trimming(struct hw_telling *telling, const char *opening)
{
	const struct hw_arena_facts *facts = &telling->finding->allocator.arenas;
	bool is_unsure = facts->unsure_bytes > 0;

	if (is_unsure)
		hw_line(&telling->evidence,
			"%s of it was freed after the heap was last walked, and may be gaps "
			"between live blocks, which no trim gives back.",
			HW_BYTES(fmin(facts->unsure_bytes, telling->finding->bytes)));
	if (facts->trimmable_bytes > telling->finding->bytes / 2)
		hw_line(&telling->advice,
			"%s %smalloc_trim(0) after the work that frees them, or on a timer. It "
			"would "
			"give back %s%s now%s.",
			opening,
			telling->profile->recording->facts[HW_FACT_RUNTIME] == HW_CPYTHON
				? "ctypes.CDLL(None)."
				: "",
			is_unsure ? "at most " : "", HW_BYTES(facts->trimmable_bytes),
			facts->trimmable_bytes > 1.1 * telling->finding->bytes
				? ", of which some would soon be needed again"
				: "");
}

static void tell_dirty(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_arena_facts *facts = &finding->allocator.arenas;

	hw_line(&telling->evidence,
		"%s of whole pages hold no live block, and have not been needed for %s.",
		HW_BYTES(finding->bytes), HW_SECONDS(finding->allocator.still_seconds));
	tell_holder(telling);
	advise_trimming(telling, "Call");
	if (facts->top_bytes > finding->bytes / 2)
		hw_line(&telling->advice,
			"glibc was told to keep up to %s at the top of each heap. Set "
			"MALLOC_TRIM_THRESHOLD_=131072, and lower any such call to mallopt, or "
			"M_TOP_PAD.",
			HW_BYTES(telling->profile->end.gauges[HW_GAUGE_TRIM_THRESHOLD]));
	else if (facts->trimmable_bytes <= finding->bytes / 2)
		hw_line(&telling->advice, "They are small blocks in the fast bins of threads' "
					  "arenas, which a trim does "
					  "not return. Set GLIBC_TUNABLES=glibc.malloc.mxfast=0, "
					  "so that they merge as "
					  "they are freed.");
	else if (finding->site_count && finding->sites->live_blocks < HW_LEAST_STEPS)
		hw_line(&telling->advice,
			"Or have %s allocate before that work begins, so that the heap can shrink "
			"by "
			"itself.",
			telling->culprit.text);
}

static void tell_stranded(struct hw_telling *telling)
{
	const struct hw_arena_facts *facts = &telling->finding->allocator.arenas;

	hw_line(&telling->evidence,
		"%u arenas each keep their own free pages, %s at most, which threads of another "
		"arena cannot use. %s never needed more than %s at once.",
		facts->holding_count, HW_BYTES(facts->largest_bytes),
		hw_profile_starts_empty(telling->profile) ? "The whole program"
							  : "In the time recorded, the program",
		HW_BYTES(facts->needed_bytes));
	tell_holder(telling);
	hw_line(&telling->advice,
		"Set MALLOC_ARENA_MAX=%d, so that the threads share their free space. Threads that "
		"allocate at the same time may then wait for each other.",
		facts->holding_count > 16 ? 2 : 1);
	advise_trimming(telling, "Or call");
}

static void tell_threshold(struct hw_telling *telling)
{
	const uint64_t *gauges = telling->profile->end.gauges;

	hw_line(&telling->evidence,
		"Freeing a large block raised the threshold from %s to %s. Smaller blocks now come "
		"from the heap and stay when freed, and each arena keeps up to %s at its top.",
		HW_BYTES(HW_FIRST_MMAP_THRESHOLD), HW_BYTES(gauges[HW_GAUGE_MMAP_THRESHOLD]),
		HW_BYTES(gauges[HW_GAUGE_TRIM_THRESHOLD]));
	hw_line(&telling->advice, "Set MALLOC_MMAP_THRESHOLD_=131072, which keeps it from rising. "
				  "Each large block then "
				  "costs a mapping and its page faults.");
	advise_trimming(telling, "Or call");
}

static void tell_rounding(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;
	double blocks = fmax(site->live_blocks, 1);

	if (!telling->finding->site_count)
		return;
	hw_line(&telling->evidence,
		"Headers and alignment take %s: %s asks for %.0f bytes, and its chunks take %.0f.",
		HW_BYTES(telling->finding->bytes), telling->culprit.text, site->live_bytes / blocks,
		(site->live_bytes + site->weight) / blocks);
	hw_line(&telling->advice,
		"Have %s pack several objects into one block, or store them within their owners.",
		telling->culprit.text);
}

static void tell_waste(struct hw_telling *telling)
{
	switch (telling->finding->kind) {
	case HW_STRANDED_ARENAS:
		return tell_stranded(telling);
	case HW_MMAP_THRESHOLD:
		return tell_threshold(telling);
	case HW_SIZE_ROUNDING:
		return tell_rounding(telling);
	case HW_THREAD_CACHES:
		return hw_line(&telling->advice,
			       "Set GLIBC_TUNABLES=glibc.malloc.tcache_count=1 to "
			       "shrink the caches. Or run fewer threads.");
	case HW_UNUSED_HUGE_PAGES:
		return hw_line(&telling->advice,
			       "Have the program call prctl(PR_SET_THP_DISABLE, 1), "
			       "or set the system's transparent huge pages to madvise.");
	default:
		return tell_dirty(telling);
	}
}

static void tell_pinned(struct hw_telling *telling)
{
	const struct hw_slab_facts *slabs = &telling->finding->slabs;

	hw_line(&telling->evidence,
		"Blocks of up to %.0f bytes have the most beneath them, %s. No setting of glibc's "
		"gives it back, since each of these pages has a live block on it.",
		(double)hw_class_bytes(slabs->size_class), HW_BYTES(slabs->waste_bytes));
}

static void advise_on_survivors(struct hw_telling *telling)
{
	hw_line(&telling->advice,
		"Keep the long-lived blocks of %s apart from short-lived ones: take them from a "
		"pool "
		"that is filled many at a time. Then malloc_trim(0) can give the rest back.",
		telling->culprit.text);
	hw_line(&telling->advice, "An allocator that sorts blocks by size does that for you, if "
				  "theirs differs from the "
				  "others'. `heapwhy tune -- COMMAND` measures jemalloc and those "
				  "that are installed.");
}

const struct hw_allocator_words hw_glibc_words = {
	.tell_waste = tell_waste,
	.purging = purging,
	.pinned_place = "on pages",
	.rebuilding = "into one large block, free the old ones, and call malloc_trim(0)",
	.tell_pinned = tell_pinned,
	.advise_on_survivors = advise_on_survivors,
};
