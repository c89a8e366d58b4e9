/* The library as the N-API addon that alloc/node/agent.cjs loads. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "alloc/base/host.h"
#include "alloc/base/state.h"
#include "alloc/node/buffers.h"
#include "alloc/node/heaps.h"
#include "alloc/node/marking.h"
#include "alloc/node/names.h"
#include "alloc/sampling/sampler.h"

static const struct hw_runtime_hooks runtime = { .rename = hw_buffers_rename };

static bool start(napi_env env, napi_value script, napi_value make_buffer)
{
	static bool started;
	char path[PATH_MAX];

	if (HW_SWAP(started, true))
		return hw_heaps_attach(env);
	hw_script_names_init(hw_engine_text(env, script, path, sizeof path));
	HW_STORE(hw_sampler_runtime, &runtime);
	hw_budget_halve(&hw_sampler_budget, hw_now_ns() - hw_sampler_origin_ns);
	hw_buffers_init(env, make_buffer);
	if (hw_heaps_attach(env))
		return true;
	hw_say("JavaScript is not sampled, because V8's sampler is in use, as by --heap-prof");
	return false;
}

static napi_value attach(napi_env env, napi_call call)
{
	int64_t start_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	napi_value arguments[2], result = NULL;
	size_t count = sizeof arguments / sizeof(void *);
	bool started = napi_get_cb_info(env, call, &count, arguments, NULL, NULL) == 0 &&
		       HW_LOAD(hw_tracking) && hw_host.bypass == HW_BYPASS_NONE &&
		       start(env, arguments[0], arguments[1]);

	hw_budget_charge_aside(&hw_sampler_budget, hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
	napi_create_uint32(env, started ? HW_TICK_MS : 0, &result);
	return result;
}

static napi_value tick(napi_env env, napi_call call)
{
	napi_value result = NULL;

	(void)call;
	napi_get_boolean(env, hw_heaps_tick(), &result);
	return result;
}

static napi_value is_marking(napi_env env, napi_call call)
{
	napi_value result = NULL;

	(void)call;
	napi_get_boolean(env, hw_marking_is_for(v8_current_isolate()), &result);
	return result;
}

static void offer(napi_env env, napi_value exports, const char *name, napi_callback *callback)
{
	napi_value function;

	if (napi_create_function(env, name, strlen(name), callback, NULL, &function) == 0)
		napi_set_named_property(env, exports, name, function);
}

HW_EXPORT napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
	napi_value exact;

	if (!hw_engine_is_known() ||
	    napi_get_boolean(env, hw_settings.mode == HW_MODE_EXACT, &exact) != 0)
		return exports;
	offer(env, exports, "attach", attach);
	offer(env, exports, "tick", tick);
	offer(env, exports, "isMarking", is_marking);
	napi_set_named_property(env, exports, "exact", exact);
	return exports;
}
