#include "tools/analysis.h"

#include <errno.h>

#include "stats/units.h"
#include "tools/commands/run/family.h"

#define PROFILE_SNAPSHOTS 4096

static void require_memory(int error)
{
	if (error)
		hw_die("%s", strerror(-error));
}

void hw_analysis_read(struct hw_analysis *analysis, const struct hw_query *query)
{
	const struct hw_recording *recording = &analysis->file.recording;

	*analysis = (struct hw_analysis){ .query = query };
	if (!hw_recording_file_read(&analysis->file, query->path))
		hw_die("cannot read %s: %s", query->path, analysis->file.problem);

	/* A killed process leaves whole records and no end. `run` says so, and that is no surprise.
	 */
	bool explained = analysis->file.being_written || recording->facts[HW_FACT_KILL_SIGNAL] ||
			 recording->facts[HW_FACT_BYPASSED];
	if (recording->damaged || (recording->ending == HW_ENDED_CUT && !explained))
		hw_warn("warning: %s is %s at byte %zu; read its first %s", query->path,
			recording->damaged ? "damaged" : "cut off", recording->whole_bytes,
			HW_SECONDS(recording->snapshot_seconds[recording->snapshot_count - 1]));
}

void hw_analysis_build_timeline(struct hw_analysis *analysis, size_t most)
{
	const struct hw_query *query = analysis->query;
	const struct hw_recording *recording = &analysis->file.recording;
	double length = recording->snapshot_seconds[recording->snapshot_count - 1];
	double from, to;

	hw_query_window(query, recording, &from, &to);
	int error = hw_timeline_build(&analysis->timeline, recording, from, to, most);
	if (error == -ERANGE)
		hw_die("%s has no snapshot from %s to %s; it is %s long", query->path,
		       query->from ?: "its start", query->to ?: "its end", HW_SECONDS(length));
	require_memory(error);
}

void hw_analysis_build_profile(struct hw_analysis *analysis, bool without_teardown)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_timeline *timeline = &analysis->timeline;

	hw_analysis_build_timeline(analysis, PROFILE_SNAPSHOTS);
	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1];
	size_t count = timeline->count;
	if (recording->ending == HW_ENDED_EXIT && last->number + 1 == recording->snapshot_count)
		count = hw_timeline_before_teardown(timeline);
	analysis->before_teardown = &timeline->snapshots[count - 1];
	analysis->teardown_seconds = last->seconds - analysis->before_teardown->seconds;

	analysis->symbols = hw_symbols_open(recording, analysis->query);
	struct hw_namer namer = hw_symbols_namer(analysis->symbols);
	require_memory(
		hw_attribute(&analysis->attribution, recording, timeline->histories, &namer));

	require_memory(hw_profile_build(&analysis->profile, recording, timeline,
					without_teardown ? count : timeline->count,
					&analysis->attribution));
	if (without_teardown && analysis->query->path)
		hw_family_read(analysis, analysis->query->path);
}
