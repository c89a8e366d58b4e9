/*
 * alloc/node/engine.h: the part of N-API and of V8's public C++ interface that the agent uses.
 *
 * The references are weak, so the library loads into any program and needs no header of Node's.
 * A mangled name fixes a function's parameters but not the layout of a structure, so nothing here
 * may be called unless hw_engine_is_known. A v8::Local is one pointer, and is also a napi_value.
 */
#pragma once
#include "alloc/base/base.h"

#define HW_V8(name) __asm__(name) HW_WEAK

typedef struct napi_env *napi_env;
typedef struct napi_value *napi_value;
typedef struct napi_call *napi_call;
typedef napi_value napi_callback(napi_env env, napi_call call);

/* Each returns 0 for success. */
HW_WEAK int napi_add_env_cleanup_hook(napi_env env, void (*hook)(void *), void *context);
HW_WEAK int napi_call_function(napi_env env, napi_value self, napi_value function, size_t count,
			       const napi_value *arguments, napi_value *result);
HW_WEAK int napi_close_handle_scope(napi_env env, void *scope);
HW_WEAK int napi_create_arraybuffer(napi_env env, size_t bytes, void **data, napi_value *result);
HW_WEAK int napi_create_function(napi_env env, const char *name, size_t length,
				 napi_callback *callback, void *data, napi_value *result);
HW_WEAK int napi_create_uint32(napi_env env, uint32_t value, napi_value *result);
HW_WEAK int napi_get_boolean(napi_env env, bool value, napi_value *result);
HW_WEAK int napi_get_cb_info(napi_env env, napi_call call, size_t *count, napi_value *arguments,
			     napi_value *self, void **data);
HW_WEAK int napi_get_value_string_utf8(napi_env env, napi_value value, char *text, size_t capacity,
				       size_t *length);
HW_WEAK int napi_open_handle_scope(napi_env env, void **scope);
HW_WEAK int napi_set_named_property(napi_env env, napi_value object, const char *name,
				    napi_value value);

struct v8_isolate;

/* These two have room for the fields that later versions add at the end. */
struct v8_heap_statistics {
	size_t total, executable, physical, available, used, limit, malloced, external, later[32];
};

struct v8_space_statistics {
	const char *name;
	size_t size, used, available, physical, later[8];
};

struct v8_vector {
	char *begin, *end, *capacity;
};

/* v8::AllocationProfile: a tree of calls, and the samples that belong to its nodes. */
struct v8_node {
	napi_value name, script_name;
	int script_id, start_position, line, column; /* of the function's start */
	uint32_t id;
	struct v8_vector children;
};

struct v8_sample {
	uint32_t node_id;
	size_t size;
	unsigned count;
	uint64_t ordinal;
};

struct v8_profile {
	const struct v8_profile_methods {
		const struct v8_node *(*root)(struct v8_profile *);
		const struct v8_vector *(*samples)(struct v8_profile *);
		void (*destroy)(struct v8_profile *), (*release)(struct v8_profile *);
	} * methods;
};

struct v8_location {
	int line, column; /* from 0 */
};

/* v8::JobTask and v8::JobHandle. A class with a virtual destructor has two entries for it. */
struct v8_job_task_methods {
	bool (*destroy)(void *), (*release)(void *);
	void (*run)(void *task, void *delegate);
	size_t (*most_helpers)(void *task, size_t running);
};

struct v8_job {
	const struct {
		void (*destroy)(struct v8_job *), (*release)(struct v8_job *);
		void (*wake_helpers)(struct v8_job *);
	} * methods;
};

/* A std::unique_ptr is passed by its address, and returned in memory, as so large a struct is. */
struct v8_returned_pointer {
	void *pointer, *unused[3];
};

enum {
	V8_PRIORITY_USER_BLOCKING = 2,
	V8_MEASURE_EAGERLY = 1,
	V8_SAMPLING_FORCES_COLLECTION = 1,
	V8_SAMPLING_KEEPS_COLLECTED = 2 | 4,
	V8_COLLECTION_MINOR = 1 | 2,
	V8_COLLECTION_MAJOR = 4,
	V8_COLLECTION_MARKING = 8, /* begins */
	/* Lines and names, whatever context each frame is in. */
	V8_TRACE_OPTIONS = 1 | 4 | 8 | 256,
};

typedef void v8_interrupt(struct v8_isolate *isolate, void *context);
typedef void v8_collection_hook(struct v8_isolate *isolate, int type, int flags, void *context);
#define V8_HOOK "EPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_"

const char *v8_version(void) HW_V8("_ZN2v82V810GetVersionEv");
struct v8_isolate *v8_current_isolate(void) HW_V8("_ZN2v87Isolate10GetCurrentEv");
/* The one call that another thread may make. */
void v8_request_interrupt(struct v8_isolate *, v8_interrupt *, void *context)
	HW_V8("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");
void v8_add_prologue(struct v8_isolate *, v8_collection_hook *, void *context, int types)
	HW_V8("_ZN2v87Isolate21AddGCPrologueCallback" V8_HOOK "S2_");
void v8_add_epilogue(struct v8_isolate *, v8_collection_hook *, void *context, int types)
	HW_V8("_ZN2v87Isolate21AddGCEpilogueCallback" V8_HOOK "S2_");
void v8_remove_prologue(struct v8_isolate *, v8_collection_hook *, void *context)
	HW_V8("_ZN2v87Isolate24RemoveGCPrologueCallback" V8_HOOK);
void v8_remove_epilogue(struct v8_isolate *, v8_collection_hook *, void *context)
	HW_V8("_ZN2v87Isolate24RemoveGCEpilogueCallback" V8_HOOK);
void v8_heap_statistics(struct v8_isolate *, struct v8_heap_statistics *)
	HW_V8("_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE");
/* False past the last space. */
bool v8_space_statistics(struct v8_isolate *, struct v8_space_statistics *, size_t index)
	HW_V8("_ZN2v87Isolate22GetHeapSpaceStatisticsEPNS_19HeapSpaceStatisticsEm");

napi_value v8_current_context(struct v8_isolate *) HW_V8("_ZN2v87Isolate17GetCurrentContextEv");
void *node_environment(napi_value context)
	HW_V8("_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE");
void *node_platform(void *environment)
	HW_V8("_ZN4node23GetMultiIsolatePlatformEPNS_11EnvironmentE");
struct v8_returned_pointer v8_new_job(void *platform, int priority, const void **task,
				      size_t helpers)
	HW_V8("_ZN2v88platform19NewDefaultJobHandleEPNS_8PlatformENS_12TaskPriorityESt10unique_ptr"
	      "INS_7JobTaskESt14default_deleteIS5_EEm");
bool v8_measure_memory(struct v8_isolate *, const void **delegate, int execution)
	HW_V8("_ZN2v87Isolate13MeasureMemoryESt10unique_ptrINS_21MeasureMemoryDelegateE"
	      "St14default_deleteIS2_EENS_22MeasureMemoryExecutionE");

void *v8_profiler(struct v8_isolate *) HW_V8("_ZN2v87Isolate15GetHeapProfilerEv");
bool v8_start_sampling(void *profiler, uint64_t interval_bytes, int depth, int flags)
	HW_V8("_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE");
void v8_stop_sampling(void *profiler) HW_V8("_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv");
struct v8_profile *v8_take_profile(void *profiler)
	HW_V8("_ZN2v812HeapProfiler20GetAllocationProfileEv");

/* v8::HeapSnapshot, and the nodes and edges of its graph. */
struct v8_snapshot;
struct v8_graph_node;
struct v8_graph_edge;

enum {
	V8_EDGE_VARIABLE = 0,
	V8_EDGE_PROPERTY = 2,
	V8_EDGE_WEAK = 6,
	V8_NODE_HIDDEN = 0,
	V8_NODE_STRING = 2,
	V8_NODE_OBJECT = 3,
	V8_NODE_CODE = 4,
	V8_NODE_CLOSURE = 5,
	V8_NODE_SYNTHETIC = 9,
	V8_NODE_JOINED_STRING = 10,
	V8_NODE_SLICED_STRING = 11,
	V8_NODE_SHAPE = 14,
};

#define V8_TAKE_SNAPSHOT "_ZN2v812HeapProfiler16TakeHeapSnapshotEPNS_15ActivityControlEPNS0_"
typedef struct v8_snapshot *v8_snapshot_taker(void *profiler, void *control, void *resolver,
					      bool hides_internals, bool captures_numbers);
v8_snapshot_taker v8_take_snapshot HW_V8(V8_TAKE_SNAPSHOT "18ObjectNameResolverEbb");
v8_snapshot_taker v8_take_snapshot_since_26 HW_V8(V8_TAKE_SNAPSHOT "19ContextNameResolverEbb");
void v8_forget_object_ids(void *profiler) HW_V8("_ZN2v812HeapProfiler14ClearObjectIdsEv");
void v8_snapshot_delete(struct v8_snapshot *) HW_V8("_ZN2v812HeapSnapshot6DeleteEv");
int v8_snapshot_node_count(const struct v8_snapshot *)
	HW_V8("_ZNK2v812HeapSnapshot13GetNodesCountEv");
const struct v8_graph_node *v8_snapshot_root(const struct v8_snapshot *)
	HW_V8("_ZNK2v812HeapSnapshot7GetRootEv");
int v8_node_type(const struct v8_graph_node *) HW_V8("_ZNK2v813HeapGraphNode7GetTypeEv");
napi_value v8_node_name(const void *node) HW_V8("_ZNK2v813HeapGraphNode7GetNameEv");
size_t v8_node_bytes(const struct v8_graph_node *)
	HW_V8("_ZNK2v813HeapGraphNode14GetShallowSizeEv");
int v8_node_edge_count(const struct v8_graph_node *)
	HW_V8("_ZNK2v813HeapGraphNode16GetChildrenCountEv");
const struct v8_graph_edge *v8_node_edge(const struct v8_graph_node *, int index)
	HW_V8("_ZNK2v813HeapGraphNode8GetChildEi");
int v8_edge_type(const struct v8_graph_edge *) HW_V8("_ZNK2v813HeapGraphEdge7GetTypeEv");
napi_value v8_edge_name(const void *edge) HW_V8("_ZNK2v813HeapGraphEdge7GetNameEv");
const struct v8_graph_node *v8_edge_target(const struct v8_graph_edge *)
	HW_V8("_ZNK2v813HeapGraphEdge9GetToNodeEv");

napi_value v8_current_trace(struct v8_isolate *, int depth, int options)
	HW_V8("_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE");
int v8_trace_depth(napi_value trace) HW_V8("_ZNK2v810StackTrace13GetFrameCountEv");
napi_value v8_trace_frame(napi_value trace, struct v8_isolate *, unsigned index)
	HW_V8("_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj");
napi_value v8_frame_function(napi_value frame) HW_V8("_ZNK2v810StackFrame15GetFunctionNameEv");
napi_value v8_frame_script(napi_value frame) HW_V8("_ZNK2v810StackFrame13GetScriptNameEv");
struct v8_location v8_frame_location(napi_value frame) HW_V8("_ZNK2v810StackFrame11GetLocationEv");

bool hw_engine_is_node(void);
/* Whether it is a version whose layouts are those above, and has every function. */
bool hw_engine_is_known(void);
/* Whether it has every function for a snapshot, too. */
bool hw_engine_takes_snapshots(void);
/* From one element of a profile's samples to the next. */
size_t hw_engine_sample_bytes(void);
/* Copies a string, which may be null, cutting it to fit. */
const char *hw_engine_text(napi_env env, napi_value string, char *text, size_t capacity);
