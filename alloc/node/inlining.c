#include "alloc/node/inlining.h"

#include <sys/param.h>

#include "alloc/node/names.h"
#include "alloc/sampling/poisson.h"
#include "stats/recording/remarks.h"

#define LEAST_SIGHTINGS 2
/* A callee has gone once it has missed this many of the sightings that were due. */
#define MISSED_SIGHTINGS 8
#define MOST_CREDIT 64
/* If one that had gone comes back, its code may only have been deoptimised. */
#define LONGEST_COUNTED_RUN 32
/* Counts are halved here, so that they follow the program and never overflow. */
#define MOST_SIGHTINGS 4096

static struct hw_callee *end_of(struct hw_inlining_history *history)
{
	return history->callees + HW_INLINED_CALLEES;
}

/* NULL if a busier history has its place. */
static struct hw_inlining_history *history_of(struct hw_inlining *inlining, uint32_t function,
					      uint32_t kind)
{
	uint64_t key = (uint64_t)function << 32 | kind;
	struct hw_inlining_history *history =
		&inlining->histories[(key * UINT64_C(0x9e3779b97f4a7c15) >> 44) %
				     HW_INLINING_HISTORIES];

	if (history->key != key && history->credit > 0) {
		history->credit--;
		return NULL;
	}
	if (history->key != key)
		*history = (struct hw_inlining_history){ .key = key };
	history->credit = MIN(history->credit + 1, MOST_CREDIT);
	return history;
}

/* One that gave way to other callees before the caller took over had simply finished. */
static bool was_inlined(const struct hw_callee *callee)
{
	return callee->sightings >= LEAST_SIGHTINGS &&
	       callee->rivals_since <= 16 + 2 * callee->most_rivals &&
	       callee->direct_since >=
		       2 + MISSED_SIGHTINGS * (callee->direct_between + 1.0) / callee->sightings;
}

static struct hw_callee *callee_of(struct hw_inlining_history *history, const uint32_t *frames,
				   uint32_t depth)
{
	struct hw_callee *least = history->callees;

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++) {
		if (callee->depth == depth &&
		    memcmp(callee->frames, frames, depth * sizeof *frames) == 0)
			return callee;
		least = callee->weight < least->weight ? callee : least;
	}
	*least = (struct hw_callee){ .depth = depth, .direct_between = history->direct_pending };
	memcpy(least->frames, frames, depth * sizeof *frames);
	return least;
}

static void note_sighting(struct hw_inlining_history *history, const uint32_t *frames,
			  uint32_t depth)
{
	struct hw_callee *seen = callee_of(history, frames, depth);

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		callee->rivals_since += callee != seen && callee->direct_since == 0 &&
					callee->rivals_since < INT16_MAX;
	seen->direct_between += was_inlined(seen) ? MIN(seen->direct_since, LONGEST_COUNTED_RUN)
						  : seen->direct_since;
	seen->most_rivals = MAX(seen->most_rivals, seen->rivals_since);
	seen->direct_since = seen->rivals_since = 0;
	seen->weight++;
	if (++seen->sightings == MOST_SIGHTINGS) {
		seen->sightings /= 2;
		seen->direct_between /= 2;
	}
	/* Those samples had a callee's among them, so they were the caller's own. */
	history->own_weight += history->direct_pending;
	history->direct_pending = 0;
}

/* Whose a sample in the function itself is. NULL for its own. */
static const struct hw_callee *choose_maker(struct hw_inlining_history *history, uint64_t *random)
{
	const struct hw_callee *maker = NULL;
	double total = 0;

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++) {
		callee->direct_since += callee->direct_since < INT32_MAX;
		total += was_inlined(callee) ? callee->weight : 0;
	}
	if (total == 0) {
		history->direct_pending += history->direct_pending < INT32_MAX;
		return NULL;
	}
	history->direct_pending = 0;
	total += history->own_weight;

	/* Each weight grows by its share, and so keeps pace with callees that are still seen. */
	double draw = hw_uniform(random) * total;
	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++) {
		if (!was_inlined(callee))
			continue;
		maker = draw >= 0 && draw < callee->weight ? callee : maker;
		draw -= callee->weight;
		callee->weight += callee->weight / total;
	}
	history->own_weight += history->own_weight / total;
	return maker;
}

static void insert(struct hw_trace *trace, uint32_t place, const struct hw_callee *callee,
		   uint32_t remark)
{
	uint32_t *at = trace->frames + place;

	memmove(at + callee->depth + 1, at, (trace->depth - place) * sizeof *at);
	memcpy(at, callee->frames, callee->depth * sizeof *at);
	at[callee->depth] = remark;
	trace->depth += callee->depth + 1;
}

void hw_inlining_restore(struct hw_inlining *inlining, struct hw_trace *trace, size_t object_bytes)
{
	uint32_t own = 0, calls[HW_INLINED_DEPTH + 1], count = 0;

	while (own < trace->depth && hw_script_is_built_in(trace->frames[own]))
		own++;
	if (own == trace->depth)
		return;

	/* What a built-in allocates, such as a Map's table, changes its size as it grows. */
	uint32_t by_size =
		object_bytes <= 512 ? (uint32_t)object_bytes : 512 + hw_class_of(object_bytes);
	const uint32_t kinds[] = { by_size, own ? 1024 + trace->frames[own - 1] : by_size };
	struct hw_inlining_history *history = history_of(inlining, trace->frames[own], kinds[1]);
	const struct hw_callee *maker = history ? choose_maker(history, &inlining->random) : NULL;

	for (; maker && count < maker->depth; count++)
		calls[count] = maker->frames[count];
	uint32_t restored = count;
	for (uint32_t i = own; i < trace->depth && count <= HW_INLINED_DEPTH; i++)
		calls[count++] = trace->frames[i];

	uint32_t remark = maker ? hw_script_remark(HW_REMARK_INLINED) : 0;
	if (remark)
		insert(trace, own, maker, remark);
	for (uint32_t caller = restored + 1; caller < count; caller++)
		for (unsigned i = 0; i < (own ? 2u : 1u) && !hw_script_is_built_in(calls[caller]);
		     i++)
			if ((history = history_of(inlining, calls[caller], kinds[i])))
				note_sighting(history, calls, caller);
}
