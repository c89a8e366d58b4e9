#include "stats/attribution.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/wrappers.h"

/* Wrappers nest, and an inner one with a single caller shows itself only in the outer one. */
#define MOST_NESTING 3
#define MOST_ROUNDS 6

/* A bucket, with the calls from its site outwards. */
struct path {
	const struct hw_call *calls[MOST_NESTING + 1];
	uint32_t bucket;
};

struct work {
	const struct hw_recording *recording;
	const struct hw_bucket_history *histories;
	struct hw_attribution *attribution;
	const struct hw_known_wrappers *known;
	struct hw_stack_place *places;
	bool *is_wrapper; /* by function */
	size_t function_capacity;
	struct path *paths;
	struct hw_caller_profile *callers;
};

const struct hw_call *hw_stack_next(const struct hw_attribution *attribution, uint32_t stack,
				    struct hw_stack_place *place)
{
	const struct hw_recording *recording = attribution->recording;
	const struct hw_recorded_stack *recorded = &recording->stacks[stack];
	const struct hw_call *calls;

	if (place->frame >= recorded->depth)
		return NULL;
	size_t count = attribution->namer.calls_of(
		attribution->namer.context, recording->stack_frames[recorded->first + place->frame],
		&calls);
	const struct hw_call *call = &calls[place->call];
	if (++place->call == count)
		*place = (struct hw_stack_place){ (uint16_t)(place->frame + 1), 0 };
	return call;
}

static enum hw_wrapper_hint hint_of(const struct work *work, const struct hw_call *call)
{
	return work->known && work->known->includes(work->known->context, call)
		       ? HW_HINT_WRAPPER
		       : call->wrapper_hint;
}

static bool is_wrapper(const struct work *work, const struct hw_call *call)
{
	return !call || hint_of(work, call) == HW_HINT_WRAPPER ||
	       (call->function_id < work->function_capacity && work->is_wrapper[call->function_id]);
}

static int mark_wrapper(struct work *work, uint32_t function_id)
{
	if (function_id >= work->function_capacity) {
		size_t capacity = 2 * (size_t)function_id + 64;
		bool *grown = realloc(work->is_wrapper, capacity);

		if (!grown)
			return -ENOMEM;
		memset(grown + work->function_capacity, 0, capacity - work->function_capacity);
		work->is_wrapper = grown;
		work->function_capacity = capacity;
	}
	work->is_wrapper[function_id] = true;
	return 0;
}

/* A stack that is all wrappers, such as one inside libc, gets its last call that is no well-known
 * one. */
static const struct hw_call *pass_wrappers(struct work *work, uint32_t stack)
{
	struct hw_stack_place next = work->places[stack];
	const struct hw_call *best = hw_stack_next(work->attribution, stack, &next);

	for (const struct hw_call *call = best; call && is_wrapper(work, call);) {
		struct hw_stack_place here = next;

		call = hw_stack_next(work->attribution, stack, &next);
		if (call && hint_of(work, call) != HW_HINT_WRAPPER) {
			best = call;
			work->places[stack] = here;
		}
	}
	return best;
}

static const struct hw_module_identity *module_at(const struct hw_recording *recording,
						  uint32_t stack, size_t depth)
{
	return hw_frame_module(recording,
			       recording->stack_frames[recording->stacks[stack].first + depth]);
}

/* Whether any of the innermost frames is in a file under a directory of this name. */
static bool is_from_package(const struct hw_recording *recording, uint32_t stack, size_t count,
			    const char *package)
{
	size_t length = strlen(package);

	for (size_t depth = 0; depth < count; depth++)
		for (const char *at = module_at(recording, stack, depth)->path;
		     (at = strchr(at, '/')); at++)
			if (strncmp(at + 1, package, length) == 0 && at[1 + length] == '/' &&
			    !strchr(package, '.'))
				return true;
	return false;
}

/* Whether its first frame is a mapping's name, which has no line and comes before a native call. */
static bool has_mapping_name(const struct hw_recording *recording, uint32_t stack)
{
	const struct hw_recorded_stack *recorded = &recording->stacks[stack];

	if (recorded->depth < 2 || !module_at(recording, stack, 0)->named ||
	    module_at(recording, stack, 1)->named)
		return false;

	const struct hw_recorded_frame *first =
		&recording->frames[recording->stack_frames[recorded->first]];
	return first->name_count == 0 || recording->names[first->first_name].line == 0;
}

/* An extension's memory is charged to the line that called it, from outside its own package. */
static struct hw_stack_place pass_extensions(const struct hw_recording *recording, uint32_t stack)
{
	uint16_t depth = (uint16_t)recording->stacks[stack].depth,
		 native = has_mapping_name(recording, stack), caller;

	while (native < depth && !module_at(recording, stack, native)->named)
		native++;
	for (caller = native; caller < depth; caller++)
		if (module_at(recording, stack, caller)->named &&
		    !is_from_package(recording, stack, native,
				     module_at(recording, stack, caller)->path))
			break;
	return (struct hw_stack_place){ caller < depth ? caller : native < depth ? native : 0, 0 };
}

static int compare_calls(const struct hw_call *a, const struct hw_call *b)
{
	if (a == b)
		return 0;
	if (!a || !b)
		return a ? 1 : -1;
	if (a->function_id != b->function_id)
		return HW_ORDER(a->function_id, b->function_id);
	/* The compiler may copy one call to several addresses. */
	if (a->line != b->line || a->line > 0)
		return HW_ORDER(a->line, b->line);
	return HW_ORDER(a->frame, b->frame);
}

static int compare_prefixes(const struct path *a, const struct path *b, size_t length)
{
	int order = 0;

	for (size_t i = 0; i < length && !order; i++)
		order = compare_calls(a->calls[i], b->calls[i]);
	return order;
}

static int compare_paths(const void *a, const void *b)
{
	return compare_prefixes(a, b, MOST_NESTING + 1);
}

/* Only what might be a wrapper has its callers named, which is the costly part. */
static size_t collect_paths(struct work *work)
{
	size_t count = 0;

	for (uint32_t bucket = 0; bucket < work->recording->bucket_count; bucket++) {
		uint32_t stack = work->recording->buckets[bucket].stack;
		struct path path = { .bucket = bucket };

		pass_wrappers(work, stack);
		struct hw_stack_place place = work->places[stack];
		for (size_t i = 0; i <= MOST_NESTING; i++) {
			path.calls[i] = hw_stack_next(work->attribution, stack, &place);
			if (!path.calls[i] || hint_of(work, path.calls[i]) == HW_HINT_USER)
				break;
		}
		if (path.calls[1] && !is_wrapper(work, path.calls[0]) &&
		    work->histories[bucket].allocations > 0)
			work->paths[count++] = path;
	}
	qsort(work->paths, count, sizeof *work->paths, compare_paths);
	return count;
}

/* The paths agree up to `level`. Sums them by the call after that. */
static size_t profile_callers(struct work *work, const struct path *paths, size_t count,
			      size_t level)
{
	size_t callers = 0;

	for (size_t i = 0; i < count; i++) {
		const struct hw_call *call = paths[i].calls[level + 1];
		const struct hw_bucket_history *history = &work->histories[paths[i].bucket];
		unsigned size_class = work->recording->buckets[paths[i].bucket].size_class;

		if (!call)
			continue;
		if (callers == 0 || compare_calls(call, paths[i - 1].calls[level + 1]) != 0)
			work->callers[callers++] =
				(struct hw_caller_profile){ .function_id = call->function_id,
							    .least_class = size_class };

		struct hw_caller_profile *caller = &work->callers[callers - 1];
		caller->least_class = MIN(caller->least_class, size_class);
		caller->most_class = MAX(caller->most_class, size_class);
		caller->total.allocated_bytes += history->allocated_bytes;
		caller->total.freed_bytes += history->freed_bytes;
		caller->total.allocations += history->allocations;
		caller->total.peak_bytes += history->peak_bytes;
		caller->total.samples += history->samples;
	}
	return callers;
}

/* The weakest claim along a chain of calls is the chain's. */
static enum hw_wrapper_hint wrapper_hint_of_chain(const struct work *work, const struct path *path,
						  size_t level)
{
	for (size_t i = 0; i < level; i++)
		if (hint_of(work, path->calls[i]) != HW_HINT_RAW_MEMORY)
			return HW_HINT_UNKNOWN;
	return hint_of(work, path->calls[level]);
}

/* Returns how many wrappers it found, or -ENOMEM. */
static int find_wrappers(struct work *work, bool first_round)
{
	size_t count = collect_paths(work);
	int found = 0;

	for (size_t level = 0; level < MOST_NESTING; level++) {
		for (size_t first = 0, past; first < count; first = past) {
			const struct path *path = &work->paths[first];

			for (past = first + 1;
			     past < count &&
			     compare_prefixes(path, &work->paths[past], level + 1) == 0;)
				past++;
			if (!path->calls[level] || is_wrapper(work, path->calls[0]))
				continue;
			enum hw_wrapper_hint wrapper_hint =
				wrapper_hint_of_chain(work, path, level);
			bool innermost =
				level == 0 && (first_round || wrapper_hint != HW_HINT_UNKNOWN);
			if (!hw_behaves_as_wrapper(
				    wrapper_hint, innermost, work->callers,
				    profile_callers(work, path, past - first, level)))
				continue;
			for (size_t i = 0; i <= level; i++, found++)
				if (mark_wrapper(work, path->calls[i]->function_id))
					return -ENOMEM;
		}
	}
	return found;
}

static bool in_focus(const struct work *work, uint32_t stack)
{
	const struct hw_recorded_stack *recorded = &work->recording->stacks[stack];
	const struct hw_namer *namer = &work->attribution->namer;

	for (size_t i = 0; namer->in_focus && i < recorded->depth; i++)
		if (namer->in_focus(namer->context,
				    work->recording->stack_frames[recorded->first + i]))
			return true;
	return !namer->in_focus;
}

static void number_sites(struct work *work, struct hw_attribution *attribution)
{
	struct path *paths = work->paths;
	size_t count = 0;

	for (uint32_t stack = 0; stack < work->recording->stack_count; stack++) {
		attribution->site_of_stack[stack] = attribution->call_site_of_stack[stack] =
			HW_NOWHERE;
		attribution->call_of_stack[stack] = pass_wrappers(work, stack);
		if (in_focus(work, stack))
			paths[count++] =
				(struct path){ { attribution->call_of_stack[stack] }, stack };
	}
	qsort(paths, count, sizeof *paths, compare_paths);
	for (size_t i = 0; i < count; i++) {
		const struct hw_call *call = paths[i].calls[0],
				     *before = i ? paths[i - 1].calls[0] : NULL;

		if (i == 0 || compare_calls(call, before) != 0) {
			attribution->call_site_count++;
			attribution->site_count +=
				!call || !before || call->function_id != before->function_id;
		}
		attribution->site_of_stack[paths[i].bucket] = (uint32_t)attribution->site_count - 1;
		attribution->call_site_of_stack[paths[i].bucket] =
			(uint32_t)attribution->call_site_count - 1;
	}
}

int hw_attribute(struct hw_attribution *attribution, const struct hw_recording *recording,
		 const struct hw_bucket_history *histories, const struct hw_namer *namer,
		 const struct hw_known_wrappers *known)
{
	size_t stacks = recording->stack_count + 1, most = MAX(stacks, recording->bucket_count);
	struct work work = {
		.recording = recording,
		.histories = histories,
		.attribution = attribution,
		.known = known,
		.places = calloc(stacks, sizeof *work.places),
		.paths = calloc(most, sizeof *work.paths),
		.callers = calloc(most, sizeof *work.callers),
	};
	*attribution = (struct hw_attribution){
		.recording = recording,
		.call_of_stack = calloc(stacks, sizeof(void *)),
		.site_of_stack = calloc(stacks, sizeof(uint32_t)),
		.call_site_of_stack = calloc(stacks, sizeof(uint32_t)),
		.focused = namer->in_focus != NULL,
		.namer = *namer,
	};
	int found = work.places && work.paths && work.callers && attribution->call_of_stack &&
				    attribution->site_of_stack && attribution->call_site_of_stack
			    ? 1
			    : -ENOMEM;

	for (uint32_t stack = 0;
	     found > 0 && recording->facts[HW_FACT_RUNTIME] && stack < recording->stack_count;
	     stack++)
		work.places[stack] = pass_extensions(recording, stack);
	for (int round = 0; round < MOST_ROUNDS && found > 0; round++)
		found = find_wrappers(&work, round == 0);
	if (found >= 0)
		number_sites(&work, attribution);
	free(work.places);
	free(work.paths);
	free(work.callers);
	free(work.is_wrapper);
	return MIN(found, 0);
}

void hw_attribution_free(struct hw_attribution *attribution)
{
	free(attribution->call_of_stack);
	free(attribution->site_of_stack);
	free(attribution->call_site_of_stack);
}
