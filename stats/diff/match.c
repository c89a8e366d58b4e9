#include "stats/diff/match.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Likeness is tried pair by pair, so only among this many of each run's largest leftovers. */
#define MOST_LEFTOVERS 64
#define LIKE_SIZE_SHARE 0.1

/* A program, or its source file, may have another name in the other build. */
enum {
	BY_FILE = 1,
	BY_MODULE = 2
};

struct entry {
	const struct hw_site *site;
	const struct hw_diff_run *run;
	const char *function, *file, *module; /* "" if unknown */
	const struct hw_module_identity *identity;
	uint64_t offset;
	enum hw_side side;
	struct entry *match, *twin;
};

static struct entry entry_of(const struct hw_diff_run *run, enum hw_side side,
			     const struct hw_site *site)
{
	struct entry entry = { site, run, "", "", "", .side = side };

	if (!site->call)
		return entry;

	const struct hw_recorded_frame *frame = &run->profile->recording->frames[site->call->frame];
	entry.identity = &run->profile->recording->modules[frame->module];
	entry.offset = frame->address - entry.identity->bias;
	entry.module = site->call->module;
	entry.function = site->call->function ?: "";
	entry.file = site->call->file ? basename(site->call->file) : "";
	return entry;
}

/* Without a name, an offset means something only within one build. */
static int compare_nameless(const struct entry *one, const struct entry *other)
{
	const struct hw_module_identity *a = one->identity, *b = other->identity;

	if (!a || !b)
		return (a != NULL) - (b != NULL);
	if (a->named || b->named)
		return a->named - b->named ?: strcmp(one->module, other->module);
	if (one->offset != other->offset)
		return one->offset < other->offset ? -1 : 1;
	return memcmp(a->build_id, b->build_id, sizeof a->build_id)
		       ?: a->build_id_bytes ? 0
					    : strcmp(one->module, other->module);
}

static int compare_keys(const struct entry *one, const struct entry *other, unsigned key)
{
	int order = strcmp(one->function, other->function);

	if (order || !*one->function)
		return order ?: compare_nameless(one, other);
	return (key & BY_FILE ? strcmp(one->file, other->file) : 0)
		       ?: key & BY_MODULE ? strcmp(one->module, other->module)
					  : 0;
}

/* Within a key, the first run's come first, and each run's largest first. */
static int compare_entries(const void *a, const void *b, void *key)
{
	const struct entry *one = *(struct entry *const *)a, *other = *(struct entry *const *)b;

	return compare_keys(one, other, *(unsigned *)key) ?: (one > other) - (one < other);
}

static void join(struct entry *one, struct entry *other)
{
	one->match = other;
	other->match = one;
}

/* Returns how many are still unmatched, which it moves to the front. */
static size_t match_by(unsigned key, struct entry **entries, size_t count)
{
	size_t left = 0;

	qsort_r(entries, count, sizeof(void *), compare_entries, &key);
	for (size_t first = 0, past; first < count; first = past) {
		size_t later = first;

		for (past = first;
		     past < count && compare_keys(entries[first], entries[past], key) == 0; past++)
			later += entries[past]->side == HW_BEFORE;
		for (size_t i = 0; first + i < later && later + i < past; i++)
			join(entries[first + i], entries[later + i]);
	}
	for (size_t i = 0; i < count; i++)
		if (!entries[i]->match)
			entries[left++] = entries[i];
	return left;
}

const char *hw_site_caller(const struct hw_diff_run *run, const struct hw_site *site)
{
	struct hw_stack_place place = { 0, 0 };
	const struct hw_call *call;
	bool past_site = false;

	while ((call = hw_stack_next(run->profile->attribution, site->stack, &place)) && !past_site)
		past_site = call == site->call;
	return call && call->function ? call->function : "";
}

static bool have_like_blocks(const struct hw_site *one, const struct hw_site *other)
{
	double size = (one->allocated_bytes + one->live_bytes) /
		      fmax(one->allocations + one->live_blocks, 1);
	double other_size = (other->allocated_bytes + other->live_bytes) /
			    fmax(other->allocations + other->live_blocks, 1);

	return fabs(size - other_size) <= LIKE_SIZE_SHARE * fmax(size, other_size);
}

static bool are_of_one_build(const struct entry *one, const struct entry *other)
{
	return one->identity->build_id_bytes &&
	       memcmp(one->identity->build_id, other->identity->build_id, HW_MAX_BUILD_ID_BYTES) ==
		       0;
}

static void try_likeness(struct entry *one, struct entry *other)
{
	if (other->match || other->twin || are_of_one_build(one, other) ||
	    !have_like_blocks(one->site, other->site))
		return;
	if (!*one->function || !*other->function) {
		join(one, other);
	} else if (strcmp(hw_site_caller(one->run, one->site),
			  hw_site_caller(other->run, other->site)) == 0) {
		one->twin = other;
		other->twin = one;
	}
}

static size_t find_leftovers(struct entry *entries, size_t count, struct entry **leftovers)
{
	size_t found = 0;

	for (size_t i = 0; i < count && found < MOST_LEFTOVERS; i++)
		if (!entries[i].match && entries[i].identity)
			leftovers[found++] = &entries[i];
	return found;
}

static void match_by_likeness(struct entry *entries, const size_t counts[HW_SIDES])
{
	struct entry *before[MOST_LEFTOVERS], *after[MOST_LEFTOVERS];
	size_t before_count = find_leftovers(entries, counts[HW_BEFORE], before);
	size_t after_count = find_leftovers(entries + counts[HW_BEFORE], counts[HW_AFTER], after);

	for (size_t i = 0; i < before_count; i++)
		for (size_t j = 0; j < after_count && !before[i]->match && !before[i]->twin; j++)
			try_likeness(before[i], after[j]);
}

static long list_pairs(const struct entry *entries, size_t count, struct hw_site_change *pairs)
{
	long listed = 0;

	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		if (entry->match && entry->side == HW_AFTER)
			continue;

		struct hw_site_change *pair = &pairs[listed++];
		pair->sites[entry->side] = entry->site;
		pair->sites[!entry->side] = entry->match ? entry->match->site : NULL;
		pair->twin = entry->twin ? entry->twin->site : NULL;
	}
	return listed;
}

long hw_match_sites(const struct hw_diff_run runs[HW_SIDES], struct hw_site *const lists[HW_SIDES],
		    const size_t counts[HW_SIDES], struct hw_site_change *pairs)
{
	size_t total = counts[HW_BEFORE] + counts[HW_AFTER], left = 0;
	struct entry *entries = calloc(total + 1, sizeof *entries);
	struct entry **order = calloc(total + 1, sizeof(void *));
	long listed = -ENOMEM;

	if (entries && order) {
		for (enum hw_side side = 0; side < HW_SIDES; side++)
			for (size_t i = 0; i < counts[side]; i++, left++) {
				entries[left] = entry_of(&runs[side], side, &lists[side][i]);
				order[left] = &entries[left];
			}
		left = match_by(BY_FILE | BY_MODULE, order, left);
		left = match_by(BY_FILE, order, left);
		left = match_by(BY_MODULE, order, left);
		match_by(0, order, left);
		match_by_likeness(entries, counts);
		listed = list_pairs(entries, total, pairs);
	}
	free(entries);
	free(order);
	return listed;
}
