/* What a verdict says of the processes that it does not lead with. */
#include <inttypes.h>
#include <math.h>

#include "tools/words/verdict.h"

static void tell_the_others(struct hw_telling *telling, const struct hw_family_member *members,
			    size_t count)
{
	double jobs = 0, peak_bytes = 0;

	for (const struct hw_family_member *at = members; at < members + count; at++) {
		jobs += at->excused ? at->process_count : 0;
		peak_bytes = fmax(peak_bytes, at->excused ? at->peak_bytes : 0);
	}
	if (jobs == 0)
		hw_sum_up(telling, " No other process in its family has a finding.");
	else
		hw_sum_up(telling,
			  " Its family also ran %s short job%s of up to %s, whose memory comes "
			  "back at exit.",
			  HW_COUNT(jobs), hw_plural(jobs), HW_BYTES(peak_bytes));
}

void hw_tell_family(struct hw_telling *telling, const struct hw_family_member *members,
		    size_t count)
{
	const struct hw_recording *recording = telling->profile->recording;

	if (members->number > 0 &&
	    (telling->verdict->cause != HW_HEALTHY || telling->verdict->death.killed))
		hw_sum_up(telling, " This is in process %" PRIu64 ", %.100s%s",
			  recording->facts[HW_FACT_PID], recording->program ?: "a descendant",
			  members->sharers > 1 ? "," : ".");
	else if (members->sharers > 1)
		hw_sum_up(telling, " This is in the first process,");
	else if (count > 1 && telling->verdict->cause == HW_HEALTHY)
		tell_the_others(telling, members, count);
	if (members->sharers > 1)
		hw_sum_up(telling, " and in %zu other%s.", members->sharers - 1,
			  hw_plural((double)members->sharers - 1));
	if (members->sharers > 1 && members->bytes_per_second > 0 && !members->has_common_pages)
		hw_line(&telling->evidence, "The %zu processes that have it grew by %s in all.%s",
			members->sharers, HW_BYTES(members->shared_bytes),
			members->may_be_job ? " None was replaced, so they may be jobs "
					      "that need it until they end."
			: members->passing
				? " Each is replaced before it grows large, which hides the leak."
				: "");
}

static struct hw_words name_processes(const struct hw_family_member *first, double count)
{
	return count > 1 ? hw_words("%" PRIu64 " and %.0f more", first->pid, count - 1)
			 : hw_words("%" PRIu64, first->pid);
}

void hw_note_family(struct hw_lines *notes, const struct hw_family_member *members, size_t count,
		    size_t left_out, const char *former_path)
{
	const struct hw_family_member *killed = NULL, *unrecorded = NULL;
	double killed_count = 0, unrecorded_count = 0;

	for (const struct hw_family_member *at = members + 1; at < members + count; at++) {
		if (at->gates & 1u << HW_GATE_KILLED && killed_count++ == 0)
			killed = at;
		if (at->is_unrecorded && unrecorded_count++ == 0)
			unrecorded = at;
	}
	if (killed)
		hw_line(notes, "In its family, process %s died of a kill or a crash.",
			name_processes(killed, killed_count).text);
	if (unrecorded)
		hw_line(notes,
			"In its family, process %s went on unrecorded, with any children, as when "
			"the environment is cleared. `heapwhy watch` on the first process sees "
			"them from outside.",
			name_processes(unrecorded, unrecorded_count).text);
	if (former_path)
		hw_line(notes,
			"The first process's recording began anew at an exec. Its own memory "
			"before that is in %s.",
			former_path);
	if (left_out > 0)
		hw_line(notes,
			"Only %zu of its processes were judged. The %s born before them were left "
			"out.",
			count, HW_COUNT(left_out));
}
