/* Fragmentation: free regions in slabs that a few live blocks keep resident. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define WASTE_SHARE 0.12

static double weigh_pinned(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].pinned_bytes;
}

/* The waste that has been there throughout the last few snapshots, so not one caught mid-sweep. */
static double lasting_waste(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	double wastes[3];

	/* At exit no sweep is under way. */
	if (profile->recording->ending == HW_ENDED_EXIT &&
	    hw_profile_last(profile)->number + 1 == profile->recording->snapshot_count)
		return (double)inquiry->ledger[HW_SLAB_WASTE];

	for (size_t i = 0; i < 3; i++)
		wastes[i] = (double)profile->snapshots[profile->snapshot_count - 1 - i]
				    .ledger[HW_SLAB_WASTE];
	return fmin(2 * hw_median(wastes, 3), (double)inquiry->ledger[HW_SLAB_WASTE]);
}

static void tell_classes(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_replay *end = &inquiry->profile->end;
	unsigned worst = 0, wasteful = 0;

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		wasteful +=
			hw_ledger_class_waste(HW_FIGURES(end), size_class) > finding->bytes / 25;
		if (hw_ledger_class_waste(HW_FIGURES(end), size_class) >
		    hw_ledger_class_waste(HW_FIGURES(end), worst))
			worst = size_class;
	}

	double waste = hw_ledger_class_waste(HW_FIGURES(end), worst),
	       used = (double)end->bins[worst][HW_BIN_BLOCKS] * (double)hw_class_bytes(worst);
	hw_line(&finding->evidence,
		"The %s slabs of the %.0f-byte class are %.0f%% full, and waste %s.",
		HW_COUNT(end->bins[worst][HW_BIN_SLABS]), (double)hw_class_bytes(worst),
		100 * used / fmax(used + waste, 1), HW_BYTES(waste));
	if (wasteful > 1)
		hw_line(&finding->evidence,
			"The waste is spread over %u size classes, and one class cannot use "
			"another's free regions.",
			wasteful);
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

static void advise_isolating(const struct hw_recording *recording, struct hw_finding *finding)
{
	const struct hw_call *call = finding->sites[0].call;
	char target[HW_LINE_BYTES / 2], quoted[HW_LINE_BYTES - 160];

	if (!call || !call->function)
		return;
	if (recording->isolated && strstr(call->function, recording->isolated)) {
		hw_line(&finding->evidence, "They already have an arena of their own, so it is "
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
	hw_line(&finding->advice,
		"To see what an arena of their own would save, with no rebuild: `heapwhy run -o "
		"isolated.hw --isolate %s -- COMMAND`, then `heapwhy diff`.",
		quoted);
}

static void tell_culprit(const struct hw_inquiry *inquiry, struct hw_finding *finding)
{
	const struct hw_site *site = &finding->sites[0];
	struct hw_name name = hw_culprit_name(inquiry, finding);

	hw_line(&finding->evidence, "%s of survivors from %s, %s old on average, pin %s.",
		HW_BYTES(site->live_bytes), name.text, HW_SECONDS(site->mean_age_seconds),
		HW_BYTES(site->weight));
	if (site->frees > site->allocations / 2)
		hw_line(&finding->advice,
			"%s has freed %.0f%% of its blocks, and the rest are scattered. After a "
			"mass deletion, copy the survivors into new blocks; or give blocks that "
			"die together a pool of their own.",
			name.text, 100 * site->frees / site->allocations);
	else
		hw_line(&finding->advice,
			"Keep the long-lived blocks of %s apart from short-lived ones: take them "
			"from a pool, or from an arena of their own, by putting "
			"heapwhy_isolate_begin() and heapwhy_isolate_end() around their "
			"allocation.",
			name.text);
	advise_isolating(inquiry->profile->recording, finding);
}

void hw_rule_fragmentation(struct hw_inquiry *inquiry)
{
	double waste = (double)inquiry->ledger[HW_SLAB_WASTE],
	       spare = waste + (double)(inquiry->ledger[HW_DIRTY] + inquiry->ledger[HW_MUZZY]);
	/* Untouched pages are shared out between slabs and dirty pages, having no better home. */
	double resident = hw_resident_part(inquiry, spare) / fmax(spare, 1);

	if (!hw_is_material(inquiry, resident * lasting_waste(inquiry), WASTE_SHARE))
		return;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_FRAGMENTATION, resident * waste);
	struct hw_trend trend = hw_finding_follow_terms(inquiry, finding, 1u << HW_SLAB_WASTE);
	hw_finding_rank_sites(inquiry, finding, &(struct hw_ranking){ weigh_pinned, NULL, true });
	for (struct hw_site *site = finding->sites; site < finding->sites + finding->site_count;
	     site++) {
		site->weight *= resident;
		site->weight_range = (struct hw_interval){ resident * site->weight_range.low,
							   fmin(resident * site->weight_range.high,
								finding->bytes) };
		site->weight = fmin(site->weight, site->weight_range.high);
	}
	finding->confidence = finding->bytes > 2 * WASTE_SHARE * inquiry->rss_bytes &&
					      finding->site_count > 0 && trend.falls < 2
				      ? HW_HIGH
				      : HW_MEDIUM;

	snprintf(finding->summary, sizeof finding->summary,
		 "%s, %.0f%% of RSS, is free space in slabs that a few blocks from %s keep "
		 "resident.",
		 HW_BYTES(finding->bytes), 100 * finding->bytes / inquiry->rss_bytes,
		 HW_CULPRIT(inquiry, finding));
	tell_classes(inquiry, finding);
	if (finding->site_count)
		tell_culprit(inquiry, finding);
	else
		hw_line(&finding->advice, "%s",
			inquiry->profile->recording->facts[HW_FACT_CAN_ASK_SLABS]
				? "Record again with --exact, which meets every block, to name the "
				  "survivors."
				: "This jemalloc cannot say how full a block's slab is; `heapwhy "
				  "bins` lists the sites in each class.");
	if (finding->growing)
		hw_line(&finding->evidence, "The waste is growing, by %s.",
			HW_RATE(finding->bytes_per_second));
	else if (trend.floor == HW_FLOOR_UNSETTLED)
		hw_line(&finding->evidence, "The waste appeared just before the end.");
	else if (trend.falls >= 2)
		hw_line(&finding->evidence,
			"The waste comes and goes, as new blocks fill the gaps and are freed.");
	else
		hw_line(&finding->evidence, "The waste has levelled off. It does not come back "
					    "when the process is idle, or on a purge.");
}
