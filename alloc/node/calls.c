#include "alloc/node/calls.h"

#include <stdlib.h>
#include <string.h>

#include "alloc/node/names.h"
#include "alloc/node/samplers.h"

#define NEAR_CHARACTERS 1500

struct hw_call_node {
	const struct v8_node *node;
	struct hw_call_node *caller; /* NULL for an outermost call */
	uint32_t frame, author;      /* 0 until a sample needs them */
};

static const struct v8_node *const *children_of(const struct v8_node *node, size_t *count)
{
	*count = (size_t)(node->children.end - node->children.begin) / sizeof(void *);
	return (const struct v8_node *const *)node->children.begin;
}

/* This and the next go no deeper than a sampled stack. */
static size_t count_nodes(const struct v8_node *node) /* NOLINT(misc-no-recursion) */
{
	size_t count, total = 1;
	const struct v8_node *const *children = children_of(node, &count);

	for (size_t i = 0; i < count; i++)
		total += count_nodes(children[i]);
	return total;
}

static struct hw_call_node *slot_of(const struct hw_calls *calls, uint32_t id)
{
	uint32_t slot = (uint32_t)(id * UINT64_C(0x9e3779b97f4a7c15) >> 32) & calls->node_mask;

	while (calls->nodes[slot].node && calls->nodes[slot].node->id != id)
		slot = (slot + 1) & calls->node_mask;
	return &calls->nodes[slot];
}

static void index_callees(struct hw_calls *calls,
			  const struct v8_node *node, /* NOLINT(misc-no-recursion) */
			  struct hw_call_node *caller)
{
	size_t count;
	const struct v8_node *const *children = children_of(node, &count);

	for (size_t i = 0; i < count; i++) {
		struct hw_call_node *slot = slot_of(calls, children[i]->id);

		*slot = (struct hw_call_node){ .node = children[i], .caller = caller };
		index_callees(calls, children[i], slot);
	}
}

static int compare_births(const void *a, const void *b)
{
	uint64_t one = (*(const struct v8_sample *const *)a)->ordinal,
		 other = (*(const struct v8_sample *const *)b)->ordinal;

	return (one > other) - (one < other);
}

bool hw_calls_open(struct hw_calls *calls, napi_env env, struct v8_profile *profile, int depth)
{
	const struct v8_node *root = profile->methods->root(profile);
	const struct v8_vector *samples = profile->methods->samples(profile);
	size_t sample_bytes = hw_engine_sample_bytes();
	size_t slots = (size_t)4 << (63 - __builtin_clzll(count_nodes(root)));

	calls->env = env;
	calls->depth = (uint32_t)depth;
	calls->profile = profile;
	calls->node_mask = (uint32_t)slots - 1;
	calls->sample_count = (size_t)(samples->end - samples->begin) / sample_bytes;
	calls->nodes = hw_scratch_open(&calls->node_room, slots * sizeof *calls->nodes);
	calls->samples = hw_scratch_open(&calls->sample_room, calls->sample_count * sizeof(void *));
	if (!calls->nodes || !calls->samples)
		return false;

	index_callees(calls, root, NULL);
	for (size_t i = 0; i < calls->sample_count; i++)
		calls->samples[i] = (const struct v8_sample *)(samples->begin + i * sample_bytes);
	qsort(calls->samples, calls->sample_count, sizeof(void *), compare_births);
	return true;
}

static bool lies_between(const struct v8_node *node, int position, const struct v8_node *later)
{
	return node->script_id == later->script_id && node->start_position > position &&
	       node->start_position < later->start_position;
}

/*
 * As in `function f(items) { return items.map(item => ...) }`, where f is what a person looks for.
 * V8 does not say where f ends, so the callback must be near, with no other caller in between.
 */
static uint32_t author_of(const struct hw_call_node *call)
{
	const struct v8_node *node = call->node;
	const struct hw_call_node *author = call->caller;

	while (author && author->node && author->node->script_id == 0)
		author = author->caller;
	if (!author || !author->node || author == call->caller || !author->frame ||
	    !hw_script_answers_for_callbacks(author->frame) ||
	    !lies_between(author->node, 0, node) ||
	    node->start_position - author->node->start_position > NEAR_CHARACTERS)
		return 0;
	for (const struct hw_call_node *outer = author->caller; outer; outer = outer->caller)
		if (lies_between(outer->node, author->node->start_position, node))
			return 0;
	return author->frame;
}

/* Its callers have their frames. */
static void identify(struct hw_calls *calls, struct hw_call_node *call)
{
	const struct v8_node *node = call->node;
	struct hw_known_function *known =
		&calls->known[((unsigned)node->script_id * 7919 + (unsigned)node->start_position) %
			      HW_KNOWN_FUNCTIONS];
	char function[256], script[1024];

	if (node->script_id && known->script_id == node->script_id &&
	    known->start_position == node->start_position) {
		call->frame = known->frame;
		call->author = known->author;
		return;
	}
	hw_engine_text(calls->env, node->name, function, sizeof function);
	hw_engine_text(calls->env, node->script_name, script, sizeof script);
	/* V8 has no name and no lines for a script that it has collected, but it is no built-in. */
	if (node->script_id && *function && !*script && node->line == 0)
		strcpy(script, "(collected script)");
	call->author = *function ? 0 : author_of(call);
	call->frame = hw_script_frame(&(struct hw_script_call){
		.function = function,
		.script = script,
		.line = (uint32_t)node->line,
		.column = (uint32_t)node->column,
		.top_level = node->start_position == 0,
		.charged_to_caller = call->author != 0,
	});
	if (node->script_id)
		*known = (struct hw_known_function){ node->script_id, node->start_position,
						     call->frame, call->author };
}

void hw_calls_trace(struct hw_calls *calls, const struct v8_sample *sample, struct hw_trace *trace)
{
	struct hw_call_node *path[HW_SCRIPT_DEPTH + 1];
	uint32_t depth = 0, author = 0;

	for (struct hw_call_node *call = slot_of(calls, sample->node_id);
	     call && call->node && depth <= HW_SCRIPT_DEPTH; call = call->caller)
		path[depth++] = call;
	for (uint32_t i = depth; i-- > 0;)
		if (!path[i]->frame)
			identify(calls, path[i]);

	trace->depth = 0;
	trace->truncated = depth >= calls->depth;
	for (uint32_t i = 0; i < depth; i++) {
		if (path[i]->node->script_id) {
			/* A callback's author may have been inlined while the callback was not. */
			if (author && author != path[i]->frame)
				trace->frames[trace->depth++] = author;
			author = path[i]->author;
		}
		if (path[i]->frame)
			trace->frames[trace->depth++] = path[i]->frame;
	}
}

void hw_calls_close(struct hw_calls *calls)
{
	calls->profile->methods->release(calls->profile);
	hw_scratch_close(&calls->node_room);
	hw_scratch_close(&calls->sample_room);
}
