#include <stdlib.h>
#include <string.h>

#include "stats/format/quantity.h"
#include "tools/views/fleet.h"
#include "tools/views/json.h"

#define MOST_WARNINGS 5
#define TAG_PREFIX "tag."

static const char *tag_of(const char *by)
{
	if (!by || !*by)
		hw_die("fleet needs --by: a tag's name, such as version, or age");
	if (strcasecmp(by, "age") == 0)
		return NULL;
	return strncasecmp(by, TAG_PREFIX, strlen(TAG_PREFIX)) == 0 ? by + strlen(TAG_PREFIX) : by;
}

/* A mark, a share or a time before the end falls at another age in each recording. */
static void choose_window(struct hw_fleet *fleet, const struct hw_query *query)
{
	double from = 0;
	bool to_the_end = !query->to || strcasecmp(query->to, "end") == 0;

	fleet->own_windows =
		(query->from && strcasecmp(query->from, "start") != 0 &&
		 hw_parse_seconds(query->from, &from) != 0) ||
		(!to_the_end && hw_parse_seconds(query->to, &fleet->asked_seconds) != 0);
	if (fleet->own_windows)
		fleet->asked_seconds = 0;
	else if (!to_the_end && from >= fleet->asked_seconds)
		hw_die("--to %s must come after %s", query->to, query->from ?: "the start");
}

static int compare_skipped(const void *one, const void *other)
{
	return strcmp(((const struct hw_skipped *)one)->path,
		      ((const struct hw_skipped *)other)->path);
}

static void sort_skipped(struct hw_fleet_index *roll)
{
	if (roll->skipped)
		qsort(roll->skipped, roll->skipped_count, sizeof *roll->skipped, compare_skipped);
}

static void __attribute__((noreturn)) die_of_nothing_read(struct hw_fleet_index *roll)
{
	sort_skipped(roll);
	if (roll->skipped_count == 0)
		hw_die("there is no recording in %s%s", roll->query->path,
		       roll->query->path_count > 1 ? " or the other directories" : "");
	if (roll->skipped_count == 1)
		hw_die("%s", roll->skipped->problem);
	hw_die("none of the %zu files could be used; %s", roll->skipped_count,
	       roll->skipped->problem);
}

static void __attribute__((noreturn)) die_of_unknown_tag(const struct hw_fleet_index *roll)
{
	char keys[512] = "";

	for (uint32_t i = 0; i < roll->tag_keys.count; i++)
		snprintf(keys + strlen(keys), sizeof keys - strlen(keys), "%s, ",
			 roll->tag_keys.texts[i]);
	hw_die("no recording has the tag \"%s\"; group by %sprogram or age, or record with "
	       "`--conf tag.%s:VALUE`",
	       roll->tag, keys, roll->tag);
}

static void report_trouble(struct hw_fleet_index *roll)
{
	sort_skipped(roll);
	for (size_t i = 0; i < roll->skipped_count; i++)
		hw_warn("skipped: %s", roll->skipped[i].problem);
	for (uint32_t i = 0; i < roll->warnings.count && i < MOST_WARNINGS; i++)
		hw_warn("%s", roll->warnings.texts[i]);
	if (roll->warnings.count > MOST_WARNINGS)
		hw_warn("and %u more warnings", roll->warnings.count - MOST_WARNINGS);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_query query;
	static struct hw_fleet_index roll = { .query = &query };
	const char *by = NULL;
	const struct hw_own_option own[] = { { "by", true, &by }, { 0 } };

	hw_query_parse_many(&query, command, argc, argv, own);
	roll.tag = tag_of(by);
	roll.fleet.by_age = !roll.tag;
	choose_window(&roll.fleet, &query);

	hw_fleet_index_call(&roll);
	if (roll.fleet.process_count == 0)
		die_of_nothing_read(&roll);
	if (roll.tag && roll.tagged_count == 0)
		die_of_unknown_tag(&roll);
	if (hw_fleet_plan(&roll.fleet) != 0)
		hw_die("out of memory");
	hw_fleet_index_measure(&roll);
	if (hw_fleet_compare(&roll.fleet) != 0)
		hw_die("out of memory");
	if (roll.fleet.group_count == 0)
		die_of_nothing_read(&roll);

	report_trouble(&roll);
	if (query.json)
		hw_json_print(hw_json_fleet(&roll));
	else
		hw_print_fleet(stdout, &roll);
	return hw_finish_output(0);
}

const struct hw_command hw_fleet_command = {
	.name = "fleet",
	.summary = "Say which version, or which age, of many instances differs, and where",
	.usage = "--by TAG|age [OPTION...] FILE|DIRECTORY...",
	.options =
		"      --by TAG|age     group by a tag, by program or by age; groups by a tag are\n"
		"                       compared at one age, which --to can set\n",
	.run = run,
};
