#include "stats/report/flame.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Half a pixel of a wide graph. */
#define LEAST_SHARE 0.0004

const char *const hw_flame_weight_names[HW_FLAME_WEIGHTS] = { "live_bytes", "growth_bytes",
							      "pinned_bytes", "allocated_bytes" };

/* Goes down one stack, from its outermost call. */
struct walker {
	uint32_t stack, frames_left;
	const struct hw_call *frame_calls,
		*call; /* `call` is NULL before the start and at the end */
	double bytes[HW_FLAME_WEIGHTS];
};

/* The walkers that stand at a node. */
struct branch {
	struct walker *walkers;
	size_t count;
	double share; /* the greatest, of any weight; 0 once it has been split */
};

struct builder {
	struct hw_flame *flame;
	const struct hw_profile *profile;
	struct branch *branches; /* by node */
};

static void weigh_stacks(const struct hw_profile *profile, struct walker *walkers)
{
	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		double *bytes = walkers[profile->recording->buckets[id].stack].bytes;

		bytes[HW_FLAME_LIVE] += bucket->live_bytes;
		bytes[HW_FLAME_GROWTH] += bucket->live_bytes - bucket->warm_bytes;
		bytes[HW_FLAME_PINNED] += bucket->pinned_bytes;
		bytes[HW_FLAME_ALLOCATED] += bucket->allocated_bytes;
	}
}

/* Moves the stacks that weigh anything to the front, and returns how many they are. */
static size_t start_walkers(const struct hw_recording *recording, struct walker *walkers)
{
	size_t count = 0;

	for (uint32_t stack = 0; stack < recording->stack_count; stack++) {
		struct walker walker = { stack, recording->stacks[stack].depth, NULL, NULL, { 0 } };
		double sum = 0;

		for (enum hw_flame_weight weight = 0; weight < HW_FLAME_WEIGHTS; weight++) {
			walker.bytes[weight] = fmax(walkers[stack].bytes[weight], 0);
			sum += walker.bytes[weight];
		}
		if (sum > 0)
			walkers[count++] = walker;
	}
	return count;
}

static void step(const struct builder *builder, struct walker *walker)
{
	const struct hw_recording *recording = builder->profile->recording;
	const struct hw_namer *namer = &builder->profile->attribution->namer;

	if (walker->call != walker->frame_calls) {
		walker->call--;
	} else if (walker->frames_left == 0) {
		walker->call = NULL;
	} else {
		uint32_t frame = recording->stack_frames[recording->stacks[walker->stack].first +
							 --walker->frames_left];
		size_t count = namer->calls_of(namer->context, frame, &walker->frame_calls);

		walker->call = walker->frame_calls + count - 1;
	}
}

static uint32_t function_of(const struct walker *walker)
{
	return walker->call ? walker->call->function_id : HW_NOWHERE;
}

static int compare_walkers(const void *a, const void *b)
{
	return HW_ORDER(function_of(a), function_of(b));
}

static void add_node(const struct builder *builder, uint32_t parent, struct branch branch)
{
	const struct hw_call **site_calls = builder->profile->attribution->call_of_stack;
	struct hw_flame *flame = builder->flame;
	struct hw_flame_node *node = &flame->nodes[flame->count];
	double own_bytes[HW_FLAME_WEIGHTS] = { 0 };

	*node = (struct hw_flame_node){ .call = branch.walkers->call, .parent = parent };
	for (const struct walker *walker = branch.walkers; walker < branch.walkers + branch.count;
	     walker++) {
		bool at_site = walker->call && walker->call == site_calls[walker->stack];

		for (enum hw_flame_weight weight = 0; weight < HW_FLAME_WEIGHTS; weight++) {
			node->bytes[weight] += walker->bytes[weight];
			own_bytes[weight] += at_site ? walker->bytes[weight] : 0;
		}
	}
	for (enum hw_flame_weight weight = 0; weight < HW_FLAME_WEIGHTS; weight++) {
		node->is_site |= own_bytes[weight] > node->bytes[weight] / 10;
		branch.share = fmax(branch.share,
				    node->bytes[weight] / fmax(flame->nodes->bytes[weight], 1));
	}
	if (flame->count == 0 || branch.share >= LEAST_SHARE)
		builder->branches[flame->count++] = branch;
}

static void split(const struct builder *builder, uint32_t node)
{
	struct branch *branch = &builder->branches[node];
	struct walker *first = branch->walkers, *end = first + branch->count;
	bool parted = false;

	branch->share = 0;
	for (struct walker *walker = first; walker < end; walker++) {
		step(builder, walker);
		parted |= function_of(walker) != function_of(first);
	}
	if (parted)
		qsort(first, branch->count, sizeof *first, compare_walkers);
	for (struct walker *past = first;
	     first < end && first->call && builder->flame->count < HW_MOST_FLAME_NODES;
	     first = past) {
		while (past < end && function_of(past) == function_of(first))
			past++;
		add_node(builder, node, (struct branch){ first, (size_t)(past - first), 0 });
	}
}

static uint32_t widest_unsplit(const struct builder *builder)
{
	uint32_t widest = 0;

	for (uint32_t node = 1; node < builder->flame->count; node++)
		if (builder->branches[node].share > builder->branches[widest].share)
			widest = node;
	return builder->branches[widest].share > 0 ? widest : HW_NOWHERE;
}

int hw_flame_build(struct hw_flame *flame, const struct hw_profile *profile)
{
	struct walker *walkers = calloc(profile->recording->stack_count + 1, sizeof *walkers);
	struct builder builder = { flame, profile,
				   calloc(HW_MOST_FLAME_NODES, sizeof *builder.branches) };
	int error = walkers && builder.branches ? 0 : -ENOMEM;

	flame->count = 0;
	if (!error) {
		weigh_stacks(profile, walkers);
		add_node(&builder, 0,
			 (struct branch){ walkers, start_walkers(profile->recording, walkers), 0 });
		for (uint32_t node = 0; node != HW_NOWHERE && flame->count < HW_MOST_FLAME_NODES;
		     node = widest_unsplit(&builder))
			split(&builder, node);
	}
	free(walkers);
	free(builder.branches);
	return error;
}
