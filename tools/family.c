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

static double ticks_at_start(const struct hw_recording *recording)
{
	return (double)recording->facts[HW_FACT_START_TICKS] +
	       (double)recording->facts[HW_FACT_LATE_TICKS];
}

/* When a process's recording began, on the head's clock. */
static double birth_of(const struct hw_recording *recording, const struct hw_analysis *head)
{
	return (ticks_at_start(recording) - ticks_at_start(&head->file.recording)) /
	       (double)sysconf(_SC_CLK_TCK);
}

static bool is_passing(const struct hw_recording *recording, const struct hw_analysis *head)
{
	double seconds = hw_profile_seconds(&head->profile),
	       length = hw_recording_seconds(recording);

	return length < fmin(seconds / 2, 10 * HW_AMPLE_SECONDS) &&
	       !recording->facts[HW_FACT_KILLED_BY_OOM] && !recording->facts[HW_FACT_ABANDONED] &&
	       (recording->ending == HW_ENDED_EXIT ||
		birth_of(recording, head) + length < (1 - HW_LEAST_EPISODE_SHARE) * seconds ||
		length < fmin(HW_LEAST_EPISODE_SHARE * seconds, HW_AMPLE_SECONDS));
}

static bool is_cut(const struct hw_recording_file *file)
{
	return file->recording.ending == HW_ENDED_CUT && !file->being_written &&
	       !file->recording.damaged && !file->recording.facts[HW_FACT_ABANDONED];
}

static void judge_relative(struct hw_analysis *member, const struct hw_family *family)
{
	const struct hw_analysis *head = family->head;
	const struct hw_setting setting = {
		.limit_bytes = head->query->limit_bytes,
		.is_relative = true,
		.is_cut = is_cut(&member->file),
		.least_leak_bytes = is_passing(&member->file.recording, head)
					    ? HW_LEAST_LEAK_BYTES / HW_LEAST_AGREEING_WORKERS
					    : family->least_leak_bytes,
	};

	hw_check_memory(hw_verdict_reach(&member->verdict, &member->profile, &setting));
}

static void discard(struct hw_analysis *member)
{
	hw_analysis_close(member);
	free(member);
}

void hw_family_move_window(struct hw_query *query, const struct hw_analysis *head,
			   const struct hw_recording *relative, struct hw_words bounds[2])
{
	const struct hw_snapshot *first = head->timeline.snapshots,
				 *last = first + head->timeline.count - 1;
	double birth = birth_of(relative, head);

	bounds[0] = hw_words("%.6fs", fmax(first->seconds - birth, 0));
	bounds[1] = last->number + 1 == head->file.recording.snapshot_count
			    ? hw_words("end")
			    : hw_words("%.6fs", fmax(last->seconds - birth, 0));
	query->from = query->from ? bounds[0].text : NULL;
	query->to = query->to ? bounds[1].text : NULL;
}

struct hw_analysis *hw_family_open_member(const struct hw_analysis *root, size_t number)
{
	const struct hw_family *family = &root->family;

	if (number == 0 || number == family->heir)
		return number ? family->head : (struct hw_analysis *)root;
	if (family->lead && number == family->members->number)
		return family->lead;

	struct hw_analysis *member = hw_need(malloc(sizeof *member));
	const char *path = family->relatives.paths[number - 1];
	struct hw_query query = *root->query;
	struct hw_recording_file file;
	struct hw_words bounds[2];

	if (hw_recording_file_read_with(&file, path, query.locks))
		hw_family_move_window(&query, family->head, &file.recording, bounds);
	if (!hw_analysis_adopt(member, &file, &query, path, HW_DEPTH_PROFILE)) {
		discard(member);
		return NULL;
	}
	member->query->from = member->query->to = NULL;
	judge_relative(member, family);
	return member;
}

void hw_family_close_member(const struct hw_analysis *root, struct hw_analysis *member)
{
	if (member && member != root && member != root->family.head && member != root->family.lead)
		discard(member);
}

static bool runs_parents_program(const struct hw_family *family,
				 const struct hw_recording *recording, size_t number)
{
	const char *program = family->portraits[number].program;

	for (const struct hw_portrait *at = family->portraits; at < family->portraits + number;
	     at++)
		if (at->program && at->pid == recording->facts[HW_FACT_PARENT_PID] &&
		    strcmp(at->program, program) == 0)
			return true;
	return strcmp(program, family->head->file.recording.program ?: "") == 0;
}

static bool has_lasted(const struct hw_analysis *member, const struct hw_analysis *head)
{
	double end_seconds = hw_profile_last(&head->profile)->seconds;

	return !member->file.recording.facts[HW_FACT_FOLDED] &&
	       birth_of(&member->file.recording, head) + member->verdict.end->seconds >=
		       end_seconds -
			       fmin(HW_LEAST_EPISODE_SHARE * end_seconds, member->verdict.seconds);
}

static void admit(struct hw_family *family, const struct hw_analysis *analysis, size_t number)
{
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_family_member *member = &family->members[family->count++];

	family->portraits[number] = (struct hw_portrait){
		.path = analysis->query->path,
		.program = hw_format("%s", recording->program ?: "a program"),
		.pid = recording->facts[HW_FACT_PID],
		.forked = recording->facts[HW_FACT_FORKED],
		.findings = hw_json_findings(analysis),
	};
	family->site_count += analysis->attribution.site_count;
	family->being_written |= analysis->file.being_written;
	*member = hw_family_member_of(&analysis->profile, &analysis->verdict);
	member->number = number;
	member->lasted = has_lasted(analysis, family->head);
	member->birth_seconds =
		recording->facts[HW_FACT_FOLDED] ? INFINITY : birth_of(recording, family->head);
	member->end_seconds = member->birth_seconds + analysis->verdict.end->seconds;
	member->passing = analysis != family->head && is_passing(recording, family->head);
	member->is_worker =
		recording->facts[HW_FACT_FORKED] || runs_parents_program(family, recording, number);
}

static size_t count_beyond_bounds(const struct hw_relatives_found *relatives)
{
	size_t count = relatives->count;
	struct stat status;

	for (double bytes = 0;
	     count > 0 && relatives->count - count < MOST_MEMBERS && bytes < MOST_BYTES;)
		bytes += stat(relatives->paths[--count], &status) == 0 ? (double)status.st_size : 0;
	return count;
}

/* The first born of those that far outlive the root, and that no later one far outlives. */
static size_t heir_of(const struct hw_analysis *root)
{
	const struct hw_family *family = &root->family;
	double longest = 2 * hw_recording_seconds(&root->file.recording);
	size_t heir = 0;

	for (size_t i = 0;
	     !root->file.being_written && i < family->relatives.count && i < MOST_MEMBERS; i++) {
		struct hw_recording_file file;

		if (hw_recording_file_read(&file, family->relatives.paths[i]) &&
		    !file.recording.facts[HW_FACT_FOLDED] &&
		    hw_recording_seconds(&file.recording) +
				    fmin(birth_of(&file.recording, root), 0) >
			    longest) {
			longest = 2 * hw_recording_seconds(&file.recording);
			heir = i + 1;
		}
		hw_recording_file_free(&file);
	}
	return heir;
}

void hw_family_find(struct hw_analysis *root)
{
	root->family.relatives = hw_relatives_find(root->query->path, &root->file.recording);
	root->family.heir = heir_of(root);
}

static bool open_head(struct hw_analysis *root)
{
	struct hw_family *family = &root->family;

	family->head = family->heir ? hw_need(malloc(sizeof *root)) : root;
	if (!family->heir)
		return true;
	if (!hw_analysis_open(family->head, root->query, family->relatives.paths[family->heir - 1],
			      HW_DEPTH_PROFILE))
		return hw_analysis_fail(root, "%s", family->head->problem);
	judge_relative(root, family);
	return true;
}

static void dismiss_members(struct hw_family *family)
{
	for (size_t i = 0; i < family->count; i++) {
		struct hw_portrait *portrait = &family->portraits[family->members[i].number];

		free(portrait->program);
		json_decref(portrait->findings);
		*portrait = (struct hw_portrait){ 0 };
	}
	family->count = family->left_out = family->site_count = 0;
}

/* All but the head, whose verdict needs their sum. */
static void admit_relatives(struct hw_analysis *root, struct hw_relatives *sum)
{
	struct hw_family *family = &root->family;
	size_t beyond = count_beyond_bounds(&family->relatives);

	*sum = (struct hw_relatives){ 0 };
	for (size_t number = 0; number <= family->relatives.count; number++) {
		if (number == family->heir)
			continue;
		if (number > 0 && number <= beyond) {
			family->left_out++;
			continue;
		}

		struct hw_analysis *member = hw_family_open_member(root, number);
		if (!member)
			continue;
		admit(family, member, number);

		const struct hw_family_member *admitted = &family->members[family->count - 1];
		hw_relatives_add(
			sum, &family->head->profile,
			&(struct hw_relative){ &member->profile, &member->verdict,
					       birth_of(&member->file.recording, family->head),
					       admitted->lasted, admitted->passing });
		hw_family_close_member(root, member);
	}
}

/* Sets the gates, and lowers the lead's confidence where the other members cast doubt on it. */
static void conclude(struct hw_family *family)
{
	struct hw_verdict *verdict = &family->lead->verdict;
	size_t unrecorded_count = 0;
	bool is_partial = false;

	/* A family is healthy or inconclusive if its worst member is. */
	family->gates = 1u << family->members->cause;
	for (size_t i = 0; i < family->count; i++) {
		family->gates |=
			family->members[i].gates & ~(1u << HW_HEALTHY | 1u << HW_INCONCLUSIVE);
		unrecorded_count += family->members[i].is_unrecorded;
		is_partial |= family->members[i].is_partial;
	}

	bool is_mostly_unseen = 2 * unrecorded_count > family->count;
	if (is_partial || is_mostly_unseen)
		family->gates |= 1u << HW_INCONCLUSIVE;
	if (verdict->cause == HW_HEALTHY && (is_partial || unrecorded_count > 0))
		verdict->confidence = is_mostly_unseen ? HW_LOW : HW_MEDIUM;
	if (family->members->cause == HW_LEAK && family->members->may_be_job)
		verdict->confidence = verdict->findings->confidence = HW_LOW;
}

bool hw_family_judge(struct hw_analysis *root)
{
	struct hw_family *family = &root->family;
	struct hw_setting setting = { .limit_bytes = root->query->limit_bytes,
				      .is_relative = root->query->is_relative };

	if (!open_head(root))
		return false;

	struct hw_analysis *head = family->head;
	setting.is_cut = is_cut(&head->file);
	family->members = hw_need(calloc(family->relatives.count + 1, sizeof *family->members));
	family->portraits = hw_need(calloc(family->relatives.count + 1, sizeof *family->portraits));
	admit_relatives(root, &setting.relatives);

	double each_bytes = hw_relatives_slight_growth(&setting.relatives, &head->profile);
	if (each_bytes > 0 && each_bytes / 2 < HW_LEAST_LEAK_BYTES) {
		family->least_leak_bytes = each_bytes / 2;
		dismiss_members(family);
		admit_relatives(root, &setting.relatives);
	}
	hw_check_memory(hw_verdict_reach(&head->verdict, &head->profile, &setting));
	admit(family, head, family->heir);
	hw_family_mark_present(family->members, family->count, &head->profile);
	hw_family_rank(family->members, family->count);

	family->lead = hw_family_open_member(root, family->members->number);
	if (!family->lead)
		return hw_analysis_fail(root, "%s was removed while it was being read",
					family->portraits[family->members->number].path);
	family->lead->verdict.limit = head->verdict.limit;
	conclude(family);
	return true;
}

void hw_family_free(struct hw_analysis *root)
{
	struct hw_family *family = &root->family;

	if (family->lead && family->lead != root && family->lead != family->head)
		discard(family->lead);
	if (family->head && family->head != root)
		discard(family->head);
	dismiss_members(family);
	free(family->members);
	free(family->portraits);
	hw_relatives_free(&family->relatives);
}
