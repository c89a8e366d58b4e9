/* The first reading: who each process is, and how old. It needs no symbols. */
#include "tools/commands/fleet/index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "stats/format/settings.h"
#include "tools/analysis.h"
#include "tools/commands/fleet/batches.h"
#include "tools/listing.h"

#define SNAPSHOTS 4096
#define UNTAGGED "(none)"

struct description {
	uint64_t facts[HW_FACTS];
	double opening_seconds; /* its age when the facts were written */
	double first_seconds, seconds;
	char program[256];
	size_t tag_count;
	char tags[HW_MAX_TAGS][HW_MAX_TAG_BYTES];
};

struct call {
	struct hw_fleet_index *roll;
	struct hw_listing listing;
};

static void describe(FILE *out, void *item, void *context)
{
	const struct hw_fleet_index *roll = ((struct call *)context)->roll;
	struct hw_query query = *roll->query;
	struct hw_analysis analysis;
	const struct hw_recording *recording = &analysis.file.recording;
	const struct hw_timeline *timeline = &analysis.timeline;

	query.path = ((struct hw_listed *)item)->path;
	query.to = roll->fleet.own_windows ? query.to : NULL;
	hw_analysis_read(&analysis, &query);
	hw_analysis_build_timeline(&analysis, SNAPSHOTS);

	size_t count = timeline->count;
	if (recording->ending == HW_ENDED_EXIT &&
	    timeline->snapshots[count - 1].number + 1 == recording->snapshot_count)
		count = hw_timeline_before_teardown(timeline);
	struct description description = { .opening_seconds = recording->snapshot_seconds[0],
					   .first_seconds = timeline->snapshots[0].seconds,
					   .seconds = timeline->snapshots[count - 1].seconds,
					   .tag_count = recording->tag_count };
	memcpy(description.facts, recording->facts, sizeof description.facts);
	snprintf(description.program, sizeof description.program, "%s", recording->program ?: "");
	for (size_t i = 0; i < recording->tag_count; i++)
		snprintf(description.tags[i], sizeof *description.tags, "%s", recording->tags[i]);
	fwrite(&description, sizeof description, 1, out);
}

void hw_fleet_index_skip(struct hw_fleet_index *roll, const char *path, const char *problem)
{
	roll->skipped = hw_grown(roll->skipped, roll->skipped_count, sizeof *roll->skipped);
	roll->skipped[roll->skipped_count++] =
		(struct hw_skipped){ path, strstr(problem, path) ? hw_format("%s", problem)
								 : hw_format("cannot read %s: %s",
									     path, problem) };
}

void hw_fleet_index_keep_warnings(struct hw_fleet_index *roll, struct hw_outcome *outcome)
{
	for (const char *line; (line = hw_outcome_next_warning(outcome));)
		hw_dictionary_number(&roll->warnings, line);
}

/* A key that matches exactly wins over one in another case. "program" needs no tag. */
static const char *group_of(struct hw_fleet_index *roll, const struct description *description)
{
	const char *group = strcasecmp(roll->tag, "program") == 0 ? description->program : NULL;
	size_t length = strlen(roll->tag);
	bool exact = false;

	for (size_t i = 0; i < description->tag_count; i++) {
		const char *tag = description->tags[i];

		hw_dictionary_format(&roll->tag_keys, "%.*s", (int)strcspn(tag, ":"), tag);
		if (!exact && strncasecmp(tag, roll->tag, length) == 0 && tag[length] == ':') {
			group = tag + length + 1;
			exact = strncmp(tag, roll->tag, length) == 0;
		}
	}
	roll->tagged_count += group != NULL;
	return group && *group ? group : UNTAGGED;
}

static void identify(struct hw_fleet_index *roll, struct hw_process *process, const char *path,
		     const struct description *description)
{
	char tags[sizeof description->tags + 1] = "", *end = tags, suffix[32];
	size_t length = strlen(path),
	       suffix_length = (size_t)sprintf(suffix, ".%" PRIu64, process->pid);

	for (size_t i = 0; i < description->tag_count; i++)
		end = stpcpy(stpcpy(end, description->tags[i]), ",");
	process->tags = hw_dictionary_number(&roll->identities, tags);
	process->directory =
		hw_dictionary_format(&roll->identities, "%.*s", (int)(basename(path) - path), path);
	process->named_as_child =
		length > suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
	process->stem = hw_dictionary_format(
		&roll->identities, "%.*s",
		(int)(length - (process->named_as_child ? suffix_length : 0)), path);
}

static void take_description(struct hw_outcome *outcome, void *item, void *context)
{
	struct call *call = context;
	struct hw_fleet_index *roll = call->roll;
	const struct hw_listed *file = item;
	size_t index = (size_t)(file - call->listing.files);
	struct hw_process *process = &roll->fleet.processes[index];
	struct description description;

	if (outcome->problem)
		return hw_fleet_index_skip(roll, file->path, outcome->problem);
	hw_fleet_index_keep_warnings(roll, outcome);
	memcpy(&description, outcome->bytes, sizeof description);
	*process = (struct hw_process){
		.group = roll->tag
				 ? hw_dictionary_number(&roll->groups, group_of(roll, &description))
				 : 0,
		.pid = description.facts[HW_FACT_PID],
		.parent_pid = description.facts[HW_FACT_PARENT_PID],
		.start_unix_seconds = (double)description.facts[HW_FACT_START_UNIX_SECONDS] -
				      description.opening_seconds,
		.start_uptime_seconds = (double)description.facts[HW_FACT_START_TICKS] /
					(double)sysconf(_SC_CLK_TCK),
		.seconds = description.seconds,
	};
	identify(roll, process, file->path, &description);
	roll->members[index] =
		(struct hw_member){ file->path,
				    hw_dictionary_number(&roll->programs, description.program),
				    description.first_seconds };
}

static int compare_names(const void *a, const void *b, void *texts)
{
	return strverscmp(((char **)texts)[*(const uint32_t *)a],
			  ((char **)texts)[*(const uint32_t *)b]);
}

/* Children finish in any order, and ties between groups must not be broken by that. */
static void renumber_groups(struct hw_fleet_index *roll)
{
	struct hw_dictionary old = roll->groups;
	uint32_t *order = hw_need(calloc(old.count + 1, sizeof *order));

	for (uint32_t i = 0; i < old.count; i++)
		order[i] = i;
	qsort_r(order, old.count, sizeof *order, compare_names, old.texts);
	roll->groups = (struct hw_dictionary){ .count = 0 };
	for (uint32_t i = 0; i < old.count; i++)
		hw_dictionary_number(&roll->groups, old.texts[order[i]]);
	for (size_t i = 0; i < roll->fleet.process_count; i++)
		roll->fleet.processes[i].group = hw_dictionary_number(
			&roll->groups, old.texts[roll->fleet.processes[i].group]);
	free(order);
}

void hw_fleet_index_call(struct hw_fleet_index *roll)
{
	struct hw_fleet *fleet = &roll->fleet;
	struct call call = { roll,
			     hw_list_recordings(roll->query->paths, roll->query->path_count) };
	struct hw_batches batches = { .job = describe, .take = take_description, .context = &call };
	size_t count = call.listing.count;

	fleet->processes = hw_need(calloc(count + 1, sizeof *fleet->processes));
	roll->members = hw_need(calloc(count + 1, sizeof *roll->members));
	hw_batches_begin(&batches);
	for (struct hw_listed *file = call.listing.files; file < call.listing.files + count;
	     file++) {
		if (hw_listed_problem(file))
			hw_fleet_index_skip(roll, file->path, hw_listed_problem(file));
		else
			hw_batches_add(&batches, file);
	}
	hw_batches_drain(&batches);

	for (size_t i = 0; i < count; i++) {
		if (!roll->members[i].path)
			continue;
		fleet->processes[fleet->process_count] = fleet->processes[i];
		roll->members[fleet->process_count++] = roll->members[i];
	}
	if (roll->tag)
		renumber_groups(roll);
	free(call.listing.files); /* the paths stay in use */
}
