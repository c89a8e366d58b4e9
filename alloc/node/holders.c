#include "alloc/node/holders.h"

#include <ctype.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

#include "alloc/channel/journal.h"
#include "stats/format/scan.h"

/* An object that holds less is one of many, and only its type is told. */
#define HEAVY_BYTES (256 << 10)
#define MOST_CHAINS 4096
#define WRITTEN_CHAINS 16
#define NAME_BYTES 64

/* An object, in the order in which the search from the roots came to it. */
struct visit {
	const struct v8_graph_edge *edge;
	uint32_t parent, chain;
	uint64_t bytes; /* with all that was first reached through it */
};

/* The chain before it and one more step. The first of all is empty. */
struct chain {
	uint32_t before, depth;
	char step[1 + NAME_BYTES]; /* an hw_holder_step, then its name */
	bool is_closed;            /* it ends in one of many */
	uint64_t bytes, objects;
};

struct search {
	napi_env env;
	struct visit *visits;
	uint32_t count, most;
	const struct v8_graph_node **seen; /* hashed */
	size_t seen_mask;
	struct chain chains[MOST_CHAINS];
	uint32_t chain_count;
};

static bool is_new(struct search *search, const struct v8_graph_node *node)
{
	size_t slot = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15) >> 32 & search->seen_mask;

	while (search->seen[slot] && search->seen[slot] != node)
		slot = (slot + 1) & search->seen_mask;
	return !HW_SWAP(search->seen[slot], node);
}

/* Empty unless it could be a name in a program's text. */
static const char *identifier_of(napi_env env, napi_value (*name_of)(const void *),
				 const void *item, char text[NAME_BYTES])
{
	void *scope;

	*text = '\0';
	if (napi_open_handle_scope(env, &scope) != 0)
		return text;
	hw_engine_text(env, name_of(item), text, NAME_BYTES);
	napi_close_handle_scope(env, scope);
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_$", *at))
			*text = '\0';
	return text;
}

static void add_children(struct search *search, const struct v8_graph_node *node, uint32_t parent,
			 bool only_functions)
{
	for (int i = 0, count = v8_node_edge_count(node); i < count; i++) {
		const struct v8_graph_edge *edge = v8_node_edge(node, i);

		if (v8_edge_type(edge) != V8_EDGE_WEAK && search->count < search->most &&
		    (!only_functions || v8_node_type(v8_edge_target(edge)) == V8_NODE_CLOSURE) &&
		    is_new(search, v8_edge_target(edge)))
			search->visits[search->count++] =
				(struct visit){ edge, parent,
						.bytes = v8_node_bytes(v8_edge_target(edge)) };
	}
}

/* Compiled code and the stack point straight at what they work on, past the variable that holds it.
 */
static bool is_detour(const struct search *search, uint32_t index)
{
	const struct v8_graph_node *node = v8_edge_target(search->visits[index].edge);
	int type = v8_node_type(node);
	char name[NAME_BYTES] = "";
	void *scope;

	if (type == V8_NODE_SYNTHETIC && napi_open_handle_scope(search->env, &scope) == 0) {
		hw_engine_text(search->env, v8_node_name(node), name, sizeof name);
		napi_close_handle_scope(search->env, scope);
	}
	return type == V8_NODE_CODE || type == V8_NODE_HIDDEN || type == V8_NODE_SHAPE ||
	       strcmp(name, "(Stack roots)") == 0 || strcmp(name, "(Handle scope)") == 0;
}

/*
 * Breadth first, and each way only once the better ones have been gone. Code that is running may be
 * held by the stack alone, and its variables by its functions.
 */
static void explore(struct search *search, const struct v8_graph_node *root)
{
	enum {
		PLAIN,
		DETOUR_TO_FUNCTION,
		DETOUR,
		WAYS
	};
	uint32_t next[WAYS] = { 1, 1, 1 };

	search->count = 1;
	is_new(search, root);
	add_children(search, root, 0, false);
	while (next[DETOUR] < search->count) {
		int way = PLAIN;

		while (next[way] == search->count)
			way++;

		uint32_t index = next[way]++;
		if (is_detour(search, index) == (way != PLAIN))
			add_children(search, v8_edge_target(search->visits[index].edge), index,
				     way == DETOUR_TO_FUNCTION);
	}
	for (uint32_t index = search->count; index-- > 1;)
		search->visits[search->visits[index].parent].bytes += search->visits[index].bytes;
}

/* A list or a tree repeats its steps, which then add nothing. */
static uint32_t extend(struct search *search, uint32_t before, enum hw_holder_step kind,
		       const char *name, bool closes)
{
	const struct chain *last = &search->chains[before];
	struct chain added = { before, last->depth + 1, { (char)kind }, .is_closed = closes };

	memcpy(added.step + 1, name, strlen(name));
	for (const struct chain *at = last; !closes && at->depth > 0;
	     at = &search->chains[at->before])
		if (strcmp(at->step, added.step) == 0)
			return (uint32_t)(at - search->chains);
	for (uint32_t index = search->chain_count; index-- > before + 1;)
		if (search->chains[index].before == before &&
		    search->chains[index].is_closed == closes &&
		    strcmp(search->chains[index].step, added.step) == 0)
			return index;
	if (search->chain_count == MOST_CHAINS || added.depth + !closes > HW_HOLDER_STEPS)
		return before;
	search->chains[search->chain_count] = added;
	return search->chain_count++;
}

/* The nearest variable says most, so each one begins a chain anew. */
static uint32_t follow_edge(struct search *search, uint32_t chain, const struct v8_graph_edge *edge)
{
	int type = v8_edge_type(edge);
	char name[NAME_BYTES];

	if (type != V8_EDGE_VARIABLE && type != V8_EDGE_PROPERTY)
		return chain;
	identifier_of(search->env, v8_edge_name, edge, name);
	if (type == V8_EDGE_VARIABLE && *name && strcmp(name, "this") != 0)
		return extend(search, 0, HW_HOLDER_VARIABLE, name, false);
	/* Where an EventEmitter keeps them. */
	return strcmp(name, "_events") == 0 ? extend(search, chain, HW_HOLDER_LISTENERS, "", false)
					    : chain;
}

static uint32_t chain_of(struct search *search, const struct visit *visit)
{
	const struct v8_graph_node *node = v8_edge_target(visit->edge);
	uint32_t chain = search->visits[visit->parent].chain;
	bool is_light = visit->bytes < HEAVY_BYTES;
	int type = v8_node_type(node);
	char name[NAME_BYTES] = "";

	if (search->chains[chain].is_closed)
		return chain;
	if (!is_light)
		chain = follow_edge(search, chain, visit->edge);
	if (type == V8_NODE_OBJECT)
		identifier_of(search->env, v8_node_name, node, name);

	bool is_plain =
		strcmp(name, "Object") == 0 ||
		(strcmp(name, "Array") == 0 && *search->chains[chain].step == HW_HOLDER_LISTENERS);
	if (*name && (is_light || !is_plain))
		chain = extend(search, chain, HW_HOLDER_OBJECT, name, is_light);
	else if (is_light && type == V8_NODE_CLOSURE)
		chain = extend(search, chain, HW_HOLDER_CLOSURE, "", true);
	else if (is_light && (type == V8_NODE_STRING || type == V8_NODE_JOINED_STRING ||
			      type == V8_NODE_SLICED_STRING))
		chain = extend(search, chain, HW_HOLDER_OBJECT, "string", true);
	search->chains[chain].objects += search->chains[chain].is_closed;
	return chain;
}

static void write_largest(struct search *search, int64_t pause_ns)
{
	for (int place = 0; place < WRITTEN_CHAINS; place++) {
		struct chain *largest = &search->chains[1];
		const char *steps[HW_HOLDER_STEPS];

		for (struct chain *chain = largest; chain < search->chains + search->chain_count;
		     chain++)
			largest = chain->bytes > largest->bytes ? chain : largest;
		for (const struct chain *at = largest; at->depth > 0;
		     at = &search->chains[at->before])
			steps[at->depth - 1] = at->step;

		const uint64_t numbers[] = { (uint64_t)pause_ns / 1000, HW_SWAP(largest->bytes, 0),
					     largest->objects };
		sigset_t before;
		if (!numbers[1] || !hw_frames_lock(&before))
			return;
		hw_encode_fields(hw_journal_encoder(), HW_RECORD_HOLDER, numbers, 3, steps,
				 largest->depth);
		hw_encoder_flush(hw_journal_encoder());
		hw_frames_unlock(&before);
	}
}

static void study(napi_env env, const struct v8_snapshot *snapshot, int64_t start_ns)
{
	uint32_t nodes = (uint32_t)v8_snapshot_node_count(snapshot);
	size_t slots = (size_t)4 << (31 - __builtin_clz(nodes | 1));
	struct search *search = calloc(1, sizeof *search);
	struct visit *visits = calloc(nodes + 1, sizeof *visits);
	const struct v8_graph_node **seen = calloc(slots, sizeof(void *));

	if (search && visits && seen) {
		search->env = env;
		search->visits = visits;
		search->most = nodes;
		search->seen = seen;
		search->seen_mask = slots - 1;
		search->chain_count = 1;
		explore(search, v8_snapshot_root(snapshot));
		for (struct visit *visit = visits + 1; visit < visits + search->count; visit++) {
			visit->chain = chain_of(search, visit);
			search->chains[visit->chain].bytes +=
				v8_node_bytes(v8_edge_target(visit->edge));
		}
		write_largest(search, hw_now_ns() - start_ns);
	}
	free(seen);
	free(visits);
	free(search);
}

void hw_holders_scan(void *env)
{
	int64_t start_ns = hw_now_ns();
	void *profiler = v8_profiler(v8_current_isolate()), *scope;

	if (napi_open_handle_scope(env, &scope) != 0)
		return;

	struct v8_snapshot *snapshot =
		(v8_take_snapshot ?: v8_take_snapshot_since_26)(profiler, NULL, NULL, true, false);
	if (snapshot) {
		study(env, snapshot, start_ns);
		v8_snapshot_delete(snapshot);
	}
	/* Or V8 would keep a table of every object, and follow each one that moves. */
	v8_forget_object_ids(profiler);
	napi_close_handle_scope(env, scope);
	/* The snapshot was several times the heap's size, and must not pass for the allocator's
	 * waste. */
	malloc_trim(0);
}
