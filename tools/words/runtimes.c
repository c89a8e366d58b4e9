/* What is said, and advised, where the memory is a language's and not the C programmer's. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "stats/runtimes.h"
#include "tools/words/allocators.h"

const struct hw_runtime_words hw_runtime_words[HW_RUNTIMES] = {
	[HW_GO] = { "Go",
		    "Take a heap profile with net/http/pprof and `go tool pprof`. GOMEMLIMIT makes "
		    "the collector work harder near a limit." },
	[HW_CPYTHON] = { "CPython",
			 "`python -X tracemalloc` names the lines that made its objects.",
			 "a dict, a list, a functools.cache, a global or a task",
			 "A cycle of references holds it: break that with a weakref or by clearing "
			 "an attribute, or call gc.collect() after each batch." },
	[HW_V8] = { "V8", "Compare two heap snapshots (`node --heapsnapshot-signal=SIGUSR2`). "
			  "--max-old-space-size bounds the heap." },
	[HW_JVM] = { "the JVM",
		     "The JVM fills its heap up to -Xmx before it must collect, so set that below "
		     "the limit. `jcmd PID GC.class_histogram` shows what is live, and "
		     "-XX:NativeMemoryTracking=summary with `jcmd PID VM.native_memory` the "
		     "rest." },
	[HW_RUBY] = { "Ruby",
		      "Watch GC.stat[:heap_live_slots], and compare two dumps from "
		      "ObjectSpace.dump_all.",
		      .collecting = "Lower RUBY_GC_MALLOC_LIMIT_MAX and "
				    "RUBY_GC_OLDMALLOC_LIMIT_MAX to collect sooner." },
	[HW_PHP] = { "PHP", "Log memory_get_usage() between steps, or take a profile with the "
			    "memprof extension." },
	[HW_DOTNET] = { ".NET",
			"Compare two dumps from dotnet-gcdump. DOTNET_GCHeapHardLimit bounds the "
			"heap." },
	[HW_PERL] = { "Perl",
		      "Compare two dumps from Devel::MAT, and look for cycles of references "
		      "with Devel::Cycle." },
	[HW_LUA] = { "Lua",
		     "Log collectgarbage(\"count\") after a full collectgarbage() between steps, "
		     "and look for tables that only grow.",
		     .collecting = "A lower pause, as in collectgarbage(\"setpause\", 120), "
				   "collects sooner." },
};

static const struct hw_runtime_words *words_of(const struct hw_profile *profile)
{
	return &hw_runtime_words[profile->recording->facts[HW_FACT_RUNTIME] % HW_RUNTIMES];
}

void hw_advise_on_runtime(struct hw_telling *telling, enum hw_runtime runtime)
{
	/* Where its counters are read, the Java heap has findings of its own. */
	if (runtime == HW_JVM && telling->verdict->managed.known) {
		hw_line(&telling->advice,
			"Look for direct ByteBuffers or class loaders that are kept: -Xmx does not "
			"bound them, but -XX:MaxDirectMemorySize and -XX:MaxMetaspaceSize do. With "
			"-XX:NativeMemoryTracking=summary, `jcmd PID VM.native_memory` shows which "
			"it is.");
		return;
	}
	hw_line(&telling->advice, "%s%s",
		telling->finding->growing ? "This may be a leak of its objects. " : "",
		hw_runtime_words[runtime].advice);
}

/* A script's line answers for the native library that it called, but the fault may be that one's.
 */
static struct hw_name suspect_library(const struct hw_telling *telling)
{
	const struct hw_profile *profile = telling->profile;
	struct hw_stack_place place = { 0 };
	const struct hw_call *call =
		hw_stack_next(profile->attribution, telling->finding->sites->stack, &place);
	const struct hw_module_identity *module = hw_frame_module(profile->recording, call->frame);
	struct hw_name words = { "" };

	if (!module->named && !strstr(module->path, "/lib-dynload/"))
		snprintf(words.text, sizeof words.text,
			 " If none is kept, %.70s in %.60s may leak, or need a call to close or "
			 "free.",
			 hw_call_name(profile->recording, call).text, call->module);
	return words;
}

static void advise_on_script(struct hw_telling *telling, const char *holders)
{
	const struct hw_finding *finding = telling->finding;

	if (finding->cause == HW_CHURN) {
		telling->advice.count = 0;
		hw_line(&telling->advice,
			"Have %s make fewer objects: reuse results, or work on many values in one "
			"call. `heapwhy churn` shows the rates, by line or module.",
			telling->culprit.text);
	}
	/* The advice for the others is the same in any language. */
	if (finding->cause != HW_LEAK || finding->kind != HW_NEVER_FREED)
		return;
	if (finding->live.refiller == HW_REFILLER_FIRST)
		hw_sum_up(telling, " Python reuses freed dicts, lists and tuples unseen, so the "
				   "code that leaks them may be elsewhere.");
	if (finding->live.refiller == HW_REFILLER_SECOND)
		hw_line(&telling->evidence,
			"Python reuses freed dicts, lists and tuples unseen. So what is charged to "
			"%s, which makes many temporaries, may be this code's too.",
			hw_call_name(telling->profile->recording, finding->sites[1].call).text);
	telling->advice.count = 0;
	hw_line(&telling->advice,
		"Find what keeps the objects that %s makes: %s. Remove those that are done with, "
		"or give it a bound and evict.%s",
		telling->culprit.text, holders, suspect_library(telling).text);
	if (!telling->verdict->death.killed)
		hw_line(&telling->advice,
			"A cache that is still filling looks the same. If this is "
			"one, record until it should be full.");
}

static void tell_java_heap(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_managed *heap = &telling->verdict->managed;
	const struct hw_recording *recording = telling->profile->recording;
	const struct hw_words pid =
		recording->ending == HW_ENDED_EXIT || telling->verdict->death.killed
			? hw_words("PID")
			: hw_words("%ju", (uintmax_t)recording->facts[HW_FACT_PID]);

	telling->advice.count = 0;
	if (finding->cause == HW_LEAK && heap->seconds_left >= 0)
		hw_line(&telling->evidence,
			"That is what its collections left. -Xmx leaves %s for objects that last, "
			"which %s. OutOfMemoryError follows.",
			HW_BYTES(heap->limit_bytes),
			heap->at_limit ? "is full"
				       : hw_words("will be full in %s at this rate",
						  HW_SECONDS(heap->seconds_left))
						 .text);
	if (heap->unproven_seconds > telling->verdict->seconds / 3)
		hw_line(&telling->evidence,
			"The old generation was not collected in the last %s, so some of it may be "
			"garbage. `jcmd %s GC.run` settles that.",
			HW_SECONDS(heap->unproven_seconds), pid.text);
	hw_line(&telling->advice,
		"Run `jcmd %s GC.class_histogram` %s, to name the class that "
		"grows. `jcmd %s GC.heap_dump FILE` shows what holds it.",
		pid.text,
		finding->cause == HW_WORKLOAD ? "under a low and a high load"
					      : "twice, a minute apart",
		pid.text);
}

static void tell_javas_native(struct hw_telling *telling)
{
	const struct hw_managed *heap = &telling->verdict->managed;
	double collections = heap->minor_count + heap->major_count;

	hw_line(&telling->evidence,
		"This is native memory, outside the Java heap and -Xmx. A collection frees it only "
		"if nothing refers to "
		"the Java object that owns it. There %s %s in this time.",
		collections == 1 ? "was" : "were",
		collections > 0 ? HW_COUNT(collections) : "none");
	telling->advice.count = 0;
	hw_line(&telling->advice,
		"Release what %s allocates when it is done with: call end() or close() on its Java "
		"object, or use try-with-resources.",
		telling->culprit.text);
}

/* An interpreter whose frames are not read may have called it, to make objects of the app's. */
static void tell_extension(struct hw_telling *telling)
{
	const struct hw_profile *profile = telling->profile;
	struct hw_stack_place place = { 0 };
	enum hw_runtime runtime = HW_NO_RUNTIME;

	for (const struct hw_call *call;
	     !runtime &&
	     (call = hw_stack_next(profile->attribution, telling->finding->sites->stack, &place));)
		runtime = hw_runtime_of(call->module, NULL, 0);
	if (runtime <= HW_JVM || telling->finding->cause > HW_CACHE ||
	    telling->verdict->retention.scanned)
		return;
	hw_line(&telling->evidence,
		"%s called it, so these may be the app's objects. The app's own frames were not "
		"seen.",
		hw_runtime_words[runtime].name);
	telling->advice.count = 0;
	hw_line(&telling->advice, "%s", hw_runtime_words[runtime].advice);
}

static void tell_garbage(struct hw_telling *telling, const struct hw_runtime_words *runtime)
{
	if (telling->finding->cause != HW_WORKLOAD || !telling->finding->live.may_be_garbage ||
	    !runtime->collecting)
		return;
	telling->advice.count = 0;
	hw_line(&telling->advice, "This may be garbage that waits for %s's collector. %s",
		runtime->name, runtime->collecting);
}

void hw_tell_runtime(struct hw_telling *telling)
{
	const struct hw_finding *finding = telling->finding;
	const struct hw_call *call = finding->site_count ? finding->sites->call : NULL;

	bool is_java = telling->verdict->managed.runtime == HW_JVM && finding->cause <= HW_WORKLOAD;

	if (is_java && finding->live.is_managed)
		return tell_java_heap(telling);
	if (!call || finding->cause == HW_NON_HEAP || finding->cause == HW_ALLOCATOR)
		return;

	const struct hw_module_identity *module =
		hw_frame_module(telling->profile->recording, call->frame);
	if (module->named) {
		tell_garbage(telling, words_of(telling->profile));
		if (words_of(telling->profile)->holders && !telling->verdict->retention.scanned)
			advise_on_script(telling, words_of(telling->profile)->holders);
		return;
	}

	enum hw_runtime runtime = hw_runtime_of(hw_module_name(module), call->function, 0);
	if (is_java && finding->live.may_be_garbage && finding->cause == HW_LEAK)
		hw_sum_up(telling, " There was no collection, so it may be owned by garbage: see "
				   "whether `jcmd PID GC.run` frees it.");
	if (!runtime && is_java)
		tell_javas_native(telling);
	if (!runtime)
		return tell_extension(telling);
	hw_line(&telling->evidence,
		"%s is a function of %s itself, which allocates for the app. The app's own "
		"frames were not seen.",
		telling->culprit.text, hw_runtime_words[runtime].name);
	if (finding->cause <= HW_CACHE && !telling->verdict->retention.scanned) {
		telling->advice.count = 0;
		hw_advise_on_runtime(telling, runtime);
	}
	tell_garbage(telling, &hw_runtime_words[runtime]);
}

static void tell_pinned(struct hw_telling *telling)
{
	hw_line(&telling->evidence,
		"%s gives back an arena only when all of its objects are gone, and never moves "
		"one. "
		"New objects will reuse the space.",
		words_of(telling->profile)->name);
}

static void advise_on_survivors(struct hw_telling *telling)
{
	hw_line(&telling->advice,
		"Do the work that makes the temporaries in smaller batches, or in a child process. "
		"Or "
		"have %s make what lasts before or after that work, and not in between.",
		telling->culprit.text);
}

const struct hw_allocator_words hw_pool_words = {
	.pinned_place = "in the interpreter's arenas",
	.rebuilding = "by way of a file or a string, and drop the originals",
	.tell_pinned = tell_pinned,
	.advise_on_survivors = advise_on_survivors,
};
