#include "tools/analysis.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "tools/target/room.h"
#include "tools/views/text.h"

#define PROFILE_SNAPSHOTS 4096

bool hw_analysis_fail(struct hw_analysis *analysis, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(analysis->problem, sizeof analysis->problem, format, arguments);
	va_end(arguments);
	return false;
}

static bool build_timeline(struct hw_analysis *analysis, size_t most)
{
	const struct hw_query *query = analysis->query;
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_timeline *timeline = &analysis->timeline;
	double length = hw_recording_seconds(recording);
	double from = 0, to = length;

	/* The window is of a daemon's life, and not of the moments before it was forked. */
	if (!analysis->family.heir && !hw_analysis_window(analysis, &from, &to))
		return false;
	int error = hw_timeline_build(timeline, recording, from, to, most);
	if (error == -ERANGE)
		return hw_analysis_fail(analysis, "%s has no snapshot from %s to %s; it is %s long",
					query->path, query->from ?: "its start",
					query->to ?: "its end", HW_SECONDS(length));
	hw_check_memory(error);

	const struct hw_snapshot *last = &timeline->snapshots[timeline->count - 1];
	size_t count = timeline->count;
	if (recording->ending == HW_ENDED_EXIT && last->number + 1 == recording->snapshot_count)
		count = hw_timeline_before_teardown(timeline);
	analysis->before_teardown = &timeline->snapshots[count - 1];
	analysis->teardown_seconds = last->seconds - analysis->before_teardown->seconds;
	return true;
}

static void build_profile(struct hw_analysis *analysis, bool without_teardown)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_timeline *timeline = &analysis->timeline;
	size_t count = without_teardown
			       ? (size_t)(analysis->before_teardown - timeline->snapshots) + 1
			       : timeline->count;

	analysis->symbols = hw_symbols_open(recording, analysis->query);
	struct hw_namer namer = hw_symbols_namer(analysis->symbols);
	hw_check_memory(
		hw_attribute(&analysis->attribution, recording, timeline->histories, &namer, NULL));
	hw_check_memory(hw_profile_build(&analysis->profile, recording, timeline, count,
					 &analysis->attribution));
}

bool hw_analysis_adopt(struct hw_analysis *analysis, const struct hw_recording_file *file,
		       const struct hw_query *query, const char *path, enum hw_depth depth)
{
	*analysis = (struct hw_analysis){ .query = hw_need(malloc(sizeof *query)), .file = *file };
	*analysis->query = *query;
	analysis->query->path = path;
	if (*file->problem)
		return hw_analysis_fail(analysis, "cannot read %s: %s", path, file->problem);
	if (depth == HW_DEPTH_VERDICT && !query->alone)
		hw_family_find(analysis);
	if (!build_timeline(analysis,
			    depth == HW_DEPTH_EVERY_SNAPSHOT ? SIZE_MAX : PROFILE_SNAPSHOTS))
		return false;
	if (depth >= HW_DEPTH_FINAL_PROFILE)
		build_profile(analysis, depth >= HW_DEPTH_PROFILE);
	return depth != HW_DEPTH_VERDICT || hw_family_judge(analysis);
}

static void warn_of_damage(const struct hw_recording_file *file, const char *path)
{
	const struct hw_recording *recording = &file->recording;
	/* A killed process leaves whole records and no end, and `run` has said so. */
	bool explained = file->being_written || recording->facts[HW_FACT_KILL_SIGNAL] ||
			 recording->facts[HW_FACT_BYPASSED];

	if (recording->damaged || (recording->ending == HW_ENDED_CUT && !explained))
		hw_warn("warning: %s is %s at byte %zu; read its first %s", path,
			recording->damaged ? "damaged" : "cut off", recording->whole_bytes,
			HW_SECONDS(hw_recording_seconds(recording)));
}

bool hw_analysis_open(struct hw_analysis *analysis, const struct hw_query *query, const char *path,
		      enum hw_depth depth)
{
	struct hw_recording_file file;

	if (hw_recording_file_read_with(&file, path, query->locks))
		warn_of_damage(&file, path);
	return hw_analysis_adopt(analysis, &file, query, path, depth);
}

void hw_analysis_require(struct hw_analysis *analysis, const struct hw_query *query,
			 const char *path, enum hw_depth depth)
{
	hw_keep_within_room();
	if (!hw_analysis_open(analysis, query, path, depth))
		hw_die("%s", analysis->problem);
}

static bool has_relatives(const struct hw_recording_file *file, const char *path)
{
	struct hw_relatives_found found = hw_relatives_find(path, &file->recording);
	bool has_any = found.count > 0;

	hw_relatives_free(&found);
	return has_any;
}

/* From a family's verdict. The query that it makes lasts as long as the command. */
static void turn_to_lead(struct hw_query *query, const struct hw_analysis *root)
{
	static struct hw_words bounds[2];
	const struct hw_analysis *lead = root->family.lead;
	const struct hw_portrait *portrait = &root->family.portraits[root->family.members->number];
	struct hw_page page = hw_page_on(stdout);

	if (lead != root->family.head)
		hw_family_move_window(query, root->family.head, &lead->file.recording, bounds);
	if (lead == root)
		return;
	hw_print(&page, HW_FAINT,
		 "This is %s, pid %d, which the verdict leads with. `--alone` shows pid %d.\n",
		 portrait->program, (int)portrait->pid,
		 (int)root->file.recording.facts[HW_FACT_PID]);
	if (fabs(root->family.members->birth_seconds) >= 1 &&
	    isfinite(root->family.members->birth_seconds))
		hw_print(&page, HW_FAINT, "Its times count from its own start.\n");
	query->path = hw_format("%s", portrait->path);
}

void hw_analysis_require_view(struct hw_analysis *analysis, const struct hw_query *asked,
			      enum hw_depth depth)
{
	static struct hw_query query;
	struct hw_recording_file file;

	hw_keep_within_room();
	query = *asked;
	if (depth == HW_DEPTH_FINAL_PROFILE && !query.json && !query.to)
		depth = HW_DEPTH_PROFILE;
	if (hw_recording_file_read_with(&file, query.path, query.locks)) {
		warn_of_damage(&file, query.path);
		if (!query.json && !query.alone && has_relatives(&file, query.path)) {
			if (!hw_analysis_adopt(analysis, &file, &query, query.path,
					       HW_DEPTH_VERDICT))
				hw_die("%s", analysis->problem);
			turn_to_lead(&query, analysis);
			hw_analysis_close(analysis);
			hw_recording_file_read_with(&file, query.path, query.locks);
		}
	}
	if (!hw_analysis_adopt(analysis, &file, &query, query.path, depth))
		hw_die("%s", analysis->problem);
}

void hw_analysis_expect_stacks(const struct hw_analysis *analysis)
{
	if (hw_recording_arrival(analysis->profile.recording) == HW_WATCHED)
		hw_warn("warning: this process was only watched, so no code is known; `heapwhy "
			"attach` records it");
}

void hw_analysis_close(struct hw_analysis *analysis)
{
	hw_family_free(analysis);
	hw_profile_free(&analysis->profile);
	hw_attribution_free(&analysis->attribution);
	hw_symbols_close(analysis->symbols);
	hw_timeline_free(&analysis->timeline);
	hw_recording_file_free(&analysis->file);
	free(analysis->query);
	memset(analysis, 0, offsetof(struct hw_analysis, problem));
}
