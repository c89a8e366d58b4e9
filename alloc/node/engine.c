#include "alloc/node/engine.h"

#include <stdlib.h>
#include <string.h>

/* Node.js 20 to 24. Before them, V8 could not report the objects that it had collected. */
#define OLDEST_V8 11
#define NEWEST_V8 13

bool hw_engine_is_node(void)
{
	return v8_version && napi_create_function && strstr(v8_version(), "-node.");
}

bool hw_engine_is_known(void)
{
	long major = hw_engine_is_node() ? strtol(v8_version(), NULL, 10) : 0;

	return major >= OLDEST_V8 && major <= NEWEST_V8 && v8_current_isolate &&
	       v8_request_interrupt && v8_add_prologue && v8_add_epilogue && v8_remove_prologue &&
	       v8_remove_epilogue && v8_heap_statistics && v8_space_statistics && v8_profiler &&
	       v8_start_sampling && v8_stop_sampling && v8_take_profile && v8_current_trace &&
	       v8_trace_depth && v8_trace_frame && v8_frame_function && v8_frame_script &&
	       v8_frame_location;
}

const char *hw_engine_text(napi_env env, napi_value string, char *text, size_t capacity)
{
	if (napi_get_value_string_utf8(env, string, text, capacity, NULL) != 0)
		*text = '\0';
	return text;
}
