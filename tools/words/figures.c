/* The figures that stand beside a verdict. */
#include "tools/words/verdict.h"

struct hw_sentence hw_limit_in_words(const struct hw_limit *limit)
{
	struct hw_sentence size =
		hw_sentence("%s%s", HW_BYTES(limit->bytes),
			    limit->throttles     ? " (the cgroup's memory.high, where it stalls)"
			    : limit->from_cgroup ? " (cgroup)"
						 : "");
	const char *when = limit->ends_at_copy ? " until a copy of its buffer does not fit"
			   : limit->from_peaks ? " at its peaks"
					       : "";

	if (limit->headroom_bytes <= 0)
		return hw_sentence("%s, already reached%s.", size.text, when);
	return hw_sentence(
		"%s, with %s of headroom%s%s%s.", size.text, HW_BYTES(limit->headroom_bytes), when,
		limit->swap_bytes > 0
			? hw_sentence(", %s of it in swap", HW_BYTES(limit->swap_bytes)).text
			: "",
		limit->seconds_left < 0 ? ""
					: hw_sentence(": %s left, as it fills by %s in all",
						      HW_SECONDS(limit->seconds_left),
						      HW_RATE(limit->bytes_per_second))
						  .text);
}

struct hw_sentence hw_container_in_words(const struct hw_container *container)
{
	const double *bytes = container->bytes;

	return hw_sentence(
		"The cgroup uses %s: page cache %s, tmpfs %s, kernel %s, other processes %s.",
		HW_BYTES(container->usage_bytes), HW_BYTES(bytes[HW_CHARGE_PAGE_CACHE]),
		HW_BYTES(bytes[HW_CHARGE_TMPFS]),
		HW_BYTES(bytes[HW_CHARGE_KERNEL] + bytes[HW_CHARGE_SOCKETS]),
		HW_BYTES(bytes[HW_CHARGE_OTHER_PROCESSES]));
}

static struct hw_sentence collections_in_words(const struct hw_managed *heaps)
{
	double major_count = heaps->major_count - heaps->prompted_count;

	if (heaps->minor_count + major_count <= 0)
		return hw_sentence("It needed no collection");
	return hw_sentence("%s minor and %s major collections paused it for %s%s",
			   HW_COUNT(heaps->minor_count), HW_COUNT(major_count),
			   HW_SECONDS(heaps->minor_pause_seconds + heaps->major_pause_seconds),
			   heaps->runtime == HW_JVM
				   ? ""
				   : hw_words(", and at most %s at once",
					      HW_SECONDS(heaps->longest_pause_seconds))
					     .text);
}

struct hw_sentence hw_managed_heaps_in_words(const struct hw_managed *heaps)
{
	if (heaps->runtime == HW_JVM)
		return hw_sentence("%s in use, of %s that is committed: young %s, old %s. %s.",
				   HW_BYTES(heaps->used_bytes), HW_BYTES(heaps->resident_bytes),
				   HW_BYTES(heaps->new_bytes), HW_BYTES(heaps->old_bytes),
				   collections_in_words(heaps).text);
	return hw_sentence(
		"%s in use, of %s that is resident: young %s, old %s, code %s, large objects %s. "
		"%s.%s The event loop was at most %s late.",
		HW_BYTES(heaps->used_bytes), HW_BYTES(heaps->resident_bytes),
		HW_BYTES(heaps->new_bytes), HW_BYTES(heaps->old_bytes), HW_BYTES(heaps->code_bytes),
		HW_BYTES(heaps->large_bytes), collections_in_words(heaps).text,
		heaps->prompted_count > 0 ? hw_words(" heapwhy asked for %s of its own.",
						     HW_COUNT(heaps->prompted_count))
						    .text
					  : "",
		HW_SECONDS(heaps->longest_delay_seconds));
}

struct hw_words hw_ago_in_words(const struct hw_verdict *verdict, double seconds)
{
	return seconds < verdict->seconds / 50 ? hw_words("at the very end")
					       : hw_words("%s before the end", HW_SECONDS(seconds));
}
