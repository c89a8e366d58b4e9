#include "stats/scan/retainers.h"

#include <stdlib.h>

#include "stats/runtimes.h"

/* Twice what the library writes. The search for a chain may take its square. */
#define MOST_LINKS 2048
#define ROOT_ITSELF (HW_NOWHERE - 1)

/* From site to site. */
struct link {
	uint64_t root_key; /* the same for every part of one variable */
	enum hw_root root;
	const struct hw_call *name, *call;
	enum hw_runtime runtime;
	uint32_t from, to;
	struct hw_amount amount;
	bool tried, visited;
};

struct hw_links {
	const struct hw_profile *profile;
	size_t count;
	struct link all[MOST_LINKS]; /* by root, then `to`, then `from` */
};

struct span {
	struct link *first, *past;
};

struct targets {
	const struct hw_attribution *attribution;
	const struct hw_site *sites;
	size_t count;
};

static enum hw_runtime runtime_of(const struct hw_recording *recording, size_t bucket,
				  const struct hw_call *mapper)
{
	if (!mapper || recording->buckets[bucket].memory_kind != HW_MEMORY_ANONYMOUS)
		return HW_NO_RUNTIME;

	const struct hw_module_identity *module = hw_frame_module(recording, mapper->frame);
	return module->named ? HW_NO_RUNTIME
			     : hw_runtime_of(hw_module_name(module), mapper->function, 0);
}

static void take_link(void *context, const uint64_t *row)
{
	struct hw_links *links = context;
	const struct hw_profile *profile = links->profile;
	const struct hw_attribution *attribution = profile->attribution;
	uint32_t to = hw_profile_site_of(profile, row[HW_LINK_TO]);
	struct link link = {
		.root_key = row[HW_LINK_ROOT] << 40,
		.root = (enum hw_root)row[HW_LINK_ROOT],
		.call = to == HW_NOWHERE
				? NULL
				: attribution->call_of_stack
					  [profile->recording->buckets[row[HW_LINK_TO]].stack],
		.from = row[HW_LINK_FROM] ? hw_profile_site_of(profile, row[HW_LINK_FROM] - 1)
					  : ROOT_ITSELF,
		.to = to,
		.amount = { (double)row[HW_LINK_BYTES], (double)row[HW_LINK_BLOCKS] },
	};

	if (links->count == MOST_LINKS)
		return;
	if (row[HW_LINK_VARIABLE] && link.root <= HW_ROOT_THREAD_LOCAL) {
		uint32_t frame = (uint32_t)row[HW_LINK_VARIABLE] - 1;

		attribution->namer.calls_of(attribution->namer.context, frame, &link.name);
		/* Without symbols, a module's variables cannot be told apart. */
		link.root_key |=
			link.name->function
				? UINT64_C(1) << 32 | link.name->function_id
				: UINT64_C(2) << 32 | profile->recording->frames[frame].module;
	}
	if (row[HW_LINK_MAPPER] && link.root == HW_ROOT_MAPPING) {
		link.name = attribution->call_of_stack
				    [profile->recording->buckets[row[HW_LINK_MAPPER] - 1].stack];
		link.root_key |= link.name ? UINT64_C(1) << 32 | link.name->function_id : 0;
		link.runtime = runtime_of(profile->recording, row[HW_LINK_MAPPER] - 1, link.name);
	}
	links->all[links->count++] = link;
}

static int compare_places(const struct link *one, const struct link *other)
{
	if (one->root_key != other->root_key)
		return HW_ORDER(one->root_key, other->root_key);
	return HW_ORDER(one->to, other->to) ?: HW_ORDER(one->from, other->from);
}

static int compare_links(const void *a, const void *b)
{
	const struct link *one = a, *other = b;

	return compare_places(one, other) ?: HW_ORDER(other->amount.bytes, one->amount.bytes);
}

static void add(struct hw_amount *sum, struct hw_amount part)
{
	sum->bytes += part.bytes;
	sum->blocks += part.blocks;
}

struct hw_links *hw_links_read(const struct hw_profile *profile, const struct hw_scan *scan)
{
	struct hw_links *links = calloc(1, sizeof *links);
	size_t merged = 0;

	if (!links)
		return NULL;
	links->profile = profile;
	hw_scan_visit(profile->recording, scan, HW_SCAN_LINKS, take_link, links);
	qsort(links->all, links->count, sizeof *links->all, compare_links);
	for (size_t i = 0; i < links->count; i++) {
		if (merged > 0 && compare_places(&links->all[merged - 1], &links->all[i]) == 0)
			add(&links->all[merged - 1].amount, links->all[i].amount);
		else
			links->all[merged++] = links->all[i];
	}
	links->count = merged;
	return links;
}

static struct hw_step step_of(struct span root, uint32_t site)
{
	struct hw_step step = { .direct = true };
	double most_bytes = -1;

	for (const struct link *link = root.first; link < root.past; link++) {
		if (link->to != site)
			continue;
		add(&step.amount, link->amount);
		if (link->amount.bytes > most_bytes) {
			most_bytes = link->amount.bytes;
			step.call = link->call;
		}
	}
	return step;
}

/* Marks the site as visited, and takes its heaviest way in that is untried. NULL if none is left.
 */
static struct link *next_way_in(struct span root, uint32_t site)
{
	struct link *best = NULL;

	for (struct link *link = root.first; link < root.past; link++) {
		link->visited |= link->from == site;
		if (link->to == site && !link->tried && !link->visited &&
		    (!best || link->amount.bytes > best->amount.bytes))
			best = link;
	}
	if (best)
		best->tried = true;
	return best;
}

/* Back from the site to its root, by the ways that most bytes take. Returns the path's length. */
static size_t trace_back(struct span root, uint32_t site, const struct link **path)
{
	size_t length = 0;

	for (struct link *link = root.first; link < root.past; link++)
		link->tried = link->visited = false;
	for (;;) {
		const struct link *way = next_way_in(root, length ? path[length - 1]->from : site);

		if (!way && length-- == 0)
			return 0;
		if (way)
			path[length++] = way;
		if (way && way->from == ROOT_ITSELF)
			return length;
	}
}

static void find_chain(struct hw_retainer *retainer, struct span root, uint32_t site)
{
	const struct link *path[MOST_LINKS];
	size_t length = trace_back(root, site, path);

	if (length == 0) {
		retainer->steps[retainer->step_count] = step_of(root, site);
		retainer->steps[retainer->step_count++].direct = false;
		return;
	}
	retainer->name = path[length - 1]->name;
	/* A long one keeps its two ends. */
	for (size_t depth = 0; depth < length; depth++) {
		bool skips = retainer->step_count == HW_CHAIN_STEPS / 2 && length > HW_CHAIN_STEPS;

		depth = skips ? length - HW_CHAIN_STEPS / 2 : depth;
		retainer->steps[retainer->step_count] = step_of(root, path[length - 1 - depth]->to);
		retainer->steps[retainer->step_count++].direct = !skips;
	}
}

static bool is_target(const struct targets *targets, uint32_t site)
{
	for (size_t i = 0; i < targets->count; i++)
		if (targets->attribution->site_of_stack[targets->sites[i].stack] == site)
			return true;
	return !targets->sites && site != HW_NOWHERE;
}

/* Returns the target of which the root holds most. */
static uint32_t sum_root(struct hw_retainer *retainer, struct span root,
			 const struct targets *targets)
{
	double site_bytes = 0, most_bytes = -1;
	uint32_t heaviest = HW_NOWHERE;

	*retainer = (struct hw_retainer){ .root = root.first->root,
					  .name = root.first->name,
					  .runtime = root.first->runtime };
	for (const struct link *link = root.first; link < root.past; link++) {
		retainer->retained_bytes += link->amount.bytes;
		if (!is_target(targets, link->to))
			continue;
		add(&retainer->held, link->amount);
		site_bytes = (link > root.first && link[-1].to == link->to ? site_bytes : 0) +
			     link->amount.bytes;
		if (site_bytes > most_bytes) {
			most_bytes = site_bytes;
			heaviest = link->to;
		}
	}
	return heaviest;
}

/* Makes room for it in its rank. NULL if it does not rank. */
static struct hw_retainer *rank(struct hw_retainers *retainers, double held_bytes)
{
	size_t place = retainers->count;

	while (place > 0 && retainers->all[place - 1].held.bytes < held_bytes)
		place--;
	if (place == HW_RETAINERS)
		return NULL;
	retainers->count += retainers->count < HW_RETAINERS;
	memmove(&retainers->all[place + 1], &retainers->all[place],
		(retainers->count - place - 1) * sizeof *retainers->all);
	return &retainers->all[place];
}

void hw_retainers_find(struct hw_retainers *retainers, struct hw_links *links,
		       const struct hw_site *sites, size_t site_count)
{
	const struct targets targets = { links->profile->attribution, sites, site_count };
	struct link *past = links->all + links->count;

	memset(retainers, 0, sizeof *retainers);
	for (struct span root = { links->all, links->all }; root.first < past;
	     root.first = root.past) {
		struct hw_retainer retainer;

		while (root.past < past && root.past->root_key == root.first->root_key)
			root.past++;
		uint32_t site = sum_root(&retainer, root, &targets);
		struct hw_retainer *place = site == HW_NOWHERE ? NULL
					    : retainer.root == HW_ROOT_NONE
						    ? &retainers->lost
						    : rank(retainers, retainer.held.bytes);
		if (!place)
			continue;
		find_chain(&retainer, root, site);
		*place = retainer;
	}
	/* One with a hundredth of the first one's part is a distraction. */
	while (retainers->count > 1 &&
	       retainers->all[retainers->count - 1].held.bytes < retainers->all->held.bytes / 100)
		retainers->count--;
}
