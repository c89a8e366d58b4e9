#include "alloc/node/buffers.h"

#include <sys/param.h>

#include "alloc/node/heaps.h"
#include "alloc/node/names.h"

#define PROBE_BYTES 40009
/* Smaller ones live in V8's heap, and are moved out of it at moments when no stack can be taken. */
#define LEAST_BYTES 65
#define NATIVE_DEPTH 8
#define SCRIPT_DEPTH 10

/* The call within BackingStore::Allocate, which newer versions do not export. */
static uint32_t allocating_frame;
static __thread struct hw_trace *probe;

/* Makes the next block of the probe's size a sample. Exact mode has no credit, and needs none. */
static void await_probe(struct hw_trace *trace)
{
	trace->depth = 0;
	probe = trace;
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

	uint32_t depth = MIN(MIN(native.depth, script.depth), NATIVE_DEPTH);
	while (shared < depth && native.frames[shared] == script.frames[shared])
		shared++;
	if (shared > 0 && shared < depth)
		HW_STORE(allocating_frame, native.frames[shared - 1]);
}

static bool is_for_buffer(const struct hw_trace *trace)
{
	for (uint32_t i = 0; i < MIN(trace->depth, NATIVE_DEPTH); i++)
		if (trace->frames[i] == HW_LOAD(allocating_frame))
			return true;
	return false;
}

static uint32_t frame_of(napi_env env, napi_value frame)
{
	char function[256], script[1024];

	return hw_script_frame(&(struct hw_script_call){
		.function =
			hw_engine_text(env, v8_frame_function(frame), function, sizeof function),
		.script = hw_engine_text(env, v8_frame_script(frame), script, sizeof script),
		.line = (uint32_t)(v8_frame_location(frame).line + 1),
	});
}

/* With no JavaScript running, as when a socket is read, the native stack stays. */
static void take_script_stack(napi_env env, struct hw_trace *trace)
{
	struct v8_isolate *isolate = v8_current_isolate();
	napi_value stack = v8_current_trace(isolate, SCRIPT_DEPTH, V8_TRACE_OPTIONS);
	int depth = stack ? v8_trace_depth(stack) : 0;

	if (depth == 0)
		return;
	trace->depth = 0;
	trace->truncated = depth == SCRIPT_DEPTH;
	for (int i = 0; i < depth; i++) {
		trace->frames[trace->depth] =
			frame_of(env, v8_trace_frame(stack, isolate, (unsigned)i));
		trace->depth += trace->frames[trace->depth] != 0;
	}
	hw_script_trace_seal(trace, false);
}

void hw_buffers_rename(struct hw_trace *trace, size_t size)
{
	napi_env env = hw_heaps_env();
	void *scope;

	if (probe && size == PROBE_BYTES)
		*probe = *trace;
	else if (probe && probe->depth == 0)
		await_probe(probe);
	if (probe || !env || size < LEAST_BYTES || !is_for_buffer(trace) ||
	    napi_open_handle_scope(env, &scope) != 0)
		return;
	take_script_stack(env, trace);
	napi_close_handle_scope(env, scope);
}
