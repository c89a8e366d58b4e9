#include "tools/words/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/own_code.h"
#include "stats/verdict/parameters.h"
#include "tools/words/allocators.h"

static const struct hw_bypass_words bypasses[] = {
	[HW_BYPASS_OWN_MALLOC] = { "The program has its own allocator built in or "
				   "loaded first, so it did not allocate through heapwhy.",
				   "Build it with the system's malloc or with a shared "
				   "jemalloc, or use its own allocator's profiler." },
	[HW_BYPASS_JEMALLOC_FIRST] = { "jemalloc was loaded ahead of heapwhy, so the "
				       "program did not allocate through heapwhy.",
				       "Put -lheapwhy before -ljemalloc, or libheapwhy.so "
				       "first in LD_PRELOAD." },
	[HW_BYPASS_STATIC] = { "The program is statically linked, so heapwhy's library "
			       "could not be loaded into it.",
			       "Link it dynamically, and record again." },
	[HW_BYPASS_SETUID] = { "The program is setuid or setgid, so the loader would not "
			       "preload heapwhy's library.",
			       "Run it as the user that it would become, or record a copy "
			       "without that bit." },
	[HW_BYPASS_NOT_LOADED] = { "heapwhy's library was not recording in the program "
				   "that ran last.",
				   "Run the real program directly, as the user that it works as: a "
				   "launcher may clear LD_PRELOAD, change its user, or start a "
				   "static, setuid or 32-bit one." },
	[HW_BYPASS_FORBIDDEN] = { "heapwhy had no right to read the program's memory.",
				  "Watch it as root, or with CAP_SYS_PTRACE, to see into its "
				  "heap." },
	[HW_BYPASS_OTHER_LIBC] = { "The program does not run on 64-bit glibc, so heapwhy's library "
				   "cannot be loaded into it.",
				   "Build it for glibc, and record again." },
};

const struct hw_bypass_words *hw_bypass_in_words(const struct hw_recording *recording)
{
	return &bypasses[MIN(recording->facts[HW_FACT_BYPASSED], HW_BYPASS_OTHER_LIBC)];
}

void hw_sum_up(struct hw_telling *telling, const char *format, ...)
{
	size_t length = strlen(telling->summary);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(telling->summary + length, sizeof telling->summary - length, format, arguments);
	va_end(arguments);
}

static bool is_in_collected_heap(const struct hw_finding *finding)
{
	return finding && hw_finding_is_managed(finding);
}

/* The sentences repeat it, and the site's own line has it whole. */
static struct hw_name short_name(const struct hw_recording *recording, const struct hw_call *call)
{
	static const char unnamed[] = "(anonymous namespace)::";
	struct hw_name name = hw_call_name(recording, call);

	for (char *tag, *end; (tag = strstr(name.text, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end + 1) + 1);
	if (call && hw_frame_is_earlier(recording, call->frame))
		return (struct hw_name){ "code from before the attach" };
	/* As in (anonymous) or <lambda>, which tell nothing without their place. */
	if (call && call->file && call->line > 0 && strchr("(<", *name.text) &&
	    strspn(name.text + 1, "abcdefghijklmnopqrstuvwxyz") + 2 == strlen(name.text))
		snprintf(name.text, sizeof name.text, "the code at %.150s:%d", basename(call->file),
			 call->line);
	if (strncmp(name.text, unnamed, strlen(unnamed)) == 0)
		memmove(name.text, name.text + strlen(unnamed), sizeof name.text - strlen(unnamed));
	return name;
}

/*
 * An address in a library is nothing to look for, nor is one of many sites within it. The function
 * that the program called is.
 */
static struct hw_name name_culprit(const struct hw_profile *profile,
				   const struct hw_finding *finding)
{
	const struct hw_site *site = finding->sites;
	const struct hw_call *own = hw_own_call_of(profile->attribution, site),
			     *entry = hw_entry_call_of(profile->attribution, site);
	struct hw_name name = short_name(profile->recording, site->call);

	if (!entry || !own->function)
		return name;
	/* In a script that is often a decorator. */
	if (!hw_frame_module(profile->recording, entry->frame)->named &&
	    (!site->call->function || (entry->function && hw_is_spread(finding))))
		snprintf(name.text, sizeof name.text, "%.90s",
			 entry->function ? short_name(profile->recording, entry).text
					 : site->call->module);

	size_t length = strnlen(name.text, 90);
	snprintf(name.text + length, sizeof name.text - length, " (called from %.90s)",
		 short_name(profile->recording, own).text);
	return name;
}

static void begin(struct hw_telling *telling, const struct hw_profile *profile,
		  const struct hw_verdict *verdict, const struct hw_finding *finding)
{
	*telling = (struct hw_telling){
		.profile = profile,
		.verdict = verdict,
		.finding = finding,
		.culprit = finding && finding->site_count ? name_culprit(profile, finding)
			   : is_in_collected_heap(finding) && verdict->managed.runtime == HW_JVM
				   ? (struct hw_name){ "the Java heap" }
			   : hw_recording_arrival(profile->recording) == HW_WATCHED
				   ? hw_watched_culprit(profile, verdict, finding)
				   : (struct hw_name){ "unidentified code" },
	};
}

static void tell_finding(struct hw_telling *telling)
{
	static void (*const tellers[HW_HEALTHY])(struct hw_telling *) = {
		hw_tell_leak,      hw_tell_cache,    hw_tell_workload, hw_tell_fragmentation,
		hw_tell_allocator, hw_tell_non_heap, hw_tell_churn,
	};
	const struct hw_finding *finding = telling->finding;
	const struct hw_verdict *verdict = telling->verdict;

	tellers[finding->cause](telling);
	if (hw_recording_arrival(telling->profile->recording) == HW_WATCHED &&
	    !is_in_collected_heap(finding))
		hw_tell_watched(telling);
	hw_tell_runtime(telling);
	if (finding->cause <= HW_WORKLOAD && finding->live.outgrows_heap)
		hw_sum_up(telling, " The heap as a whole grew far less, so some frees may have "
				   "gone unseen. `heapwhy run` sees them all.");
	if (finding->cause != HW_LEAK && finding->bytes_per_operation > 0)
		hw_line(&telling->evidence, "That is %s per operation, over %s operations.",
			HW_BYTES(finding->bytes_per_operation), HW_COUNT(verdict->operations));
	if (finding->label_count > 0)
		hw_line(&telling->evidence, "%.0f%% of it comes from work labelled \"%s\".",
			100 * finding->labels->share, finding->labels->name);

	double moving_bytes = verdict->moving_dirty_bytes + verdict->moving_gap_bytes;
	if (finding == verdict->findings && finding->cause <= HW_WORKLOAD &&
	    moving_bytes > (double)verdict->end->rss_bytes / 10)
		hw_line(&telling->evidence,
			"Another %s is free space that was in use lately, and is kept for reuse.",
			HW_BYTES(moving_bytes));
}

void hw_tell_finding(struct hw_telling *telling, const struct hw_profile *profile,
		     const struct hw_verdict *verdict, const struct hw_finding *finding)
{
	begin(telling, profile, verdict, finding);
	tell_finding(telling);
}

void hw_tell_death(struct hw_telling *telling)
{
	const struct hw_verdict *verdict = telling->verdict;
	const char *signal = sigabbrev_np((int)verdict->death.signal);

	if (!verdict->death.killed)
		return;
	if (verdict->death.by_oom)
		hw_sum_up(telling, "The kernel's OOM killer ended it");
	else if (!verdict->death.signal)
		hw_sum_up(telling,
			  "Its recording breaks off, as it does when a whole container is killed,");
	else if (signal)
		hw_sum_up(telling, "SIG%s killed it", signal);
	else
		hw_sum_up(telling, "Signal %u killed it", verdict->death.signal);
	hw_sum_up(telling, " after %s; the highest RSS seen was %s",
		  HW_SECONDS(verdict->end->seconds), HW_BYTES(verdict->peak.rss_bytes));
	if (verdict->container.oom_kills > 0)
		hw_sum_up(telling, ", and its cgroup has counted %.0f OOM kill%s",
			  verdict->container.oom_kills, hw_plural(verdict->container.oom_kills));
	hw_sum_up(telling, ". ");
	if (verdict->end->denial_seconds > MAX(verdict->end->seconds - 1, 0)) {
		uint64_t bytes = telling->profile->end.gauges[HW_GAUGE_DENIED_BYTES];

		hw_sum_up(telling, "It had just been refused %s. ",
			  bytes ? HW_BYTES((double)bytes) : "a thread");
	}
	if (verdict->surge.bytes > 0 && (!telling->finding || telling->finding->kind != HW_RUNAWAY))
		hw_sum_up(telling, "In its last %s RSS rose by %s, mostly under \"%s\". ",
			  HW_SECONDS(verdict->surge.seconds), HW_BYTES(verdict->surge.bytes),
			  hw_term_words[verdict->surge.term]);
}

/* The chart shows it, so it must not go without a word. */
static void tell_harmless_rise(struct hw_telling *telling)
{
	const struct hw_snapshot *warm = telling->profile->points[telling->profile->warm_point],
				 *end = telling->verdict->end;
	double bytes = (double)(end->rss_bytes - warm->rss_bytes);

	if (telling->verdict->managed.known && !telling->verdict->death.killed &&
	    bytes > HW_EXPECTED_SHARE * (double)end->rss_bytes &&
	    (double)(end->ledger[HW_OTHER_ANONYMOUS] - warm->ledger[HW_OTHER_ANONYMOUS]) >
		    bytes / 2)
		hw_sum_up(
			telling, " RSS rose by %s, mostly as %s came to use more room for garbage.",
			HW_BYTES(bytes), hw_runtime_words[telling->verdict->managed.runtime].name);
}

static void tell_health(struct hw_telling *telling)
{
	const struct hw_verdict *verdict = telling->verdict;
	bool is_transplanted = hw_recording_is_transplanted(telling->profile->recording);
	enum hw_term term = hw_profile_data_term(telling->profile);
	const char *waste = term != HW_LIVE   ? " in what the kernel shows"
			    : is_transplanted ? " on jemalloc"
					      : " and little is wasted";

	if (verdict->death.killed)
		hw_sum_up(telling,
			  "No growth stood out up to its last snapshot, but up to %s after that "
			  "went unseen.",
			  HW_SECONDS(verdict->death.unseen_seconds));
	else if (verdict->doubt == HW_DOUBT_DIRTY)
		hw_sum_up(telling,
			  "No growth stands out, and its %s of dirty pages were freed lately: %s "
			  "rules out a leak faster than %s.",
			  HW_BYTES(verdict->moving_dirty_bytes + verdict->decaying_dirty_bytes),
			  HW_SECONDS(verdict->seconds),
			  HW_RATE(verdict->least_leak_bytes_per_second));
	else if (verdict->doubt == HW_DOUBT_IDLE)
		hw_sum_up(telling,
			  "No growth stands out%s, but the process did no work "
			  "after it had started. So %s rules out only a leak that needs no load, "
			  "and is faster "
			  "than %s.",
			  waste, HW_SECONDS(verdict->seconds),
			  HW_RATE(verdict->least_leak_bytes_per_second));
	else
		hw_sum_up(telling, "No growth stands out%s: %s rules out a leak faster than %s.",
			  waste, HW_SECONDS(verdict->seconds),
			  HW_RATE(verdict->least_leak_bytes_per_second));
	tell_harmless_rise(telling);
	hw_line(&telling->evidence, "%s memory is %s, and was %s at the end of the warm-up.",
		term == HW_LIVE ? "Live" : "Anonymous", HW_BYTES(verdict->end->ledger[term]),
		HW_BYTES(telling->profile->points[telling->profile->warm_point]->ledger[term]));
	if (!verdict->death.killed)
		hw_line(&telling->advice, "To rule out a slower leak, record for longer, under the "
					  "load that worries you.");
	if (is_transplanted)
		hw_line(&telling->advice,
			"The program does not link jemalloc. To measure what it wastes on its own "
			"allocator, record it with `heapwhy run --allocator native`.");
	hw_tell_small_loss(telling);
	hw_tell_watched(telling);
}

/* Returns the next step. */
static const char *tell_doubt(struct hw_telling *telling)
{
	const struct hw_verdict *verdict = telling->verdict;
	const int64_t *ledger = verdict->end->ledger;
	const struct hw_bypass_words *bypass = hw_bypass_in_words(telling->profile->recording);

	switch (verdict->doubt) {
	case HW_DOUBT_BYPASSED:
		hw_sum_up(telling, "%s", bypass->reason);
		return bypass->advice;
	case HW_DOUBT_FOLDED:
		hw_sum_up(telling,
			  "This is no process, but the mean of %s short-lived children as they "
			  "ended. Their RSS was not measured, so their heap stands in for it.",
			  HW_COUNT(telling->profile->end.gauges[HW_GAUGE_FOLDED_COUNT]));
		return "`heapwhy sites` shows what they held in common, and `heapwhy churn` what "
		       "they allocated.";
	case HW_DOUBT_NO_RSS:
		hw_sum_up(telling, "The kernel reported no RSS for the process, so heapwhy cannot "
				   "say what is resident.");
		return "Check that /proc is mounted, and that /proc/self/status has VmRSS. "
		       "`heapwhy sites` still shows what was allocated.";
	case HW_DOUBT_UNEXPLAINED:
		hw_sum_up(telling, "heapwhy cannot account for %s of RSS.",
			  HW_BYTES(llabs(ledger[HW_UNEXPLAINED])));
		return "Check that the process may read its own /proc/self/pagemap, and compare "
		       "with `pmap -x PID`.";
	case HW_DOUBT_TOO_SHORT:
		hw_sum_up(telling, "%s is too short to tell growth from start-up.",
			  HW_SECONDS(verdict->seconds));
		return ledger[HW_OTHER_ANONYMOUS] + ledger[HW_STACKS] > verdict->end->rss_bytes / 2
			       ? "Record a longer run, of 5 s or more under load. Most of RSS is "
				 "outside the heap: `heapwhy mappings` shows whose it is."
			       : "Record a longer run, of 5 s or more under load. `heapwhy sites` "
				 "shows what this one allocated.";
	case HW_DOUBT_FEW_SNAPSHOTS:
		hw_sum_up(telling, "%zu snapshots are too few to show a trend.",
			  telling->profile->point_count);
		return "Record a longer run, or shorten `interval` or raise `overhead` in "
		       "HEAPWHY_CONF.";
	case HW_DOUBT_SURGE:
		hw_sum_up(telling,
			  "%s memory rose by %s just before the end, too late to tell a leak "
			  "from a passing load.",
			  verdict->surge.term == HW_LIVE ? "Live" : "Anonymous",
			  HW_BYTES(verdict->surge.bytes));
		return "Record a longer run. `heapwhy sites --by growth` shows where it rose.";
	case HW_DOUBT_FULL:
		if (telling->profile->is_held_by_quota) {
			hw_sum_up(telling,
				  "The process is at a limit, which may be all that stops its "
				  "growth. A leak may have filled it, or it may be too low.");
			return hw_recording_arrival(telling->profile->recording)
				       ? "Record it from its start, or with a higher limit."
				       : "Record it with a higher limit.";
		}
		hw_sum_up(telling,
			  "The Java heap is full, at %s, so it cannot grow. A leak may have filled "
			  "it, or the limit may be too low.",
			  HW_BYTES(verdict->managed.retained_bytes));
		return "Run `jcmd PID GC.class_histogram` to name the class that fills it.";
	case HW_DOUBT_SUSPENDED:
		hw_sum_up(telling, "The process could not run, so nothing shows whether it grows.");
		return "Record it while it runs.";
	case HW_DOUBT_UNCOLLECTED:
		if (verdict->managed.counts_garbage) {
			hw_sum_up(telling,
				  "The Java heap grew by %s, and this collector's counters do not "
				  "tell garbage from a leak.",
				  HW_BYTES(verdict->managed.unproven_bytes));
			return "Start it with -Xlog:gc, which shows what each collection leaves, "
			       "or compare two runs of `jcmd PID GC.class_histogram`.";
		}
		if (verdict->managed.runtime == HW_JVM) {
			hw_sum_up(telling,
				  "The Java heap grew by %s, and was collected too seldom to show "
				  "whether that is a leak.",
				  HW_BYTES(verdict->managed.unproven_bytes));
			return "Record a longer run, or run `jcmd PID GC.run` a few times while "
			       "you record.";
		}
		hw_sum_up(
			telling,
			"The JavaScript heap grew by %s, and no full collection has shown whether "
			"that is garbage or a leak.",
			HW_BYTES(verdict->managed.unproven_bytes));
		return "Record a longer run, or raise `overhead`, so that heapwhy may ask for one. "
		       "`heapwhy sites --by growth` shows where it grew.";
	default:
		hw_sum_up(telling,
			  "No growth stood out up to its last snapshot, so the cause is in the %s "
			  "or less after that, or in another process.",
			  HW_SECONDS(verdict->death.unseen_seconds));
		return NULL;
	}
}

/* It is smaller now, and will not stay so. */
static void tell_lesser_leak(struct hw_telling *telling)
{
	const struct hw_finding *leak = hw_verdict_finding(telling->verdict, HW_LEAK);

	if (!leak || leak == telling->finding || leak->bytes_per_second <= 0 ||
	    leak->confidence == HW_LOW)
		return;
	hw_sum_up(telling, " There is also a leak of %s", HW_RATE(leak->bytes_per_second));
	if (leak->site_count)
		hw_sum_up(telling, " from %s", name_culprit(telling->profile, leak).text);
	hw_sum_up(telling, ".");
}

static void tell_neighbours(struct hw_telling *telling)
{
	double rate = telling->verdict->container.neighbours_bytes_per_second;

	if (rate <= (telling->finding ? telling->finding->bytes_per_second : 0))
		return;
	hw_sum_up(telling, " Other processes in its cgroup grow by %s.", HW_RATE(rate));
	if (!telling->finding)
		telling->advice.count = 0;
	hw_line(&telling->advice, "They share its limit. Find the one that grows among the "
				  "cgroup's cgroup.procs, and `heapwhy watch` it.");
}

void hw_tell_verdict(struct hw_telling *telling, const struct hw_profile *profile,
		     const struct hw_verdict *verdict)
{
	begin(telling, profile, verdict, verdict->cause < HW_HEALTHY ? verdict->findings : NULL);
	hw_tell_death(telling);
	if (telling->finding) {
		tell_finding(telling);
		tell_lesser_leak(telling);
		tell_neighbours(telling);
		return;
	}

	bool is_watched = hw_recording_arrival(profile->recording) == HW_WATCHED;
	if (verdict->cause == HW_HEALTHY) {
		tell_health(telling);
	} else {
		const char *next_step = tell_doubt(telling);

		if (is_watched &&
		    (verdict->doubt == HW_DOUBT_TOO_SHORT ||
		     verdict->doubt == HW_DOUBT_FEW_SNAPSHOTS || verdict->doubt == HW_DOUBT_SURGE))
			next_step = "Watch it for longer, while it is under load.";
		hw_line(&telling->evidence, "%s", telling->summary);
		if (!verdict->death.killed || verdict->doubt == HW_DOUBT_BYPASSED)
			hw_line(&telling->advice, "%s", next_step);
	}
	if (verdict->death.killed && is_watched)
		hw_line(&telling->advice,
			"Start it under `heapwhy run`, which sees a sudden burst.");
	else if (verdict->death.killed)
		hw_line(&telling->advice,
			"`heapwhy sites` shows what it held at its last snapshot. To see a sudden "
			"burst, shorten `interval` in HEAPWHY_CONF.");
	tell_neighbours(telling);
}

struct hw_sentence hw_verdict_summary(const struct hw_profile *profile,
				      const struct hw_verdict *verdict)
{
	struct hw_telling telling;

	hw_tell_verdict(&telling, profile, verdict);
	return hw_sentence("%s", telling.summary);
}

static void note_nameless(struct hw_lines *notes, const struct hw_recording *recording,
			  const struct hw_call *call)
{
	if (!call || call->function)
		return;

	const struct hw_module_identity *module =
		&recording->modules[recording->frames[call->frame].module];
	if (!module->named)
		hw_line(notes,
			"No symbol names that code in %.100s. Install its debug package, or point "
			"--debug-dir at its debug file, and read this recording again.",
			hw_module_name(module));
}

static void note_quota(struct hw_lines *notes, const struct hw_verdict *verdict)
{
	static const struct {
		const char *name, *things, *refused;
	} words[HW_QUOTAS] = {
		[HW_QUOTA_ADDRESSES] = { "RLIMIT_AS (`ulimit -v`)", "mapped", "Allocations" },
		[HW_QUOTA_DATA] = { "RLIMIT_DATA (`ulimit -d`)", "mapped", "Allocations" },
		[HW_QUOTA_METASPACE] = { "-XX:MaxMetaspaceSize", "of metaspace", "New classes" },
		[HW_QUOTA_FILES] = { "RLIMIT_NOFILE (`ulimit -n`)", "open files",
				     "New files and connections" },
		[HW_QUOTA_USER_TASKS] = { "RLIMIT_NPROC (`ulimit -u`)",
					  "threads, with its user's others", "New threads" },
		[HW_QUOTA_CGROUP_TASKS] = { "pids.max (`TasksMax=`)",
					    "threads, with its cgroup's others", "New threads" },
	};
	const struct hw_quota *quota = &verdict->quota;
	struct hw_words (*in_words)(double) =
		quota->kind < HW_QUOTA_FILES ? hw_bytes_in_words : hw_count_in_words;

	if (verdict->end->is_at_quota && !hw_quota_is_full(*quota))
		hw_line(notes, "Its calls for memory or threads have been failing. See its `ulimit "
			       "-a`, and the kernel's vm.max_map_count and vm.overcommit_memory.");
	else if (verdict->end->is_at_quota)
		hw_line(notes, "It has about %s %s, and its %s is %s. %s fail at that limit.",
			in_words(quota->used).text, words[quota->kind].things,
			words[quota->kind].name, in_words(quota->limit).text,
			words[quota->kind].refused);
	else if (verdict->quota_seconds_left >= 0 && !verdict->death.killed &&
		 (verdict->limit.bytes == 0 ||
		  verdict->quota_seconds_left < verdict->limit.seconds_left))
		hw_line(notes, "%s will fail at its %s of %s, which is %s away at this rate.",
			words[quota->kind].refused, words[quota->kind].name,
			in_words(quota->limit).text, HW_SECONDS(verdict->quota_seconds_left));
}

void hw_tell_notes(struct hw_lines *notes, const struct hw_profile *profile,
		   const struct hw_verdict *verdict)
{
	const uint64_t *facts = profile->recording->facts, *gauges = profile->end.gauges;
	const char *isolated = profile->recording->isolated;
	const struct hw_finding *mapped = hw_verdict_finding(verdict, HW_NON_HEAP);
	double rss_bytes = (double)verdict->end->rss_bytes,
	       lazy_bytes = (double)verdict->end->ledger[HW_MUZZY];

	if (verdict->limit.bytes > 0 && verdict->peak.notable &&
	    verdict->peak.rss_bytes > verdict->limit.bytes)
		hw_line(notes, "Its peak of %s was over the limit.",
			HW_BYTES(verdict->peak.rss_bytes));
	if (verdict->container.oom_kills > 0 && !verdict->death.killed)
		hw_line(notes, "Its cgroup has counted %.0f OOM kill%s.",
			verdict->container.oom_kills, hw_plural(verdict->container.oom_kills));
	if (verdict->cause < HW_HEALTHY && verdict->findings->site_count)
		note_nameless(notes, profile->recording, verdict->findings->sites->call);
	if (verdict->finding_count == 0 && verdict->holder_count > 0 &&
	    verdict->holders->untouched_bytes > rss_bytes / 10)
		hw_line(notes,
			"%s has not touched %s of what it holds. That is not resident, but RSS "
			"rises as it is written.",
			hw_call_name(profile->recording, verdict->holders->call).text,
			HW_BYTES(verdict->holders->untouched_bytes));
	hw_note_late(notes, profile);
	if (mapped && mapped->mapped.has_owner && mapped->mapped.owner.runtime == HW_JVM &&
	    !verdict->managed.known)
		hw_line(notes, "The JVM's counters could not be read, so a leak in its heap looks "
			       "like garbage. Leave out -XX:-UsePerfData, if it has that. "
			       "-XX:+PerfDisableSharedMem also avoids the file, and keeps them.");
	else if (verdict->doubt == HW_DOUBT_OWN_ALLOCATOR &&
		 hw_recording_arrival(profile->recording) != HW_WATCHED &&
		 !(mapped && mapped->kind == HW_ANONYMOUS_MAPPINGS && mapped->mapped.allocator))
		hw_line(notes, "Much of its memory does not come from malloc, which it has hardly "
			       "called. If it has an allocator of its own, heapwhy cannot see what "
			       "is live or wasted in there.");
	if (verdict->decaying_dirty_bytes > rss_bytes / 10)
		hw_line(notes, "%s of dirty pages were still on their way back to the kernel.",
			HW_BYTES(verdict->decaying_dirty_bytes));
	if (gauges[HW_GAUGE_LAZY_FREE] > 0 && lazy_bytes > rss_bytes / 10)
		hw_line(notes,
			"%s of RSS has been given up with MADV_FREE. The kernel takes that back "
			"when it needs to, so it is no threat to the limit.",
			HW_BYTES(lazy_bytes));
	if (verdict->managed.runtime != HW_JVM &&
	    verdict->managed.unproven_bytes > rss_bytes / 20 &&
	    verdict->doubt != HW_DOUBT_UNCOLLECTED && !hw_verdict_finding(verdict, HW_LEAK))
		hw_line(notes,
			"JavaScript holds %s more than it did, and no full collection has shown "
			"whether that is garbage. Raise `overhead`, so that heapwhy may ask for "
			"one.",
			HW_BYTES(verdict->managed.unproven_bytes));
	if (verdict->managed.is_zgc)
		hw_line(notes, "ZGC's heap is shared memory, which it may map three times. RSS "
			       "counts each mapping, but a container is charged once.");
	if (verdict->managed.exhausted_count > 0)
		hw_line(notes,
			"Node.js ended %.0f worker thread%s whose heap had reached its limit. "
			"Memory that fell at that moment was not let go of, and may be a leak.",
			verdict->managed.exhausted_count,
			hw_plural(verdict->managed.exhausted_count));
	note_quota(notes, verdict);
	if (profile->suspended_seconds > verdict->seconds / 10)
		hw_line(notes,
			"For the last %s it was stopped, frozen, or waiting in the kernel, as for "
			"memory at its limit.",
			HW_SECONDS(profile->suspended_seconds));
	if (facts[HW_FACT_ABANDONED])
		hw_line(notes, "Recording stopped after %s, and the process ran on.",
			HW_SECONDS(hw_recording_seconds(profile->recording)));
	if (gauges[HW_GAUGE_REFUSED_COUNT])
		hw_line(notes,
			"%s of its family's processes went unrecorded, for want of file "
			"descriptors. Raise the hard RLIMIT_NOFILE (`ulimit -Hn`).",
			HW_COUNT(gauges[HW_GAUGE_REFUSED_COUNT]));
	hw_note_non_heap(notes, profile, verdict);
	if (facts[HW_FACT_NO_PAGEMAP] && !hw_profile_is_opaque(profile))
		hw_line(notes, "The recorder could not read this process's page tables. Memory "
			       "outside the heap is "
			       "only estimated, and has no owners.");
	if (gauges[HW_GAUGE_PAUSED_US] > 0)
		hw_line(notes,
			"The program paused sampling for %s. What it allocated then is in the "
			"ledger, but at no site.",
			HW_SECONDS((double)gauges[HW_GAUGE_PAUSED_US] / 1e6));
	if (isolated && gauges[HW_GAUGE_ISOLATED_COUNT] > 0)
		hw_line(notes,
			"%s blocks from %.200s went to an arena of their own. "
			"heapwhy_isolate_begin() and _end() do that for good.",
			HW_COUNT(gauges[HW_GAUGE_ISOLATED_COUNT]), isolated);
}
