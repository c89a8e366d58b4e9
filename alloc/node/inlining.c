#include "alloc/node/inlining.h"

#include <sys/param.h>

#include "alloc/node/names.h"
#include "alloc/stack/frames.h"
#include "stats/format/poisson.h"
#include "stats/format/scripts.h"

#define LEAST_SIGHTINGS 2
/* A callee has gone once it has missed this many of the sightings that were due. */
#define MISSED_SIGHTINGS 8
#define LEAST_CALLS 3
#define TELLING_SIGHTINGS 12
#define ANY_KIND 0
#define WAYS 4
#define MOST_CREDIT 64
/* If one that had gone comes back, its code may only have been deoptimised. */
#define LONGEST_COUNTED_RUN 32
/* Counts are halved here, so that they follow the program and never overflow. */
#define MOST_SIGHTINGS 4096

static struct hw_callee *end_of(struct hw_inlining_history *history)
{
	return history->callees + HW_INLINED_CALLEES;
}

static uint64_t key_of(uint32_t function, uint32_t kind)
{
	return (uint64_t)function << 32 | kind;
}

/* Where the key is, or else the least used of the places where it may be. */
static size_t place_of(const struct hw_inlining *inlining, uint64_t key)
{
	const struct hw_inlining_history *histories = inlining->histories;
	size_t first = (key * UINT64_C(0x9e3779b97f4a7c15) >> 44) % (HW_INLINING_HISTORIES - WAYS),
	       least = first;

	for (size_t place = first; place < first + WAYS; place++) {
		if (histories[place].key == key)
			return place;
		least = histories[place].credit < histories[least].credit ? place : least;
	}
	return least;
}

static uint32_t outermost(const struct hw_path *path)
{
	return path->depth ? path->frames[path->depth - 1] : 0;
}

/* NULL if busier histories have its places. */
static struct hw_inlining_history *history_of(struct hw_inlining *inlining, uint32_t function,
					      uint32_t kind)
{
	uint64_t key = key_of(function, kind);
	struct hw_inlining_history *history = &inlining->histories[place_of(inlining, key)];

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
		if (callee->path.depth == depth &&
		    memcmp(callee->path.frames, frames, depth * sizeof *frames) == 0)
			return callee;
		least = callee->weight < least->weight ? callee : least;
	}
	*least = (struct hw_callee){ .path.depth = depth,
				     .direct_between = history->direct_pending };
	memcpy(least->path.frames, frames, depth * sizeof *frames);
	return least;
}

/* Turns begin with the same callee and end anywhere, which favours it by half of its first turn. */
static void discount_first_turn(struct hw_inlining_history *history, uint32_t function)
{
	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		if (outermost(&callee->path) == function && callee->sightings > 0)
			return;
	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		if (callee->rivals_since == 0 && callee->most_rivals == 0)
			callee->weight /= 2;
}

static void note_sighting(struct hw_inlining_history *history, struct hw_callee *seen)
{
	if (seen->sightings == 0)
		discount_first_turn(history, outermost(&seen->path));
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

static void note_direct(struct hw_inlining_history *history, uint64_t serial)
{
	bool explained = false;

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++) {
		callee->direct_since += callee->direct_since < INT32_MAX;
		explained |= was_inlined(callee);
	}
	history->direct_serial = history->direct_serial ?: serial;
	history->direct_pending = explained ? 0 : MIN(history->direct_pending + 1, INT32_MAX);
}

/* With `gone_by`, only those that had vanished by then, after many calls. */
static bool is_candidate(const struct hw_callee *callee, uint64_t gone_by)
{
	return was_inlined(callee) &&
	       (!gone_by || (callee->seen_serial < gone_by && callee->calls >= LEAST_CALLS));
}

/* A few objects, and then a far busier callee: a set-up, whatever came between. */
static bool was_overtaken(struct hw_inlining_history *any, const struct hw_callee *callee)
{
	for (struct hw_callee *other = any->callees; other < end_of(any); other++)
		if (other->seen_serial > callee->seen_serial && other->weight > 20 * callee->weight)
			return true;
	return false;
}

/* Whether several functions have vanished, and not all were seen to take turns. */
static bool is_ambiguous(struct hw_inlining_history *any)
{
	uint32_t function = 0;
	bool several = false, took_turns = true;

	for (struct hw_callee *callee = any->callees; callee < end_of(any); callee++) {
		if (!was_inlined(callee) || was_overtaken(any, callee))
			continue;
		several |= function && function != outermost(&callee->path);
		function = outermost(&callee->path);
		took_turns &= callee->calls >= MIN(LEAST_CALLS, callee->sightings / 2);
	}
	return several && !took_turns;
}

static double weight_of_candidates(struct hw_inlining_history *history, uint64_t gone_by)
{
	double total = 0;

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		total += is_candidate(callee, gone_by) ? callee->weight : 0;
	return total;
}

/* Whose a sample in the function itself is. NULL for its own. */
static const struct hw_callee *choose_maker(struct hw_inlining_history *history, uint64_t gone_by,
					    uint64_t *random)
{
	const struct hw_callee *maker = NULL;
	double total = weight_of_candidates(history, gone_by) + (gone_by ? 0 : history->own_weight);
	double draw = hw_uniform(random) * total;

	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++) {
		if (!is_candidate(callee, gone_by))
			continue;
		maker = draw >= 0 && draw < callee->weight ? callee : maker;
		draw -= callee->weight;
	}
	return maker;
}

/* Each weight grows by its share, and so keeps pace with the callees that are still seen. */
static void keep_pace(struct hw_inlining_history *history)
{
	double candidates = weight_of_candidates(history, 0),
	       total = candidates + history->own_weight;

	if (candidates == 0)
		return;
	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		callee->weight += was_inlined(callee) ? callee->weight / total : 0;
	history->own_weight += history->own_weight / total;
}

static void credit_calls(struct hw_inlining_history *any, uint32_t function, uint32_t calls)
{
	for (struct hw_callee *callee = any->callees; callee < end_of(any); callee++)
		if (outermost(&callee->path) == function)
			callee->calls = MAX(callee->calls, MIN(calls, LEAST_CALLS));
}

static const struct hw_callee *weigh_histories(struct hw_inlining *inlining,
					       struct hw_inlining_history *history,
					       struct hw_inlining_history *any)
{
	double sightings = 0;

	note_direct(history, inlining->serial);
	note_direct(any, inlining->serial);
	keep_pace(history);
	keep_pace(any);
	if (is_ambiguous(any))
		return NULL;
	for (struct hw_callee *callee = history->callees; callee < end_of(history); callee++)
		sightings += was_inlined(callee) ? callee->sightings : 0;
	if (sightings == 0)
		return choose_maker(any, history->direct_serial, &inlining->random);

	const struct hw_callee *maker = choose_maker(history, 0, &inlining->random);
	if (!maker)
		return NULL;
	/* A size that matches shows that it was inlined, however its calls were spaced. */
	credit_calls(any, outermost(&maker->path), LEAST_CALLS);
	/* A size that was seldom seen says little about the shares. */
	if (hw_uniform(&inlining->random) < 1 / (1 + pow(sightings / TELLING_SIGHTINGS, 2)))
		return choose_maker(any, UINT64_MAX, &inlining->random) ?: maker;
	return maker;
}

/* Empty if the function made the object itself. */
static struct hw_path find_maker(struct hw_inlining *inlining, uint32_t function, uint32_t kind)
{
	struct hw_inlining_history *any = history_of(inlining, function, ANY_KIND),
				   *history = history_of(inlining, function, kind);
	const struct hw_callee *maker =
		history && any ? weigh_histories(inlining, history, any) : NULL;

	return maker ? maker->path : (struct hw_path){ .depth = 0 };
}

static bool was_under_way(const struct hw_trace *previous, uint32_t callee, uint32_t caller)
{
	for (uint32_t i = 1; i < previous->depth; i++)
		if (previous->frames[i - 1] == callee && previous->frames[i] == caller)
			return true;
	return false;
}

/* calls[depth] has been seen to allocate by way of the calls before it. */
static void learn(struct hw_inlining *inlining, const uint32_t *calls, uint32_t depth,
		  uint32_t kind)
{
	struct hw_inlining_history *history = history_of(inlining, calls[depth], kind);

	if (!history)
		return;

	struct hw_callee *callee = callee_of(history, calls, depth);
	callee->came_back |= was_inlined(callee);
	callee->seen_serial = callee->came_back ? callee->seen_serial : inlining->serial;
	note_sighting(history, callee);
	if (kind == ANY_KIND && !was_under_way(&inlining->previous, calls[depth - 1], calls[depth]))
		credit_calls(history, calls[depth - 1], callee->calls + 1);
}

static void insert(struct hw_trace *trace, uint32_t place, const struct hw_path *callee,
		   uint32_t remark)
{
	uint32_t *at = trace->frames + place;

	memmove(at + callee->depth + 1, at, (trace->depth - place) * sizeof *at);
	memcpy(at, callee->frames, callee->depth * sizeof *at);
	at[callee->depth] = remark;
	trace->depth += callee->depth + 1;
}

void hw_inlining_note_return(struct hw_inlining *inlining)
{
	inlining->previous.depth = 0;
}

void hw_inlining_restore(struct hw_inlining *inlining, struct hw_trace *trace, size_t object_bytes)
{
	uint32_t own = 0, calls[HW_INLINED_DEPTH + 1] = { 0 }, count = 0;

	while (own < trace->depth && hw_script_is_built_in(trace->frames[own]))
		own++;
	if (own == trace->depth)
		return;
	inlining->serial++;

	/* What a built-in allocates, such as a Map's table, changes its size as it grows. */
	uint32_t by_size =
		object_bytes <= 512 ? (uint32_t)object_bytes : 512 + hw_class_of(object_bytes);
	const uint32_t kinds[] = { ANY_KIND, by_size,
				   own ? 1024 + trace->frames[own - 1] : by_size };
	const struct hw_path maker = find_maker(inlining, trace->frames[own], kinds[2]);

	for (; count < maker.depth; count++)
		calls[count] = maker.frames[count];
	for (uint32_t i = own; i < trace->depth && count <= HW_INLINED_DEPTH; i++)
		calls[count++] = trace->frames[i];

	uint32_t remark = maker.depth ? hw_script_remark(HW_REMARK_INLINED) : 0;
	if (remark)
		insert(trace, own, &maker, remark);
	for (uint32_t caller = maker.depth + 1;
	     caller < count && hw_may_be_inlined(hw_frames_at(calls[caller - 1])->name->function);
	     caller++)
		for (unsigned i = 0; i < (own ? 3u : 2u) && !hw_script_is_built_in(calls[caller]);
		     i++)
			learn(inlining, calls, caller, kinds[i]);
	inlining->previous = *trace;
}
