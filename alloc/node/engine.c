#include "alloc/node/engine.h"

#include <stdlib.h>
#include <string.h>

/*
 * V8 11.3 is Node.js 20's; before it, collected objects could not be sampled. 14.1 is 25's,
 * and 14.6 is 26's, whose samples have one more field.
 */
#define OLDEST_V8 1103
#define LAST_V8_WITH_SHORT_SAMPLES 1401
#define NEWEST_V8 1406

static long version(void)
{
	char *dot;
	long major = strtol(v8_version(), &dot, 10);

	return 100 * major + strtol(dot + 1, NULL, 10);
}

size_t hw_engine_sample_bytes(void)
{
	return sizeof(struct v8_sample) + (version() == NEWEST_V8 ? sizeof(uint64_t) : 0);
}

bool hw_engine_is_node(void)
{
	return v8_version && napi_create_function && strstr(v8_version(), "-node.");
}

bool hw_engine_is_known(void)
{
	long number = hw_engine_is_node() ? version() : 0;

	return ((number >= OLDEST_V8 && number <= LAST_V8_WITH_SHORT_SAMPLES) ||
		number == NEWEST_V8) &&
	       v8_current_isolate && v8_request_interrupt && v8_add_prologue && v8_add_epilogue &&
	       v8_remove_prologue && v8_remove_epilogue && v8_heap_statistics &&
	       v8_space_statistics && v8_profiler && v8_start_sampling && v8_stop_sampling &&
	       v8_take_profile && v8_current_trace && v8_trace_depth && v8_trace_frame &&
	       v8_frame_function && v8_frame_script && v8_frame_location && v8_current_context &&
	       node_environment && node_platform && v8_new_job && v8_measure_memory;
}

bool hw_engine_takes_snapshots(void)
{
	return (v8_take_snapshot || v8_take_snapshot_since_26) && v8_forget_object_ids &&
	       v8_snapshot_delete && v8_snapshot_node_count && v8_snapshot_root && v8_node_type &&
	       v8_node_name && v8_node_bytes && v8_node_edge_count && v8_node_edge &&
	       v8_edge_type && v8_edge_name && v8_edge_target;
}

const char *hw_engine_text(napi_env env, napi_value string, char *text, size_t capacity)
{
	if (napi_get_value_string_utf8(env, string, text, capacity, NULL) != 0)
		*text = '\0';
	return text;
}
