/* Findings about wasted memory: fragmentation, and the allocator's own share. */
#include <math.h>
#include <stdio.h>

#include "tools/words/verdict.h"

static double percent_of_rss(const struct hw_telling *telling)
{
	return 100 * telling->finding->bytes / (double)telling->verdict->end->rss_bytes;
}

/* In single quotes unless it is plain, since a name may hold anything. */
static void quote_for_shell(char *quoted, size_t size, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:@/.+-";
	const char *quote = word[strspn(word, plain)] ? "'" : "";
	char *end = stpcpy(quoted, quote);

	for (; *word && end + 6 < quoted + size; word++)
		end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
	stpcpy(end, quote);
}

static void advise_isolating(struct hw_telling *telling)
{
	const struct hw_recording *recording = telling->profile->recording;
	const struct hw_call *call = telling->finding->sites[0].call;
	char target[HW_LINE_BYTES / 2], quoted[HW_LINE_BYTES - 160];

	if (!call || !call->function)
		return;
	if (recording->isolated && strstr(call->function, recording->isolated)) {
		hw_line(&telling->evidence, "They already have an arena of their own, so it is "
					    "their own short-lived siblings that leave the gaps.");
		return;
	}

	const struct hw_module_identity *module =
		&recording->modules[recording->frames[call->frame].module];
	bool in_library = strstr(hw_module_name(module), ".so");
	if (module->named ||
	    (size_t)snprintf(target, sizeof target, "%s%s%s", call->function, in_library ? "@" : "",
			     in_library ? module->path : "") >= sizeof target)
		return;
	quote_for_shell(quoted, sizeof quoted, target);
	hw_line(&telling->advice,
		"To see what an arena of their own would save, with no rebuild: `heapwhy run -o "
		"isolated.hw --isolate %s -- COMMAND`, then `heapwhy diff`.",
		quoted);
}

static void tell_survivors(struct hw_telling *telling)
{
	const struct hw_site *site = telling->finding->sites;
	const char *name = telling->culprit.text;

	hw_line(&telling->evidence, "%s of survivors from %s, %s old on average, pin %s.",
		HW_BYTES(site->live_bytes), name, HW_SECONDS(site->mean_age_seconds),
		HW_BYTES(site->weight));
	if (telling->finding->kind == HW_MASS_DELETION) {
		hw_line(&telling->evidence,
			"%s once held %s, so the gaps are where its own blocks were freed.", name,
			HW_BYTES(site->peak_bytes));
		hw_line(&telling->advice,
			"After a mass deletion, rebuild what is left: copy the survivors from %s "
			"into new blocks in a fresh arena, or reload them, and free the old ones. "
			"Or give blocks that die together a pool of their own.",
			name);
		return;
	}
	hw_line(&telling->advice,
		"Keep the long-lived blocks of %s apart from short-lived ones: take them from a "
		"pool, or from an arena of their own, by putting "
		"heapwhy_isolate_begin() and heapwhy_isolate_end() around their allocation.",
		name);
	advise_isolating(telling);
}

void hw_tell_fragmentation(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_slab_facts *slabs = &finding->slabs;

	hw_sum_up(telling,
		  "%s, %.0f%% of RSS, is free space in slabs that a few blocks from %s keep "
		  "resident.",
		  HW_BYTES(finding->bytes), percent_of_rss(telling), telling->culprit.text);
	hw_line(&telling->evidence,
		"The %s slabs of the %.0f-byte class are %.0f%% full, and waste %s.",
		HW_COUNT(slabs->slabs), (double)hw_class_bytes(slabs->size_class),
		100 * slabs->fullness, HW_BYTES(slabs->waste_bytes));
	if (slabs->wasteful_classes > 1)
		hw_line(&telling->evidence,
			"The waste is spread over %u size classes, and one class cannot use "
			"another's free regions.",
			slabs->wasteful_classes);
	if (finding->site_count)
		tell_survivors(telling);
	else
		hw_line(&telling->advice, "%s",
			telling->profile->recording->facts[HW_FACT_CAN_ASK_SLABS]
				? "Record again with --exact, which meets every block, to name the "
				  "survivors."
				: "This jemalloc cannot say how full a block's slab is; `heapwhy "
				  "bins` lists the sites in each class.");
	if (finding->growing)
		hw_line(&telling->evidence, "The waste is growing, by %s.",
			HW_RATE(finding->bytes_per_second));
	else if (finding->trend.floor == HW_FLOOR_UNSETTLED)
		hw_line(&telling->evidence, "The waste appeared just before the end.");
	else if (finding->trend.falls >= 2)
		hw_line(&telling->evidence,
			"The waste comes and goes, as new blocks fill the gaps and are freed.");
	else
		hw_line(&telling->evidence, "The waste has levelled off. It does not come back "
					    "when the process is idle, or on a purge.");
}

static void tell_dirty(struct hw_telling *telling)
{
	const uint64_t *facts = telling->profile->recording->facts;
	const int64_t *ledger = telling->verdict->end->ledger;
	bool muzzy = ledger[HW_MUZZY] > ledger[HW_DIRTY];
	uint64_t decay_ms = facts[muzzy ? HW_FACT_MUZZY_DECAY_MS : HW_FACT_DIRTY_DECAY_MS];

	hw_line(&telling->evidence,
		"%s of %s pages hold no live block. The heap has been still for %s, and they have "
		"not come back.",
		HW_BYTES(telling->finding->bytes), muzzy ? "muzzy" : "dirty",
		HW_SECONDS(telling->finding->allocator.still_seconds));
	if (decay_ms == 0)
		hw_line(&telling->evidence, "Purging is turned off: %s is -1.",
			muzzy ? "muzzy_decay_ms" : "dirty_decay_ms");
	else if (!facts[HW_FACT_BACKGROUND_THREAD])
		hw_line(&telling->evidence,
			"jemalloc purges over %s, and only while the program calls it, so an idle "
			"process never does.",
			HW_SECONDS((double)(decay_ms - 1) / 1e3));
	hw_line(&telling->advice,
		"Set MALLOC_CONF=background_thread:true,%s so that freed pages go back to the "
		"kernel, even when the process is idle.",
		muzzy ? "dirty_decay_ms:1000,muzzy_decay_ms:0" : "dirty_decay_ms:1000");
}

static void tell_rounding(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_site *site = finding->sites;
	double blocks = fmax(site->live_blocks, 1), asked = site->live_bytes / blocks;
	unsigned size_class = hw_class_of((uint64_t)fmin(asked, 0x1p50));

	if (finding->allocator.pad_bytes > finding->bytes / 2) {
		hw_line(&telling->evidence,
			"Rounding takes %s, mostly the extra page that jemalloc gives each large "
			"block.",
			HW_BYTES(finding->bytes));
		hw_line(&telling->advice,
			"Have %s take fewer and larger blocks, or blocks of 14 KiB or less, which "
			"get no such page. From jemalloc 5.3.1, MALLOC_CONF=cache_oblivious:false "
			"drops it.",
			telling->culprit.text);
	} else if (finding->site_count) {
		hw_line(&telling->evidence,
			"Rounding up to size classes takes %s: %s asks for %.0f bytes, and is "
			"given %.0f.",
			HW_BYTES(finding->bytes), telling->culprit.text, asked,
			asked + site->weight / blocks);
		hw_line(&telling->advice,
			"Have %s pack several objects into one block, or trim each to the size "
			"class below%s%s.",
			telling->culprit.text, size_class > 1 ? ", " : "",
			size_class > 1 ? HW_BYTES(hw_class_bytes(size_class - 1)) : "");
	}
}

void hw_tell_allocator(struct hw_telling *telling)
{
	static const char *const names[HW_KINDS] = {
		[HW_DIRTY_PAGES] = "freed pages that jemalloc has not given back",
		[HW_THREAD_CACHES] = "freed blocks in jemalloc's thread caches",
		[HW_SIZE_ROUNDING] = "the rounding of requests up to jemalloc's sizes",
		[HW_UNUSED_HUGE_PAGES] = "the unused parts of huge pages",
		[HW_ALLOCATOR_METADATA] = "jemalloc's metadata",
	};
	const uint64_t *gauges = telling->profile->end.gauges;
	enum hw_kind kind = telling->finding->kind;
	double bytes = telling->finding->bytes,
	       threads = fmax((double)gauges[HW_GAUGE_THREAD_COUNT], 1);
	double arenas = fmin((double)gauges[HW_GAUGE_ARENA_COUNT], threads);

	hw_sum_up(telling, "%s, %.0f%% of RSS, is %s.", HW_BYTES(bytes), percent_of_rss(telling),
		  names[kind]);
	if (kind == HW_SIZE_ROUNDING) {
		tell_rounding(telling);
		return;
	}
	if (kind == HW_DIRTY_PAGES) {
		tell_dirty(telling);
	} else if (kind == HW_THREAD_CACHES) {
		hw_line(&telling->evidence,
			"The caches of %.0f threads hold %s of freed blocks, %s each.", threads,
			HW_BYTES(bytes), HW_BYTES(bytes / threads));
		hw_line(&telling->advice,
			"Set "
			"MALLOC_CONF=tcache_max:1024,tcache_nslots_small_max:20,background_thread:"
			"true,dirty_decay_ms:1000 to shrink the caches, and give back what they "
			"let go of. Or run fewer threads.");
	} else if (kind == HW_UNUSED_HUGE_PAGES) {
		hw_line(&telling->evidence,
			"Transparent huge pages keep %s resident that jemalloc has given up or "
			"never used.",
			HW_BYTES(bytes));
		hw_line(&telling->advice, "Set MALLOC_CONF=thp:never,metadata_thp:disabled.");
	} else {
		hw_line(&telling->evidence,
			"jemalloc's metadata takes %s, for %.0f threads in %.0f arenas.",
			HW_BYTES(bytes), threads, arenas);
	}
	if ((kind == HW_DIRTY_PAGES && arenas > 8) || kind == HW_ALLOCATOR_METADATA)
		hw_line(&telling->advice,
			"Each of the %.0f arenas in use keeps pages of its own. Set "
			"MALLOC_CONF=narenas:2 to share them.",
			arenas);
	hw_line(&telling->advice, "`heapwhy tune -- COMMAND` tries such settings, and measures "
				  "what each saves and costs.");
}
