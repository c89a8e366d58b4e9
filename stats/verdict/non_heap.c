/* Non-heap: memory that never passed through malloc. */
#include <math.h>
#include <stdio.h>

#include "stats/verdict/rules.h"

#define GROWN_SHARE 0.15

static const struct kind {
	enum hw_term term;
	const char *name, *advice;
	/* Every program has code and stacks, and pages more of them in as it runs. */
	double least_growth_bytes, least_level_bytes;
} kinds[] = {
	{ HW_OTHER_ANONYMOUS, "anonymous memory outside malloc",
	  "Look for direct calls to mmap or sbrk, large static arrays, or a runtime's own heap. "
	  "Use "
	  "that runtime's profiler, or have it call malloc (for Python, PYTHONMALLOC=malloc).",
	  3 * HW_MIB, 32 * HW_MIB },
	{ HW_STACKS, "thread stacks",
	  "Bound the number of threads, join or detach those that end, and move large buffers and "
	  "deep "
	  "recursion off their stacks.",
	  3 * HW_MIB, 24 * HW_MIB },
	{ HW_FILES, "mapped files and shared memory",
	  "Unmap files and shared segments that are done with, or call madvise(MADV_DONTNEED) on "
	  "them. "
	  "`pmap -x PID` names them.",
	  12 * HW_MIB, 64 * HW_MIB },
};

#define KINDS (sizeof kinds / sizeof *kinds)

/* Returns the bytes of this kind that are a finding. */
static double judge(const struct hw_inquiry *inquiry, const struct kind *kind,
		    struct hw_trend *trend)
{
	double bytes = (double)inquiry->ledger[kind->term];
	struct hw_series series;

	hw_profile_term_series(inquiry->profile, 1u << kind->term, &series);
	hw_trend_of(&series, fmax(kind->least_growth_bytes, hw_least_leak_bytes(inquiry)), trend);
	if (trend->floor == HW_FLOOR_RISING)
		return fmin(trend->growth_bytes, bytes);
	if (bytes >= kind->least_level_bytes && hw_is_material(inquiry, bytes, 0.4))
		return bytes;

	double moved = trend->growth_bytes +
		       (trend->falls > 1 ? trend->swing_bytes : trend->above_floor_bytes);
	return moved >= 3 * kind->least_growth_bytes && hw_is_material(inquiry, moved, GROWN_SHARE)
		       ? fmin(moved, bytes)
		       : 0;
}

static void tell(const struct hw_inquiry *inquiry, struct hw_finding *finding,
		 const struct kind *kind, const struct hw_trend *trend)
{
	const uint64_t *gauges = inquiry->profile->end.gauges;
	double now = (double)inquiry->ledger[kind->term];

	if (trend->floor == HW_FLOOR_RISING)
		hw_line(&finding->evidence,
			"There is %s of %s, growing by %s with no bound seen in %s.", HW_BYTES(now),
			kind->name, HW_RATE(trend->bytes_per_second), HW_SECONDS(inquiry->seconds));
	else if (trend->floor != HW_FLOOR_LEVEL)
		hw_line(&finding->evidence,
			"There is %s of %s. It grew by %s, and last rose %s ago.", HW_BYTES(now),
			kind->name, HW_BYTES(trend->growth_bytes), HW_SECONDS(trend->flat_seconds));
	else
		hw_line(&finding->evidence, "There is %s of %s, and it %s.", HW_BYTES(now),
			kind->name, trend->falls ? "rises and falls" : "is level");
	if (kind->term == HW_STACKS)
		hw_line(&finding->evidence, "The process has %.0f threads running.",
			(double)gauges[HW_GAUGE_THREAD_COUNT]);
	if (kind->term == HW_FILES)
		hw_line(&finding->evidence,
			"%s is files, whose clean pages the kernel can reclaim; %s is shared "
			"memory, which it cannot.",
			HW_BYTES(gauges[HW_GAUGE_RSS_FILES]),
			HW_BYTES(gauges[HW_GAUGE_RSS_SHARED]));
	hw_line(&finding->advice, "%s", kind->advice);
}

void hw_rule_non_heap(struct hw_inquiry *inquiry)
{
	struct hw_trend trends[KINDS];
	double bytes[KINDS], total = 0;
	size_t largest = 0;

	for (size_t i = 0; i < KINDS; i++) {
		bytes[i] = judge(inquiry, &kinds[i], &trends[i]);
		total += bytes[i];
		largest = bytes[i] > bytes[largest] ? i : largest;
	}
	if (total == 0)
		return;

	struct hw_finding *finding = hw_finding_add(inquiry, HW_NON_HEAP, total);
	const struct hw_trend *lead = &trends[largest];
	finding->shape = lead->floor == HW_FLOOR_PAUSED || lead->floor == HW_FLOOR_UNSETTLED
				 ? HW_GROWING
				 : lead->shape;
	finding->confidence = lead->floor == HW_FLOOR_LEVEL ? HW_MEDIUM : lead->confidence;
	for (size_t turn = 0; turn < KINDS; turn++) {
		size_t i = (largest + turn) % KINDS;

		if (bytes[i] == 0)
			continue;
		tell(inquiry, finding, &kinds[i], &trends[i]);
		if (trends[i].floor == HW_FLOOR_RISING || trends[i].floor == HW_FLOOR_PAUSED) {
			finding->shape = HW_GROWING;
			finding->bytes_per_second += trends[i].bytes_per_second;
		}
	}
	finding->growing = finding->shape == HW_GROWING;
	finding->resident_bytes_per_second = finding->bytes_per_second;
	hw_line(&finding->evidence, "Live blocks from malloc come to %s.",
		HW_BYTES(inquiry->ledger[HW_LIVE]));
	if (finding->bytes_per_second > 0)
		snprintf(finding->summary, sizeof finding->summary,
			 "Memory outside the heap grows by %s, and is mostly %s.",
			 HW_RATE(finding->bytes_per_second), kinds[largest].name);
	else
		snprintf(finding->summary, sizeof finding->summary, "%s, %.0f%% of RSS, is %s.",
			 HW_BYTES(bytes[largest]), 100 * bytes[largest] / inquiry->rss_bytes,
			 kinds[largest].name);
}
