/* The first reading: who each process is, and how old. It needs no symbols. */
#include "tools/commands/fleet/index.h"

#include <stdlib.h>
#include <unistd.h>

#include "stats/format/settings.h"
#include "tools/analysis.h"
#include "tools/worker.h"

#define UNTAGGED "(none)"

struct description {
	uint64_t facts[HW_FACTS];
	double opening_seconds; /* its age when the facts were written */
	double first_seconds, seconds;
	char program[256];
	size_t tag_count;
	char tags[HW_MAX_TAGS][HW_MAX_TAG_BYTES];
};

static void write_description(FILE *out, const struct hw_analysis *analysis)
{
	const struct hw_recording *recording = &analysis->file.recording;
	struct description description = { .opening_seconds = recording->snapshot_seconds[0],
					   .first_seconds = analysis->timeline.snapshots[0].seconds,
					   .seconds = analysis->before_teardown->seconds,
					   .tag_count = recording->tag_count };

	memcpy(description.facts, recording->facts, sizeof description.facts);
	snprintf(description.program, sizeof description.program, "%s", recording->program ?: "");
	for (size_t i = 0; i < recording->tag_count; i++)
		snprintf(description.tags[i], sizeof *description.tags, "%s", recording->tags[i]);
	fwrite(&description, sizeof description, 1, out);
}

static const char *describe(FILE *out, void *item, void *context)
{
	static struct hw_analysis analysis;
	const struct hw_fleet_index *index = context;
	struct hw_query query = *index->query;
	struct hw_kin kin = { .path = (char *)((struct hw_listed *)item)->path };

	query.to = index->fleet.own_windows ? query.to : NULL;
	/* An age is the instance's, and a worker may be younger. */
	if (index->fleet.from_seconds > 0 && hw_kin_read(&kin) && kin.facts[HW_FACT_FOUNDER_PID] &&
	    kin.facts[HW_FACT_FOUNDER_PID] != kin.facts[HW_FACT_PID])
		query.from = NULL;
	if (hw_analysis_open(&analysis, &query, kin.path, HW_DEPTH_TIMELINE))
		write_description(out, &analysis);
	hw_analysis_close(&analysis);
	return analysis.problem;
}

void hw_fleet_index_skip(struct hw_fleet_index *index, const char *path, const char *problem)
{
	char *line = strstr(problem, path) ? hw_format("%s", problem)
					   : hw_format("cannot read %s: %s", path, problem);

	hw_check_memory(
		HW_APPEND(index->skipped, index->skipped_count, (struct hw_skipped){ path, line }));
}

void hw_fleet_index_keep_warnings(struct hw_fleet_index *index, struct hw_outcome *outcome)
{
	for (const char *line; (line = hw_outcome_next_warning(outcome));)
		hw_dictionary_number(&index->warnings, line);
}

/* A key that matches exactly wins over one in another case. "program" needs no tag. */
static const char *group_of(struct hw_fleet_index *index, const struct description *description)
{
	const char *group = strcasecmp(index->tag, "program") == 0 ? description->program : NULL;
	size_t length = strlen(index->tag);
	bool exact = false;

	for (size_t i = 0; i < description->tag_count; i++) {
		const char *tag = description->tags[i];

		hw_dictionary_format(&index->tag_keys, "%.*s", (int)strcspn(tag, ":"), tag);
		if (!exact && strncasecmp(tag, index->tag, length) == 0 && tag[length] == ':') {
			group = tag + length + 1;
			exact = strncmp(tag, index->tag, length) == 0;
		}
	}
	index->tagged_count += group != NULL;
	return group && *group ? group : UNTAGGED;
}

static uint32_t tags_of(struct hw_fleet_index *index, const struct description *description)
{
	char tags[sizeof description->tags + 1] = "", *end = tags;

	for (size_t i = 0; i < description->tag_count; i++)
		end = stpcpy(stpcpy(end, description->tags[i]), ",");
	return hw_dictionary_number(&index->tag_sets, tags);
}

static void take_description(struct hw_outcome *outcome, void *item, void *context)
{
	struct hw_fleet_index *index = context;
	const struct hw_listed *file = item;
	size_t place = (size_t)(file - index->listing.files);
	struct hw_process *process = &index->fleet.processes[place];
	struct description description;

	if (outcome->problem)
		return hw_fleet_index_skip(index, file->path, outcome->problem);
	hw_fleet_index_keep_warnings(index, outcome);
	memcpy(&description, outcome->bytes, sizeof description);
	*process = (struct hw_process){
		.group = index->tag ? hw_dictionary_number(&index->groups,
							   group_of(index, &description))
				    : 0,
		.start_unix_seconds = (double)description.facts[HW_FACT_START_UNIX_SECONDS] -
				      description.opening_seconds,
		.start_uptime_seconds = (double)description.facts[HW_FACT_START_TICKS] /
					(double)sysconf(_SC_CLK_TCK),
		.seconds = description.seconds,
	};
	index->members[place] = (struct hw_member){
		.kin.path = file->path,
		.program = hw_dictionary_number(&index->programs, description.program),
		.tags = tags_of(index, &description),
		.first_seconds = description.first_seconds,
	};
	memcpy(index->members[place].kin.facts, description.facts, sizeof description.facts);
}

static double end_of(const struct hw_process *process)
{
	return process->start_uptime_seconds + process->seconds;
}

/* A restart replaces a master's recording, and not its workers'. They are still one instance. */
static const struct hw_process *stand_in_for_parent(struct hw_fleet_index *index,
						    const struct hw_member *child)
{
	const struct hw_member *members = index->members, *later = members,
			       *past = members + index->fleet.process_count;
	const struct hw_process *elder = NULL;

	while (later < past && !hw_kin_replaced_founder(&child->kin, &later->kin))
		later++;
	if (later == past)
		return NULL;
	hw_dictionary_format(&index->warnings,
			     "a later run replaced %s, so the earlier one counts only its workers; "
			     "put %%p in `output` to keep both",
			     later->kin.path);
	for (const struct hw_member *other = members; other < past; other++) {
		const struct hw_process *process = &index->fleet.processes[other - members];

		if (other->tags == child->tags &&
		    hw_kin_replaced_founder(&other->kin, &later->kin) &&
		    hw_kin_is_elder_in_family(&child->kin, &other->kin) &&
		    (!elder || end_of(process) > end_of(elder)))
			elder = process;
	}
	return elder;
}

/* A process with other tags is another instance, whoever started it. */
static const struct hw_process *parent_of(struct hw_fleet_index *index,
					  const struct hw_member *child)
{
	const struct hw_process *parent = NULL;
	size_t best = 0;

	for (size_t i = 0; i < index->fleet.process_count; i++)
		if (index->members[i].tags == child->tags &&
		    hw_kin_is_likelier(&child->kin, &index->members[i].kin, &best))
			parent = &index->fleet.processes[i];
	return best ? parent : stand_in_for_parent(index, child);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Workers finish in any order, and ties between groups must not be broken by that. */
static void renumber_groups(struct hw_fleet_index *index)
{
	struct hw_dictionary old = index->groups;
	char **names = hw_need(calloc(old.count + 1, sizeof *names));

	for (uint32_t i = 0; i < old.count; i++)
		names[i] = old.texts[i];
	qsort(names, old.count, sizeof *names, compare_names);
	index->groups = (struct hw_dictionary){ .count = 0 };
	for (uint32_t i = 0; i < old.count; i++)
		hw_dictionary_number(&index->groups, names[i]);
	for (size_t i = 0; i < index->fleet.process_count; i++)
		index->fleet.processes[i].group = hw_dictionary_number(
			&index->groups, old.texts[index->fleet.processes[i].group]);
	free(names);
	hw_dictionary_free(&old);
}

void hw_fleet_index_build(struct hw_fleet_index *index)
{
	struct hw_fleet *fleet = &index->fleet;
	struct hw_pool pool = { .job = describe, .take = take_description, .context = index };

	index->listing = hw_list_recordings(index->query->paths, index->query->path_count);
	size_t count = index->listing.count;
	fleet->processes = hw_need(calloc(count + 1, sizeof *fleet->processes));
	index->members = hw_need(calloc(count + 1, sizeof *index->members));
	for (struct hw_listed *file = index->listing.files; file < index->listing.files + count;
	     file++) {
		if (hw_listed_problem(file))
			hw_fleet_index_skip(index, file->path, hw_listed_problem(file));
		else
			hw_pool_add(&pool, file);
	}
	hw_pool_drain(&pool);

	for (size_t i = 0; i < count; i++) {
		if (!index->members[i].kin.path)
			continue;
		fleet->processes[fleet->process_count] = fleet->processes[i];
		index->members[fleet->process_count++] = index->members[i];
	}
	for (size_t i = 0; i < fleet->process_count; i++)
		fleet->processes[i].parent = parent_of(index, &index->members[i]);
	if (index->tag)
		renumber_groups(index);
}
