#include "stats/sites.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

const char *const hw_site_order_names[HW_SITE_ORDERS] = { "live", "growth", "pinned", "allocations",
							  "peak" };

static void add_source(struct hw_site *site, const struct hw_source_profile *source)
{
	site->live_bytes += source->live_bytes;
	site->live_blocks += source->live_blocks;
	site->growth_bytes += source->live_bytes - source->warm_bytes;
	site->pinned_bytes += source->pinned_bytes;
	site->untouched_bytes += source->untouched_bytes;
	site->allocations += source->allocations;
	site->allocated_bytes += source->allocated_bytes;
	site->frees += source->frees;
	site->oldest_age_seconds = MAX(site->oldest_age_seconds, source->oldest_age_seconds);
}

static void sum_sources(const struct hw_profile *profile, const struct hw_ranking *ranking,
			bool every_source, const uint32_t *sources, size_t count,
			struct hw_site *site)
{
	uint32_t id = hw_profile_site_of(profile, *sources);
	double heaviest = -INFINITY, variance = 0, class_variance = 0, pinned_variance = 0,
	       aged_bytes = 0;
	unsigned size_class = 0;

	*site = (struct hw_site){ 0 };
	for (size_t i = 0; i < count; i++) {
		uint32_t index = sources[i];
		const struct hw_source_profile *source = &profile->sources[index];
		const struct hw_recorded_source *recorded = &profile->recording->sources[index];
		double weight = ranking->weigh(profile, index, ranking->context);

		if (weight == 0 && !every_source)
			continue;
		site->weight += weight;
		add_source(site, source);
		/* Among equals, the stack that allocated most. */
		if (weight + 1e-9 * source->allocated_bytes > heaviest) {
			heaviest = weight + 1e-9 * source->allocated_bytes;
			site->stack = recorded->stack;
		}
		if (recorded->size_class != size_class) {
			variance += hw_calibrated_variance(&profile->calibration, size_class,
							   class_variance);
			size_class = recorded->size_class;
			class_variance = 0;
		}
		class_variance += source->variance;
		pinned_variance += source->pinned_variance;
		if (source->oldest_age_seconds > 0) {
			aged_bytes += source->live_bytes;
			site->mean_age_seconds += source->mean_age_seconds * source->live_bytes;
		}
	}
	variance += hw_calibrated_variance(&profile->calibration, size_class, class_variance);
	site->call = profile->attribution->call_of_stack[site->stack];
	site->mean_age_seconds /= fmax(aged_bytes, 1);
	site->peak_bytes =
		fmax(site->frees > 0 ? profile->site_peak_bytes[id] : 0, site->live_bytes);
	site->live_range = hw_interval_of(site->live_bytes, variance);
	site->weight_range = hw_interval_of(
		site->weight,
		ranking->weighs_pinning
			? pinned_variance
			: variance * fmin(site->weight / fmax(site->live_bytes, 1), 1));
}

void hw_site_of_sources(const struct hw_profile *profile, const struct hw_ranking *ranking,
			const uint32_t *sources, size_t count, struct hw_site *site)
{
	sum_sources(profile, ranking, true, sources, count, site);
}

/* Sums the site whose sources begin at `first`, and returns where the next site's begin. */
static size_t sum_site(const struct hw_profile *profile, const struct hw_ranking *ranking,
		       bool every_source, size_t first, struct hw_site *site)
{
	const uint32_t *order = profile->sources_in_order;
	size_t past = first + 1;

	while (past < profile->source_count && hw_profile_site_of(profile, order[past]) ==
						       hw_profile_site_of(profile, order[first]))
		past++;
	sum_sources(profile, ranking, every_source, order + first, past - first, site);
	return past;
}

size_t hw_sites_top(const struct hw_profile *profile, const struct hw_ranking *ranking,
		    struct hw_site *sites, size_t most)
{
	size_t count = 0;

	for (size_t next = 0; next < profile->source_count;) {
		struct hw_site site;
		size_t place = count;

		next = sum_site(profile, ranking, false, next, &site);
		while (place > 0 && sites[place - 1].weight < site.weight)
			place--;
		if (!(site.weight >= 1) || place == most)
			continue;
		count += count < most;
		memmove(&sites[place + 1], &sites[place], (count - place - 1) * sizeof *sites);
		sites[place] = site;
	}
	return count;
}

static double weigh_by_order(const struct hw_profile *profile, size_t id, const void *order)
{
	const struct hw_source_profile *source = &profile->sources[id];
	const double weights[HW_SITE_ORDERS] = {
		[HW_BY_LIVE] = source->live_bytes,
		[HW_BY_GROWTH] = source->live_bytes - source->warm_bytes,
		[HW_BY_PINNED] = source->pinned_bytes,
		[HW_BY_ALLOCATIONS] = source->allocations,
		[HW_BY_PEAK] = source->peak_bytes,
	};

	return weights[*(const enum hw_site_order *)order];
}

static int compare_sites(const void *a, const void *b)
{
	const struct hw_site *one = a, *other = b;

	if (one->weight != other->weight)
		return one->weight < other->weight ? 1 : -1;
	return (one->allocated_bytes < other->allocated_bytes) -
	       (one->allocated_bytes > other->allocated_bytes);
}

size_t hw_sites_all(const struct hw_profile *profile, enum hw_site_order order,
		    struct hw_site *sites)
{
	const struct hw_ranking ranking = { weigh_by_order, &order, order == HW_BY_PINNED };
	size_t count = 0;

	for (size_t next = 0; next < profile->source_count;) {
		struct hw_site *site = &sites[count];

		next = sum_site(profile, &ranking, true, next, site);
		if (order == HW_BY_PEAK)
			site->weight = site->peak_bytes;
		count += site->allocations > 0 || site->peak_bytes > 0;
	}
	qsort(sites, count, sizeof *sites, compare_sites);
	return count;
}

struct hw_name hw_call_name(const struct hw_recording *recording, const struct hw_call *call)
{
	struct hw_name name = { "code with no stack" };

	if (call && call->function) {
		if (snprintf(name.text, 121, "%s", call->function) > 120)
			memcpy(name.text + 117, "...", 4);
	} else if (call) {
		const struct hw_recorded_frame *frame = &recording->frames[call->frame];
		const struct hw_module_identity *module = &recording->modules[frame->module];

		if (module->named)
			snprintf(name.text, sizeof name.text, "%s", module->path);
		else
			snprintf(name.text, sizeof name.text, "%.120s+0x%" PRIx64,
				 hw_module_name(module), frame->address - module->bias);
	}
	return name;
}
