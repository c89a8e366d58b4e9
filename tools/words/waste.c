/* Findings about wasted memory: fragmentation, and the allocator's own share. */
#include <math.h>

#include "tools/words/allocators.h"

static double percent_of_rss(const struct hw_telling *telling)
{
	return 100 * telling->finding->bytes / (double)telling->verdict->end->rss_bytes;
}

static void tell_if_transplanted(struct hw_telling *telling)
{
	if (hw_recording_is_transplanted(telling->profile->recording))
		hw_line(&telling->evidence, "%s", hw_transplanted_caveat);
}

static void tell_survivors(struct hw_telling *telling, const struct hw_allocator_words *words)
{
	const struct hw_site *site = telling->finding->sites;
	const char *name = telling->culprit.text;

	hw_line(&telling->evidence, "%s of survivors from %s, %s old on average, pin %s.",
		HW_BYTES(site->live_bytes), name, HW_SECONDS(site->mean_age_seconds),
		HW_BYTES(site->weight));
	if (hw_recording_allocator(telling->profile->recording) == HW_ALLOCATOR_GLIBC &&
	    fmin(site->pinned_bytes - site->weight,
		 (double)telling->verdict->end->ledger[HW_DIRTY]) > site->weight / 20)
		hw_line(&telling->evidence,
			"They also pin whole free pages, which a trim would return: %s in all.",
			HW_BYTES(site->pinned_bytes));
	if (telling->finding->kind == HW_MASS_DELETION) {
		hw_line(&telling->evidence,
			"%s once held %s, so the gaps are where its own blocks were freed.", name,
			HW_BYTES(site->peak_bytes));
		hw_line(&telling->advice,
			"After a mass deletion, rebuild what is left: copy the survivors from %s "
			"%s. Or give blocks that die together a pool of their own.",
			name, words->rebuilding);
		return;
	}
	words->advise_on_survivors(telling);
}

void hw_tell_fragmentation(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_allocator_words *words =
		finding->slabs.is_pooled ? &hw_pool_words : hw_allocator_words_of(telling->profile);
	bool is_alone = finding->site_count && finding->sites->weight >= 0.95 * finding->bytes;

	hw_sum_up(telling, "%s, %.0f%% of RSS, is free space %s that a few %s%s keep resident.",
		  HW_BYTES(finding->bytes), percent_of_rss(telling), words->pinned_place,
		  is_alone ? "blocks from " : "live blocks", is_alone ? telling->culprit.text : "");
	if (finding->site_count && !is_alone)
		hw_sum_up(telling, " Those from %s keep %s of it.", telling->culprit.text,
			  HW_BYTES(finding->sites->weight));
	words->tell_pinned(telling);
	if (finding->site_count)
		tell_survivors(telling, words);
	else
		hw_line(&telling->advice, "%s", hw_survivors_advice(telling->profile).text);
	if (finding->growing)
		hw_line(&telling->evidence, "The waste is growing, by %s.",
			HW_RATE(finding->bytes_per_second));
	else if (finding->trend.floor == HW_FLOOR_UNSETTLED)
		hw_line(&telling->evidence,
			"The waste appeared in the last %s, too late to tell whether it grows.",
			HW_SECONDS(telling->verdict->end->seconds - finding->trend.from_seconds));
	else if (finding->trend.falls >= 2)
		hw_line(&telling->evidence,
			"The waste comes and goes, as new blocks fill the gaps and are freed.");
	else
		hw_line(&telling->evidence, "The gaps have levelled off. They do not come back "
					    "when the process is idle, or on a purge or trim.");
	tell_if_transplanted(telling);
}

void hw_tell_allocator(struct hw_telling *telling)
{
	/* The allocator's name goes between the two parts. */
	static const char *const names[HW_KINDS][2] = {
		[HW_DIRTY_PAGES] = { "freed pages that ", " has not given back" },
		[HW_STRANDED_ARENAS] = { "free space stranded in ", "'s arenas for many threads" },
		[HW_MMAP_THRESHOLD] = { "freed pages that ",
					" keeps because its mmap threshold rose" },
		[HW_UNDIVIDED_WASTE] = { "memory that ", " holds beyond the live blocks" },
		[HW_THREAD_CACHES] = { "freed blocks in ", "'s thread caches" },
		[HW_SIZE_ROUNDING] = { "the rounding of requests up to ", "'s sizes" },
		[HW_UNUSED_HUGE_PAGES] = { "the parts of huge pages that ", " does not use" },
		[HW_ALLOCATOR_METADATA] = { "", "'s metadata" },
	};
	const struct hw_finding *finding = telling->finding;
	double threads = fmax((double)telling->profile->end.gauges[HW_GAUGE_THREAD_COUNT], 1);

	hw_sum_up(telling, "%s, %.0f%% of RSS, is %s%.40s%s", HW_BYTES(finding->bytes),
		  percent_of_rss(telling), names[finding->kind][0],
		  hw_allocator_name(telling->profile->recording), names[finding->kind][1]);
	if (finding->kind == HW_DIRTY_PAGES && finding->site_count &&
	    finding->sites->weight > finding->bytes / 2)
		hw_sum_up(telling, ", %spinned by %s",
			  finding->sites->weight < 0.95 * finding->bytes
				  ? hw_words("%s of it ", HW_BYTES(finding->sites->weight)).text
				  : "",
			  telling->culprit.text);
	hw_sum_up(telling, ".");
	if (finding->kind == HW_THREAD_CACHES)
		hw_line(&telling->evidence,
			"The caches of %.0f threads hold %s of freed blocks, %s each.", threads,
			HW_BYTES(finding->bytes), HW_BYTES(finding->bytes / threads));
	hw_allocator_words_of(telling->profile)->tell_waste(telling);
	tell_if_transplanted(telling);
	hw_line(&telling->advice,
		"`heapwhy tune -- COMMAND` tries settings and other allocators, and measures "
		"what each saves and costs.");
}
