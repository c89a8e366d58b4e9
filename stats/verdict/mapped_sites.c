/* Which sites a non-heap finding is the doing of. */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/inquiry.h"

/* The last census may be older than the last snapshot, but not by more than this. */
#define MOST_SCALE 2

/* The first of these that accounts for a fair part of the finding is the one used. */
enum measure {
	LASTING_GROWTH, /* so that a site that has levelled off does not hide one that has not */
	GROWTH,
	RESIDENCE
};

struct part {
	const struct hw_finding *finding;
	enum hw_term term;
	enum hw_runtime collector; /* whose heaps have findings of their own */
};

static double measure_of(const struct part *part, const struct hw_mapping *mapping,
			 enum measure measure)
{
	const double measures[] = {
		[LASTING_GROWTH] = fmin(mapping->site.growth_bytes, 3 * mapping->late_growth_bytes),
		[GROWTH] = mapping->site.growth_bytes,
		[RESIDENCE] = mapping->site.live_bytes,
	};

	return hw_mapping_term(mapping) == part->term && !mapping->has_pools
		       ? fmax(measures[measure], 0)
		       : 0;
}

struct weighing {
	enum measure measure;
	double total_bytes;
	double managed_share; /* of what that runtime mapped, the part that its heaps explain */
};

static struct weighing weigh(const struct part *part, const struct hw_mapping *mappings,
			     size_t count, enum measure measure)
{
	double total = 0, collectors = 0;

	for (size_t i = 0; i < count; i++) {
		total += measure_of(part, &mappings[i], measure);
		collectors += mappings[i].runtime == part->collector
				      ? measure_of(part, &mappings[i], measure)
				      : 0;
	}

	double managed = measure == RESIDENCE ? part->finding->mapped.managed_bytes
					      : part->finding->mapped.managed_growth_bytes;
	managed = fmin(fmax(managed, 0), collectors);
	return (struct weighing){ measure, total - managed, managed / fmax(collectors, 1) };
}

static double expected_bytes(const struct hw_inquiry *inquiry, const struct part *part,
			     enum measure measure)
{
	return measure == LASTING_GROWTH
		       ? fmin(part->finding->bytes,
			      part->finding->trend.bytes_per_second * inquiry->seconds)
		       : part->finding->bytes;
}

/* What the term has gained since the census that its buckets are from. */
static double uncounted_bytes(const struct hw_inquiry *inquiry, enum hw_term term)
{
	unsigned kinds = term == HW_OTHER_ANONYMOUS ? 1u << HW_MEMORY_ANONYMOUS
			 : term == HW_STACKS        ? 1u << HW_MEMORY_STACK
						    : 1u << HW_MEMORY_FILE | 1u << HW_MEMORY_SHARED;

	return fmax((double)inquiry->ledger[term] - hw_profile_bytes_of(inquiry->profile, kinds),
		    0);
}

static void rank(struct hw_finding *finding, struct hw_site site)
{
	size_t place = finding->site_count;

	if (place < HW_FINDING_SITES)
		finding->site_count++;
	else if (finding->sites[--place].weight >= site.weight)
		return;
	for (; place > 0 && finding->sites[place - 1].weight < site.weight; place--)
		finding->sites[place] = finding->sites[place - 1];
	site.weight_range = hw_interval_of(site.weight, 0);
	finding->sites[place] = site;
}

/* In a run that was seen from its start, only the loader maps a file unseen. */
static double count_new_libraries(const struct part *part, const struct hw_mapping *mappings,
				  size_t count)
{
	double libraries = 0, bytes = 0;

	for (const struct hw_mapping *at = mappings; at < mappings + count; at++) {
		if (at->owned || !at->path ||
		    measure_of(part, at, GROWTH) <= at->site.live_bytes / 2)
			continue;
		libraries++;
		bytes += at->site.growth_bytes;
	}
	return bytes > part->finding->bytes / 2 ? libraries : 0;
}

void hw_blame_mappings(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		       enum hw_term term, const struct hw_mapping *mappings, size_t count)
{
	const struct part *part =
		&(struct part){ finding, term, inquiry->verdict->managed.runtime };
	const struct hw_attribution *attribution = inquiry->profile->attribution;
	enum measure first = finding->trend.floor == HW_FLOOR_RISING      ? LASTING_GROWTH
			     : finding->bytes < finding->mapped.now_bytes ? GROWTH
									  : RESIDENCE;
	struct weighing weighing = weigh(part, mappings, count, first);

	/* Where censuses saw the whole rise, a mapping that they saw no growth in had no part. */
	bool was_counted = first == LASTING_GROWTH &&
			   inquiry->profile->points[inquiry->profile->warm_point]->has_mappings &&
			   uncounted_bytes(inquiry, term) < finding->bytes / 2;
	/* The sites that are out of focus may have the rest. */
	while (!attribution->focused && weighing.measure < (was_counted ? GROWTH : RESIDENCE) &&
	       weighing.total_bytes < expected_bytes(inquiry, part, weighing.measure) / 4)
		weighing = weigh(part, mappings, count, weighing.measure + 1);

	double claimed_bytes =
		fmin(finding->bytes, weighing.total_bytes + uncounted_bytes(inquiry, part->term));
	double scale = fmin(claimed_bytes / fmax(weighing.total_bytes, 1), MOST_SCALE);
	for (const struct hw_mapping *mapping = mappings; mapping < mappings + count; mapping++) {
		struct hw_site site = mapping->site;

		site.weight =
			scale * measure_of(part, mapping, weighing.measure) *
			(mapping->runtime == part->collector ? 1 - weighing.managed_share : 1);
		site.weight = fmin(site.weight, site.live_bytes);
		/* A site with a hundredth of the finding is a distraction. */
		if (site.weight < fmax(finding->bytes / 100, 1))
			continue;
		rank(finding, site);
		if (site.weight > finding->mapped.owner.site.weight) {
			finding->mapped.owner = *mapping;
			finding->mapped.owner.site = site;
		}
	}
	finding->mapped.has_owner = finding->mapped.owner.site.weight >= finding->bytes / 10;
	if (finding->growing && !finding->mapped.has_owner &&
	    !hw_recording_arrival(attribution->recording))
		finding->mapped.libraries = count_new_libraries(part, mappings, count);
}
