/* The buckets outside the heap, as a list of mappings. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/format/mapping_names.h"
#include "stats/runtimes.h"
#include "stats/verdict/inquiry.h"

struct grouping {
	const struct hw_attribution *attribution;
	bool by_name;
};

const char *hw_mapping_kind(const struct hw_mapping *mapping)
{
	static const char *const kinds[HW_MEMORY_KINDS] = { [HW_MEMORY_ANONYMOUS] = "anonymous",
							    [HW_MEMORY_STACK] = "stack",
							    [HW_MEMORY_FILE] = "file",
							    [HW_MEMORY_SHARED] = "shared" };

	return kinds[mapping->memory_kind];
}

enum hw_term hw_mapping_term(const struct hw_mapping *mapping)
{
	return mapping->memory_kind == HW_MEMORY_ANONYMOUS ? HW_OTHER_ANONYMOUS
	       : mapping->memory_kind == HW_MEMORY_STACK   ? HW_STACKS
							   : HW_FILES;
}

static bool is_listed(const struct hw_profile *profile, size_t bucket)
{
	const struct hw_recorded_bucket *recorded = &profile->recording->buckets[bucket];

	return HW_MAPPED_KINDS >> recorded->memory_kind & 1 &&
	       profile->attribution->site_of_stack[recorded->stack] != HW_NOWHERE;
}

/* NULL past the stack's end. */
static const struct hw_module_identity *module_at(const struct hw_recording *recording,
						  uint32_t index, size_t depth)
{
	const struct hw_recorded_stack *stack = &recording->stacks[index];

	return depth < stack->depth
		       ? &recording->modules
				  [recording->frames[recording->stack_frames[stack->first + depth]]
					   .module]
		       : NULL;
}

static void identify(const struct hw_profile *profile, struct hw_mapping *mapping)
{
	const struct hw_recording *recording = profile->recording;
	const struct hw_module_identity *module = module_at(recording, mapping->site.stack, 0);
	const size_t prefix_length = sizeof HW_MAPPING_ADDRESS_PREFIX - 1;

	if (module && module->named) {
		mapping->name = module->path;
		mapping->path = *module->path == '/' ? module->path : NULL;
		mapping->ended = strcmp(module->path, HW_MAPPING_ENDED) == 0;
		if (strncmp(module->path, HW_MAPPING_ADDRESS_PREFIX, prefix_length) == 0)
			mapping->address = strtoull(module->path + prefix_length, NULL, 16);
		module = module_at(recording, mapping->site.stack, 1);
	}
	mapping->owned = module != NULL;
	mapping->module = module ? hw_module_name(module) : NULL;
	if (mapping->memory_kind == HW_MEMORY_ANONYMOUS && !mapping->path)
		mapping->runtime =
			hw_runtime_of(mapping->module, module ? mapping->site.call->function : NULL,
				      mapping->address)
				?: module ? HW_NO_RUNTIME
					  : hw_unread_runtime_of(recording);
	mapping->has_pools = mapping->runtime &&
			     mapping->runtime == recording->facts[HW_FACT_RUNTIME] &&
			     profile->end.gauges[HW_GAUGE_POOL_RESIDENT];
}

/* A mapping's figures are 0 until a census has listed them. */
static size_t counted_snapshot(const struct hw_profile *profile, size_t point)
{
	point = MIN(point, profile->point_count - 1);
	while (point + 1 < profile->point_count && !profile->points[point]->has_mappings)
		point++;
	return profile->points[point]->number;
}

/* The first census past half way to the last; or, if that is the last, the moment before it. */
static size_t middle_snapshot(const struct hw_profile *profile)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile);

	while (last > first && last[-1].census == last->census)
		last--;

	const struct hw_snapshot *middle = first;
	while (middle + 1 < last && (middle->seconds < (first->seconds + last->seconds) / 2 ||
				     (middle > first && middle[-1].census == middle->census)))
		middle++;
	return middle->number;
}

/* The half of the window that late growth stands for, over the time that its censuses are apart. */
static double late_scale(const struct hw_profile *profile, size_t middle)
{
	const struct hw_snapshot *first = profile->snapshots, *last = hw_profile_last(profile),
				 *early = last;

	while (early > first && early->number > middle)
		early--;

	double seconds = hw_census_of(first, last)->seconds - hw_census_of(first, early)->seconds;
	return seconds > 0 ? fmax(hw_profile_seconds(profile) / 2 / seconds, 1) : 1;
}

/* One for each listed bucket, with what it held earlier taken off its growth. */
static int take_earlier(const struct hw_profile *profile, struct hw_mapping *mappings)
{
	size_t warm = counted_snapshot(profile, profile->warm_point);
	size_t middle = MAX(middle_snapshot(profile), warm);
	struct hw_replay replay;
	int error = hw_replay_begin(&replay, profile->recording);

	for (size_t number = 0; number <= middle && !error; number++) {
		hw_replay_next(&replay);
		if (number != warm && number != middle)
			continue;
		for (size_t id = 0, i = 0; id < profile->recording->bucket_count; id++) {
			double bytes = (double)replay.counts[id][HW_COUNT_LIVE_BYTES];
			double blocks = (double)replay.counts[id][HW_COUNT_LIVE_BLOCKS];

			if (!is_listed(profile, id))
				continue;
			mappings[i].site.growth_bytes -= number == warm ? bytes : 0;
			mappings[i].late_growth_bytes -= number == middle ? bytes : 0;
			mappings[i++].late_growth_count -= number == middle ? blocks : 0;
		}
	}
	hw_replay_free(&replay);

	double scale = late_scale(profile, middle);
	for (size_t id = 0, i = 0; id < profile->recording->bucket_count; id++)
		if (is_listed(profile, id))
			mappings[i++].late_growth_bytes *= scale;
	return error;
}

static struct hw_mapping mapping_of(const struct hw_profile *profile, size_t id)
{
	const struct hw_recorded_bucket *recorded = &profile->recording->buckets[id];
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	double bytes = (double)profile->end.counts[id][HW_COUNT_LIVE_BYTES];
	struct hw_mapping mapping = {
		.memory_kind = recorded->memory_kind,
		.site = { .call = profile->attribution->call_of_stack[recorded->stack],
			  .stack = recorded->stack,
			  .live_bytes = bytes,
			  .live_blocks = (double)profile->end.counts[id][HW_COUNT_LIVE_BLOCKS],
			  .growth_bytes = bytes,
			  .peak_bytes = profile->timeline->histories[id].peak_bytes,
			  .allocations = bucket->allocations,
			  .allocated_bytes = bucket->allocated_bytes,
			  .frees = bucket->frees },
		.late_growth_bytes = bytes,
	};

	mapping.late_growth_count = mapping.site.live_blocks;
	identify(profile, &mapping);
	return mapping;
}

bool hw_mapping_most_fallen(const struct hw_profile *profile, enum hw_term term,
			    struct hw_mapping *fallen)
{
	double most_bytes = 0;

	for (size_t id = 0; id < profile->recording->bucket_count; id++) {
		if (!is_listed(profile, id))
			continue;

		struct hw_mapping mapping = mapping_of(profile, id);
		double bytes = mapping.site.peak_bytes - mapping.site.live_bytes;
		if (hw_mapping_term(&mapping) == term && bytes > most_bytes) {
			most_bytes = bytes;
			*fallen = mapping;
		}
	}
	return most_bytes > 0;
}

static int compare_groups(const struct hw_mapping *one, const struct hw_mapping *other,
			  const struct grouping *grouping)
{
	const uint32_t *sites = grouping->attribution->site_of_stack;
	int64_t order = (int64_t)sites[one->site.stack] - sites[other->site.stack];

	order = order ?: (int64_t)hw_mapping_term(one) - hw_mapping_term(other);
	if (order == 0 && grouping->by_name)
		order = (int64_t)one->memory_kind - other->memory_kind
				?: strcmp(one->name ?: "", other->name ?: "");
	return (order > 0) - (order < 0);
}

static int compare_sizes(const void *a, const void *b)
{
	const struct hw_mapping *one = a, *other = b;

	return (one->site.live_bytes < other->site.live_bytes) -
	       (one->site.live_bytes > other->site.live_bytes);
}

static int compare_groups_then_sizes(const void *a, const void *b, void *grouping)
{
	return compare_groups(a, b, grouping) ?: compare_sizes(a, b);
}

static void merge(struct hw_mapping *sum, const struct hw_mapping *part)
{
	sum->site.live_bytes += part->site.live_bytes;
	sum->site.live_blocks += part->site.live_blocks;
	sum->site.growth_bytes += part->site.growth_bytes;
	sum->site.peak_bytes = fmax(sum->site.peak_bytes, part->site.peak_bytes);
	sum->site.allocations += part->site.allocations;
	sum->site.allocated_bytes += part->site.allocated_bytes;
	sum->site.frees += part->site.frees;
	sum->late_growth_bytes += part->late_growth_bytes;
	sum->late_growth_count += part->late_growth_count;
}

static size_t group(struct hw_mapping *mappings, size_t count, struct grouping *grouping)
{
	size_t groups = 0;

	qsort_r(mappings, count, sizeof *mappings, compare_groups_then_sizes, grouping);
	for (size_t i = 0; i < count; i++)
		if (groups > 0 &&
		    compare_groups(&mappings[groups - 1], &mappings[i], grouping) == 0)
			merge(&mappings[groups - 1], &mappings[i]);
		else
			mappings[groups++] = mappings[i];
	qsort(mappings, groups, sizeof *mappings, compare_sizes);
	for (size_t i = 0; i < groups; i++) {
		struct hw_site *site = &mappings[i].site;

		site->weight = site->live_bytes;
		site->peak_bytes = fmax(site->peak_bytes, site->live_bytes);
		site->weight_range = site->live_range = hw_interval_of(site->live_bytes, 0);
	}
	return groups;
}

struct hw_mapping *hw_mappings_ever(const struct hw_profile *profile, bool by_name, size_t *count)
{
	size_t buckets = 0;

	*count = 0;
	for (size_t id = 0; id < profile->recording->bucket_count; id++)
		buckets += is_listed(profile, id);

	struct hw_mapping *mappings = calloc(buckets + 1, sizeof *mappings);
	if (!mappings || buckets == 0)
		return mappings;
	for (size_t id = 0, i = 0; id < profile->recording->bucket_count; id++)
		if (is_listed(profile, id))
			mappings[i++] = mapping_of(profile, id);
	if (take_earlier(profile, mappings) != 0) {
		free(mappings);
		return NULL;
	}
	*count = group(mappings, buckets, &(struct grouping){ profile->attribution, by_name });
	return mappings;
}

struct hw_mapping *hw_mappings_list(const struct hw_profile *profile, bool by_name, size_t *count)
{
	struct hw_mapping *mappings = hw_mappings_ever(profile, by_name, count);

	while (*count > 0 && mappings[*count - 1].site.live_bytes == 0)
		--*count;
	return mappings;
}

const struct hw_mapping *hw_mapping_with(const struct hw_profile *profile, size_t bucket,
					 const struct hw_mapping *mappings, size_t count)
{
	if (!is_listed(profile, bucket))
		return NULL;

	struct hw_mapping own = mapping_of(profile, bucket);
	for (const struct hw_mapping *mapping = mappings; mapping < mappings + count; mapping++)
		if (compare_groups(&own, mapping,
				   &(struct grouping){ profile->attribution, true }) == 0)
			return mapping;
	return NULL;
}

void hw_measure_outside(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_outside *outside = &inquiry->verdict->outside;
	size_t count;
	struct hw_mapping *mappings = hw_mappings_list(profile, true, &count);

	outside->mapping_count = 0;
	for (size_t i = 0; i < count && outside->mapping_count < HW_OUTSIDE_MAPPINGS; i++)
		if (!mappings[i].has_pools)
			outside->mappings[outside->mapping_count++] = mappings[i];
	free(mappings);
	hw_copying_of(profile->snapshots, profile->snapshot_count, &outside->copying);
	outside->family = inquiry->setting->relatives.workers;
	if (!profile->recording->facts[HW_FACT_FORKED])
		hw_workers_add(&outside->family, &outside->copying, false);
}
