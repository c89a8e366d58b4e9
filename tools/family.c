#include "tools/family.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/verdict/parameters.h"
#include "tools/analysis.h"
#include "tools/views/verdict.h"

/* Past these, the latest born are judged: it is a build or a batch of jobs. */
#define MOST_MEMBERS 512
#define MOST_BYTES (512 * HW_MIB)

static double length_of(const struct hw_recording *recording)
{
	return recording->snapshot_seconds[recording->snapshot_count - 1];
}

/* When a process began, on the root's clock. */
static double birth_of(const struct hw_recording *recording, const struct hw_analysis *root)
{
	return ((double)recording->facts[HW_FACT_START_TICKS] -
		(double)root->file.recording.facts[HW_FACT_START_TICKS]) /
	       (double)sysconf(_SC_CLK_TCK);
}

static bool is_passing(const struct hw_recording *recording, const struct hw_analysis *root)
{
	double seconds = hw_profile_seconds(&root->profile);

	return length_of(recording) < fmin(seconds / 2, 10 * HW_AMPLE_SECONDS) &&
	       !recording->facts[HW_FACT_KILLED_BY_OOM] &&
	       (recording->ending == HW_ENDED_EXIT ||
		birth_of(recording, root) + length_of(recording) <
			(1 - HW_LEAST_EPISODE_SHARE) * seconds ||
		length_of(recording) < fmin(HW_LEAST_EPISODE_SHARE * seconds, HW_AMPLE_SECONDS));
}

bool hw_family_open_member(struct hw_analysis *analysis, const struct hw_analysis *root,
			   size_t number)
{
	const char *path = root->family.relatives.paths[number - 1];
	const struct hw_profile *window = &root->profile;
	struct hw_query query = *root->query;
	struct hw_recording_file file;
	char from[32], to[32];

	if (hw_recording_file_read(&file, path)) {
		double birth = birth_of(&file.recording, root);

		snprintf(from, sizeof from, "%.6fs", fmax(window->snapshots->seconds - birth, 0));
		snprintf(to, sizeof to, "%.6fs", fmax(hw_profile_last(window)->seconds - birth, 0));
		query.from = query.from ? from : NULL;
		query.to = query.to ? to : NULL;
	}
	if (!hw_analysis_adopt(analysis, &file, &query, path, HW_DEPTH_PROFILE))
		return false;
	analysis->query->from = analysis->query->to = NULL;

	const struct hw_setting setting = {
		.limit_bytes = query.limit_bytes,
		/* A daemon outlives the process that started it, and answers for itself. */
		.is_relative = number > 1 ||
			       length_of(&file.recording) < 2 * length_of(&root->file.recording),
		.is_passing = is_passing(&file.recording, root),
	};
	hw_check_memory(hw_verdict_reach(&analysis->verdict, &analysis->profile, &setting));
	return true;
}

static void admit(struct hw_analysis *root, const struct hw_analysis *analysis, size_t number)
{
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_family *family = &root->family;
	struct hw_family_member *member = &family->members[family->count++];
	struct hw_portrait *portrait = &family->portraits[number];

	*portrait = (struct hw_portrait){
		.path = analysis->query->path,
		.program = hw_format("%s", recording->program ?: "a program"),
		.pid = recording->facts[HW_FACT_PID],
		.forked = recording->facts[HW_FACT_FORKED],
		.findings = number ? hw_json_findings(analysis) : NULL,
	};
	*member = hw_family_member_of(&analysis->profile, &analysis->verdict);
	member->number = number;
	member->passing = number && is_passing(recording, root);
	member->is_worker = portrait->forked ||
			    strcmp(portrait->program, root->file.recording.program ?: "") == 0;
}

/* Returns the number of the first that there is time to judge. */
static size_t first_within_bounds(const struct hw_relatives_found *relatives)
{
	size_t first = relatives->count + 1;
	struct stat status;

	for (double bytes = 0;
	     first > 1 && relatives->count + 1 - first < MOST_MEMBERS && bytes < MOST_BYTES;)
		bytes += stat(relatives->paths[--first - 1], &status) == 0 ? (double)status.st_size
									   : 0;
	return first;
}

void hw_family_judge(struct hw_analysis *root)
{
	struct hw_family *family = &root->family;
	struct hw_setting setting = { .limit_bytes = root->query->limit_bytes };
	struct hw_analysis *other = hw_need(malloc(sizeof *other));
	double end_seconds = hw_profile_last(&root->profile)->seconds;

	if (!root->query->alone)
		family->relatives = hw_relatives_find(root->query->path, &root->file.recording);
	family->members = hw_need(calloc(family->relatives.count + 1, sizeof *family->members));
	family->portraits = hw_need(calloc(family->relatives.count + 1, sizeof *family->portraits));
	family->left_out = first_within_bounds(&family->relatives) - 1;
	for (size_t number = family->left_out + 1; number <= family->relatives.count; number++) {
		if (hw_family_open_member(other, root, number)) {
			admit(root, other, number);
			if (birth_of(&other->file.recording, root) + other->verdict.end->seconds >=
			    end_seconds - fmin(HW_LEAST_EPISODE_SHARE * end_seconds,
					       other->verdict.seconds))
				hw_relatives_add(&setting.relatives, &other->profile,
						 &other->verdict);
		}
		hw_analysis_close(other);
	}
	hw_check_memory(hw_verdict_reach(&root->verdict, &root->profile, &setting));
	admit(root, root, 0);
	hw_family_rank(family->members, family->count);

	/* A family is healthy or inconclusive only if its worst member is. */
	family->gates = 1u << family->members->cause;
	for (size_t i = 0; i < family->count; i++)
		family->gates |=
			family->members[i].gates & ~(1u << HW_HEALTHY | 1u << HW_INCONCLUSIVE);
	family->lead = root;
	if (family->members->number == 0) {
		free(other);
	} else if (hw_family_open_member(other, root, family->members->number)) {
		family->lead = other;
	} else {
		hw_analysis_close(other);
		free(other);
	}
}

void hw_family_free(struct hw_analysis *root)
{
	struct hw_family *family = &root->family;

	if (family->lead && family->lead != root) {
		hw_analysis_close(family->lead);
		free(family->lead);
	}
	for (size_t i = 0; i < family->count; i++) {
		free(family->portraits[family->members[i].number].program);
		json_decref(family->portraits[family->members[i].number].findings);
	}
	free(family->members);
	free(family->portraits);
	hw_relatives_free(&family->relatives);
}
