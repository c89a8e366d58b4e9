/* Which sites a non-heap finding is the doing of. */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/non_heap.h"

/* The last census may be older than the last snapshot, but not by more than this. */
#define MOST_SCALE 2

/* The first of these that accounts for a fair part of the finding is the one used. */
enum measure {
	LASTING_GROWTH, /* so that a site that has levelled off does not hide one that has not */
	GROWTH,
	RESIDENCE
};

static double measure_of(const struct hw_outside_part *part, const struct hw_mapping *mapping,
			 enum measure measure)
{
	const double measures[] = {
		[LASTING_GROWTH] = fmin(mapping->site.growth_bytes, 3 * mapping->late_growth_bytes),
		[GROWTH] = mapping->site.growth_bytes,
		[RESIDENCE] = mapping->site.live_bytes,
	};

	return hw_mapping_term(mapping) == part->term ? fmax(measures[measure], 0) : 0;
}

struct weighing {
	enum measure measure;
	double total_bytes;
	double script_share; /* of what V8 mapped, the part that its JavaScript heaps explain */
};

static bool is_v8s(const struct hw_mapping *mapping)
{
	return mapping->runtime && mapping->runtime->is_v8;
}

static struct weighing weigh(const struct hw_outside_part *part, const struct hw_mapping *mappings,
			     size_t count, enum measure measure)
{
	double total = 0, v8s = 0;

	for (size_t i = 0; i < count; i++) {
		total += measure_of(part, &mappings[i], measure);
		v8s += is_v8s(&mappings[i]) ? measure_of(part, &mappings[i], measure) : 0;
	}

	double script = measure == RESIDENCE ? part->managed_bytes : part->script_growth_bytes;
	script = fmin(fmax(script, 0), v8s);
	return (struct weighing){ measure, total - script, script / fmax(v8s, 1) };
}

static double expected_bytes(const struct hw_inquiry *inquiry, const struct hw_outside_part *part,
			     enum measure measure)
{
	return measure == LASTING_GROWTH
		       ? fmin(part->bytes, part->trend.bytes_per_second * inquiry->seconds)
		       : part->bytes;
}

/* What the term has gained since the census that its buckets are from. */
static double uncounted_bytes(const struct hw_inquiry *inquiry, enum hw_term term)
{
	const struct hw_profile *profile = inquiry->profile;
	double bytes = (double)inquiry->ledger[term];

	for (size_t id = 0; id < profile->recording->bucket_count; id++) {
		const struct hw_mapping mapping = {
			.memory_kind = profile->recording->buckets[id].memory_kind
		};

		if (HW_MAPPED_KINDS >> mapping.memory_kind & 1 && hw_mapping_term(&mapping) == term)
			bytes -= (double)profile->end.counts[id][HW_COUNT_LIVE_BYTES];
	}
	return fmax(bytes, 0);
}

static void rank(const struct hw_attribution *attribution, struct hw_finding *finding,
		 struct hw_site site)
{
	size_t place = 0;

	/* One function may map both files and anonymous memory. */
	while (place < finding->site_count &&
	       attribution->site_of_stack[finding->sites[place].stack] !=
		       attribution->site_of_stack[site.stack])
		place++;
	if (place < finding->site_count) {
		double weight = site.weight;

		site = finding->sites[place];
		site.weight += weight;
	} else if (place < HW_FINDING_SITES) {
		finding->site_count++;
	} else if (finding->sites[--place].weight >= site.weight) {
		return;
	}
	for (; place > 0 && finding->sites[place - 1].weight < site.weight; place--)
		finding->sites[place] = finding->sites[place - 1];
	site.weight_range = hw_interval_of(site.weight, 0);
	finding->sites[place] = site;
}

void hw_non_heap_blame(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       struct hw_outside_part *part, const struct hw_mapping *mappings,
		       size_t count)
{
	const struct hw_attribution *attribution = inquiry->profile->attribution;
	enum measure first = part->trend.floor == HW_FLOOR_RISING ? LASTING_GROWTH
			     : part->bytes < part->now_bytes      ? GROWTH
								  : RESIDENCE;
	struct weighing weighing = weigh(part, mappings, count, first);

	/* The sites that are out of focus may have the rest. */
	while (!attribution->focused && weighing.measure < RESIDENCE &&
	       weighing.total_bytes < expected_bytes(inquiry, part, weighing.measure) / 4)
		weighing = weigh(part, mappings, count, weighing.measure + 1);

	double claimed_bytes =
		fmin(part->bytes, weighing.total_bytes + uncounted_bytes(inquiry, part->term));
	double scale = fmin(claimed_bytes / fmax(weighing.total_bytes, 1), MOST_SCALE);
	for (const struct hw_mapping *mapping = mappings; mapping < mappings + count; mapping++) {
		struct hw_site site = mapping->site;

		site.weight = scale * measure_of(part, mapping, weighing.measure) *
			      (is_v8s(mapping) ? 1 - weighing.script_share : 1);
		/* A site with a hundredth of the finding is a distraction. */
		if (site.weight < fmax(finding->bytes / 100, 1))
			continue;
		rank(attribution, finding, site);
		if (site.weight > part->owner.site.weight) {
			part->owner = *mapping;
			part->owner.site = site;
		}
	}
	part->has_owner = part->owner.site.weight >= part->bytes / 10;
}

/* The loader allocates a table of each new thread's thread-local blocks. */
static bool is_loaders(const struct hw_recording *recording, const struct hw_site *site)
{
	const struct hw_recorded_stack *stack = &recording->stacks[site->stack];
	const char prefix[] = "ld-linux";

	if (stack->depth == 0)
		return false;

	uint32_t module = recording->frames[recording->stack_frames[stack->first]].module;
	return strncmp(hw_module_name(&recording->modules[module]), prefix, sizeof prefix - 1) == 0;
}

void hw_non_heap_absorb_threads_leak(struct hw_inquiry *inquiry, const struct hw_outside_part *part)
{
	struct hw_verdict *verdict = inquiry->verdict;
	struct hw_finding *leak = hw_finding_of(inquiry, HW_LEAK);

	if (!leak || leak->site_count == 0 || leak->bytes > part->bytes / 4)
		return;
	for (size_t i = 0; i < leak->site_count; i++)
		if (!is_loaders(inquiry->profile->recording, &leak->sites[i]))
			return;
	*leak = verdict->findings[--verdict->finding_count];
	memset(&verdict->findings[verdict->finding_count], 0, sizeof *leak);
	for (size_t call_site = 0; call_site < inquiry->profile->attribution->call_site_count;
	     call_site++)
		if (inquiry->claims[call_site].cause == HW_LEAK)
			inquiry->claims[call_site].cause = HW_NON_HEAP;
}
