#include "alloc/scan/summary.h"

#include <errno.h>
#include <sys/param.h>

#include "alloc/mappings/owners.h"
#include "alloc/sampling/buckets.h"
#include "alloc/scan/doubt.h"

#define MOST_LINKS (UINT32_C(1) << 19)
/* So many root words that point to one bucket's blocks are told apart, whatever they retain. */
#define SINGLE_SEEDS 16
/* Later ones are grouped, up to this fraction of what the earlier ones retain. */
#define GROUP_DIVISOR 8
#define PREFETCHED_BLOCKS 16

struct summer {
	struct hw_summary *summary;
	uint32_t *slots, slot_mask; /* a hash table of links */
	uint32_t most_links;
	struct hw_owners_reader owners;
};

static void add(struct hw_block_tally *tally, const struct hw_block *block)
{
	tally->bytes += block->size;
	tally->blocks++;
}

static bool has_holder(const struct hw_block *block)
{
	return block->holder < HW_HOLDER_SEED;
}

/* Leaves in each reachable block the bytes of all whose path goes through it. */
static void weigh(const struct hw_blocks *blocks, const struct hw_marks *marks)
{
	for (struct hw_block *block = blocks->all; block < blocks->all + blocks->count; block++)
		block->scratch = block->size;
	for (uint32_t place = marks->reachable_count; place-- > 0;) {
		const struct hw_block *block = &blocks->all[marks->order[place]];

		if (place >= PREFETCHED_BLOCKS)
			__builtin_prefetch(&blocks->all[marks->order[place - PREFETCHED_BLOCKS]]);
		if (has_holder(block))
			blocks->all[block->holder - 1].scratch += block->scratch;
	}
}

/* Seeds in mappings come in order of address. */
static uint32_t mapper_of(struct summer *summer, struct hw_seed seed)
{
	const struct hw_owned *owned =
		seed.root == HW_ROOT_MAPPING ? hw_owners_above(&summer->owners, seed.place) : NULL;

	return owned && owned->start <= seed.place ? owned->bucket : 0;
}

/*
 * Where one variable ends and the next begins is not known here. A word that retains much stands
 * alone, and a group that straddles two variables can misplace only a small share.
 */
static uint32_t group_of(struct summer *summer, const struct hw_block *block, struct hw_seed seed)
{
	struct hw_summary *summary = summer->summary;
	struct hw_bucket_fates *bucket = &summary->buckets[block->bucket];
	const struct hw_root_group *last = &summary->groups[bucket->group];
	uint32_t mapper = mapper_of(summer, seed);
	bool has_names = seed.root == HW_ROOT_GLOBAL || seed.root == HW_ROOT_THREAD_LOCAL;
	bool is_slight =
		bucket->seed_count++ >= SINGLE_SEEDS &&
		last->retained_bytes + block->scratch <= bucket->seeded_bytes / GROUP_DIVISOR;

	if (last->seed.root != seed.root || last->mapper != mapper ||
	    (has_names && last->seed.place != seed.place && !is_slight)) {
		if (summary->group_count == summer->most_links)
			return 0;
		bucket->group = summary->group_count++;
		summary->groups[bucket->group] =
			(struct hw_root_group){ .seed = seed, .mapper = mapper };
	}
	summary->groups[bucket->group].retained_bytes += block->scratch;
	bucket->seeded_bytes += block->scratch;
	return bucket->group;
}

/* 0 if there is no room for another. */
static uint32_t link_like(struct summer *summer, struct hw_link wanted)
{
	struct hw_summary *summary = summer->summary;
	uint64_t key = (uint64_t)wanted.group << 44 ^ (uint64_t)wanted.from << 22 ^ wanted.to;

	for (uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15) >> 40;; hash++) {
		uint32_t *slot = &summer->slots[hash & summer->slot_mask];
		const struct hw_link *link = &summary->links[*slot];

		if (!*slot && summary->link_count < summer->most_links)
			summary->links[ *slot = summary->link_count++] = wanted;
		else if (*slot && (link->group != wanted.group || link->from != wanted.from ||
				   link->to != wanted.to))
			continue;
		return *slot;
	}
}

/* A reachable block's holder came before it, and has its link where its weight was. */
static uint32_t link_of_reachable(struct summer *summer, const struct hw_block *block,
				  const struct hw_block *holder, const struct hw_marks *marks)
{
	struct hw_link link = { .to = block->bucket };

	if (holder) {
		link.via = (uint32_t)holder->scratch;
		link.from = holder->bucket;
		link.group = summer->summary->links[link.via].group;
	} else {
		link.group = group_of(summer, block, marks->seeds[block->holder - HW_HOLDER_SEED]);
	}
	return link.group ? link_like(summer, link) : 0;
}

static void take_block(struct summer *summer, const struct hw_blocks *blocks,
		       const struct hw_marks *marks, uint32_t place)
{
	struct hw_summary *summary = summer->summary;
	struct hw_block *block = &blocks->all[marks->order[place]],
			*holder = has_holder(block) ? &blocks->all[block->holder - 1] : NULL;
	enum hw_fate fate = place < marks->reachable_count ? HW_REACHABLE
			    : holder                       ? HW_INDIRECTLY_LOST
							   : HW_LOST;
	uint32_t link =
		fate == HW_REACHABLE
			? link_of_reachable(summer, block, holder, marks)
			: link_like(summer, (struct hw_link){ .from = holder ? holder->bucket : 0,
							      .to = block->bucket });

	if (place + PREFETCHED_BLOCKS < blocks->count)
		__builtin_prefetch(&blocks->all[marks->order[place + PREFETCHED_BLOCKS]]);
	add(&summary->totals[fate], block);
	add(&summary->buckets[block->bucket].fates[fate], block);
	add(&summary->links[link].tally, block);
	summary->links[link].retained_bytes += block->scratch;
	block->scratch = link;
}

int hw_summarise(struct hw_summary *summary, struct hw_work *work, const struct hw_blocks *blocks,
		 const struct hw_marks *marks, size_t unseen_registers)
{
	struct summer summer = { .summary = summary, .most_links = 2 };
	uint32_t bucket_count = hw_buckets_count() + 1;

	while (summer.most_links <= blocks->count && summer.most_links < MOST_LINKS)
		summer.most_links *= 2;
	summer.slot_mask = 2 * summer.most_links - 1;
	summer.slots = hw_work_take(work, summer.slot_mask + 1, sizeof *summer.slots);
	*summary = (struct hw_summary){
		.buckets = hw_work_take(work, bucket_count, sizeof *summary->buckets),
		.groups = hw_work_take(work, summer.most_links, sizeof *summary->groups),
		.links = hw_work_take(work, summer.most_links, sizeof *summary->links),
		.bucket_count = bucket_count,
		.group_count = 1,
		.link_count = 1,
	};
	if (!summer.slots || !summary->buckets || !summary->groups || !summary->links)
		return -ENOMEM;
	summary->groups->seed.root = HW_ROOT_NONE;
	weigh(blocks, marks);

	uint32_t sure_count = unseen_registers
				      ? hw_doubt_set_aside(summary, blocks, marks, unseen_registers)
				      : blocks->count;
	for (uint32_t place = 0; place < sure_count; place++)
		take_block(&summer, blocks, marks, place);
	return 0;
}
