/* A treap, without recursion, since it may run on a small stack. */
#include "alloc/mappings/table.h"

struct node {
	struct hw_owned owned;
	uint32_t id, lower, higher;
};

static const struct hw_pool_shape shape = { .unit_bytes = sizeof(struct node), .chunk_shift = 10 };

static struct node *at(struct hw_owned_table *table, uint32_t id)
{
	return hw_pool_at(&table->nodes, shape, id);
}

struct hw_owned *hw_owned_at(struct hw_owned_table *table, uint32_t id)
{
	return &at(table, id)->owned;
}

static void tell(const struct hw_owned_table *table, const struct hw_owned *owned)
{
	if (table->on_change)
		table->on_change(((const struct node *)owned)->id, owned);
}

static uint32_t priority_of(uint32_t id)
{
	uint64_t mixed = id * UINT64_C(0x9e3779b97f4a7c15);

	return (uint32_t)((mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

static uint32_t *link_towards(struct node *node, uintptr_t start)
{
	return start < node->owned.start ? &node->lower : &node->higher;
}

static uint32_t take_node(struct hw_owned_table *table)
{
	uint32_t id = table->spare;

	if (!id)
		return table->nodes.used <= HW_MAX_OWNED ? hw_pool_take(&table->nodes, shape, 1)
							 : 0;
	table->spare = at(table, id)->lower;
	return id;
}

static void insert(struct hw_owned_table *table, const struct hw_owned *owned)
{
	uint32_t id = take_node(table), *link = &table->root;

	if (!id)
		return;
	while (*link && priority_of(*link) > priority_of(id))
		link = link_towards(at(table, *link), owned->start);

	/* What hung from the link is split between the new node's sides. */
	struct node *added = at(table, id);
	uint32_t *lower = &added->lower, *higher = &added->higher;
	for (uint32_t rest = *link; rest;) {
		struct node *node = at(table, rest);
		uint32_t **side = node->owned.start < owned->start ? &lower : &higher;

		**side = rest;
		*side = link_towards(node, owned->start);
		rest = **side;
	}
	*lower = *higher = 0;
	added->owned = *owned;
	added->id = *link = id;
	tell(table, &added->owned);
}

static void erase(struct hw_owned_table *table, uintptr_t start)
{
	uint32_t *link = &table->root;

	while (at(table, *link)->owned.start != start)
		link = link_towards(at(table, *link), start);

	struct node *erased = at(table, *link);
	uint32_t lower = erased->lower, higher = erased->higher;
	erased->owned.end = 0;
	tell(table, &erased->owned);
	erased->lower = table->spare;
	table->spare = *link;
	while (lower && higher) {
		uint32_t *side = priority_of(lower) > priority_of(higher) ? &lower : &higher;

		*link = *side;
		link = link_towards(at(table, *side), start);
		*side = *link;
	}
	*link = lower ?: higher;
}

struct hw_owned *hw_owned_above(struct hw_owned_table *table, uintptr_t address)
{
	struct hw_owned *found = NULL;

	for (uint32_t id = table->root; id;) {
		struct node *node = at(table, id);

		found = node->owned.end > address ? &node->owned : found;
		id = node->owned.end > address ? node->lower : node->higher;
	}
	return found;
}

static void cut_entry(struct hw_owned_table *table, struct hw_owned *owned, uintptr_t start,
		      uintptr_t end)
{
	struct hw_owned upper = *owned;

	upper.start = end;
	if (owned->start < start) {
		owned->end = start;
		tell(table, owned);
		if (upper.end > end)
			insert(table, &upper);
	} else if (upper.end > end) {
		*owned = upper;
		tell(table, owned);
	} else {
		erase(table, owned->start);
	}
}

uint32_t hw_owned_cut(struct hw_owned_table *table, uintptr_t start, uintptr_t end, uint64_t ticket)
{
	uint32_t bucket = 0;

	for (uintptr_t done = start; done < end;) {
		struct hw_owned *owned = hw_owned_above(table, done);

		if (!owned || owned->start >= end)
			break;
		done = owned->end;
		if (owned->ticket < ticket) {
			bucket = owned->bucket;
			cut_entry(table, owned, start, end);
		}
	}
	return bucket;
}

void hw_owned_put(struct hw_owned_table *table, const struct hw_owned *owned)
{
	hw_owned_cut(table, owned->start, owned->end, UINT64_MAX);
	insert(table, owned);
}
