#include "alloc/node/buffers.h"

#include <sys/param.h>

#include "alloc/node/heaps.h"
#include "alloc/node/names.h"

#define PROBE_BYTES 40009
/* Smaller ones live in V8's heap, and are moved out of it at moments when no stack can be taken. */
#define LEAST_BYTES 65
#define NATIVE_DEPTH 8
#define KEYED_FRAMES 24
/* Past the last of V8's frames, what looks like a frame pointer may lead anywhere. */
#define MOST_STACK_BYTES (64 << 10)

/* In a frame of V8's, from its frame pointer. They only key a cache, so an error costs a name. */
#define RETURN_OFFSET 8
#define CONTEXT_OFFSET 8   /* this and the next are below it; a stub has an even number here */
#define BYTECODE_OFFSET 32 /* and the place in it is the word below */

/*
 * The call within BackingStore::Allocate, which newer versions do not export, and the one that it
 * leads to. The second tells the block itself from what a collection on the way allocates.
 */
static uint32_t allocating_frames[2], allocating_depth;
/* Where every call from interpreted code returns to, whatever the function. */
static uintptr_t interpreter_ip;
static __thread struct hw_trace *probe;

/* Moves to the caller's frame, and gives the address at which that goes on. */
static bool step(uintptr_t *bp, uintptr_t *ip)
{
	uintptr_t below = *bp;

	return below - (uintptr_t)&below < MOST_STACK_BYTES &&
	       hw_walk_peek(below + RETURN_OFFSET, ip) && hw_walk_peek(below, bp) && *bp > below;
}

/* The first function above the probe is the agent's, which has never run before. */
static uintptr_t find_interpreter(uintptr_t bp)
{
	uintptr_t ip, context;

	for (int i = 0; i < KEYED_FRAMES && step(&bp, &ip); i++)
		if (hw_walk_peek(bp - CONTEXT_OFFSET, &context) && context & 1)
			return ip;
	return 0;
}

/* The same for the same places in the code, within an epoch. 0 if it cannot be told. */
static uint64_t key_of(uintptr_t bp, uint64_t epoch)
{
	uint64_t key = epoch;
	int depth = 0;

	for (uintptr_t words[3] = { 0 }; depth < KEYED_FRAMES && step(&bp, words); depth++) {
		bool interpreted = words[0] == HW_LOAD(interpreter_ip) &&
				   hw_walk_peek(bp - BYTECODE_OFFSET, &words[1]) &&
				   hw_walk_peek(bp - BYTECODE_OFFSET - 8, &words[2]);

		for (int i = 0; i < (interpreted ? 3 : 1); i++) {
			key = (key ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
			key ^= key >> 32;
		}
	}
	return depth >= 2 && HW_LOAD(interpreter_ip) ? key : 0;
}

/* Makes the next block of the probe's size a sample. Exact mode has no credit, and needs none. */
static void await_probe(struct hw_trace *trace)
{
	trace->depth = 0;
	probe = trace;
	hw_thread.probes = true;
	if (hw_thread.interval_bytes > 0)
		hw_thread.credit_bytes = PROBE_BYTES;
}

/* JavaScript and N-API reach that function by different ways, so their stacks part just there. */
void hw_buffers_init(napi_env env, napi_value make)
{
	struct hw_trace native, script;
	napi_value bytes, buffer;
	uint32_t shared = 0;

	if (napi_create_uint32(env, PROBE_BYTES, &bytes) != 0)
		return;
	await_probe(&native);
	napi_create_arraybuffer(env, PROBE_BYTES, NULL, &buffer);
	await_probe(&script);
	napi_call_function(env, make, make, 1, &bytes, &buffer);
	probe = NULL;
	hw_thread.probes = false;

	uint32_t depth = MIN(MIN(native.depth, script.depth), NATIVE_DEPTH);
	while (shared < depth && native.frames[shared] == script.frames[shared])
		shared++;
	if (shared < 2 || shared == depth)
		return;
	memcpy(allocating_frames, native.frames + shared - 2, sizeof allocating_frames);
	/* Blocks that are not zeroed come by another way, which may be a call longer. */
	HW_STORE(allocating_depth, shared + 1);
}

static bool is_for_buffer(const struct hw_trace *trace)
{
	for (uint32_t i = 1; i < MIN(trace->depth, HW_LOAD(allocating_depth)); i++)
		if (memcmp(trace->frames + i - 1, allocating_frames, sizeof allocating_frames) == 0)
			return true;
	return false;
}

static uint32_t frame_of(napi_env env, napi_value frame)
{
	char function[256], script[1024];
	struct v8_location location = v8_frame_location(frame);

	return hw_script_frame(&(struct hw_script_call){
		.function =
			hw_engine_text(env, v8_frame_function(frame), function, sizeof function),
		.script = hw_engine_text(env, v8_frame_script(frame), script, sizeof script),
		.line = (uint32_t)(location.line + 1),
		.column = (uint32_t)(location.column + 1),
	});
}

static void ask_engine(napi_env env, struct hw_buffer_stack *stack)
{
	struct v8_isolate *isolate = v8_current_isolate();
	void *scope;

	stack->depth = 0;
	if (napi_open_handle_scope(env, &scope) != 0)
		return;

	napi_value trace = v8_current_trace(isolate, HW_BUFFER_DEPTH, V8_TRACE_OPTIONS);
	int depth = trace ? MIN(v8_trace_depth(trace), HW_BUFFER_DEPTH) : 0;
	for (int i = 0; i < depth; i++) {
		uint32_t frame = frame_of(env, v8_trace_frame(trace, isolate, (unsigned)i));

		if (frame)
			stack->frames[stack->depth++] = frame;
	}
	napi_close_handle_scope(env, scope);
}

static void take_script_stack(struct hw_buffer_stacks *stacks, struct hw_trace *trace)
{
	uint64_t key = key_of(trace->last_bp, stacks->epoch);
	struct hw_buffer_stack *stack = &stacks->known[key % HW_BUFFER_STACKS];

	stacks->asking = true;
	if (!key || stack->key != key)
		ask_engine(stacks->env, stack);
	stacks->asking = false;
	stack->key = key;
	/* With no JavaScript running, as when a socket is read, the native stack stays. */
	if (stack->depth == 0)
		return;
	trace->depth = stack->depth;
	trace->truncated = stack->depth == HW_BUFFER_DEPTH;
	memcpy(trace->frames, stack->frames, sizeof stack->frames);
	hw_script_trace_seal(trace, false);
}

static void take_probe(const struct hw_trace *trace, size_t size)
{
	if (size == PROBE_BYTES) {
		*probe = *trace;
		HW_STORE(interpreter_ip, find_interpreter(trace->last_bp));
	} else if (probe->depth == 0) {
		await_probe(probe);
	}
}

void hw_buffers_rename(struct hw_trace *trace, size_t size, unsigned door)
{
	struct hw_buffer_stacks *stacks = hw_heaps_buffer_stacks();

	if (door)
		return;
	if (probe)
		take_probe(trace, size);
	else if (stacks && !stacks->asking && size >= LEAST_BYTES && is_for_buffer(trace))
		take_script_stack(stacks, trace);
}
