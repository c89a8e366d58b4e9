#include <stdlib.h>
#include <string.h>

#include "stats/format/quantity.h"
#include "tools/options.h"
#include "tools/views/fleet.h"
#include "tools/views/json.h"

#define MOST_WARNINGS 5
#define TAG_PREFIX "tag."

static const char *tag_of(const char *word)
{
	if (!word || !*word)
		hw_die("fleet needs --by: a tag's name, such as version, or age");
	if (strcasecmp(word, "age") == 0)
		return NULL;
	return strncasecmp(word, TAG_PREFIX, strlen(TAG_PREFIX)) == 0 ? word + strlen(TAG_PREFIX)
								      : word;
}

/* A mark, a share or a time before the end falls at another age in each recording. */
static void choose_window(struct hw_fleet *fleet, const struct hw_query *query)
{
	bool to_the_end = !query->to || strcasecmp(query->to, "end") == 0;

	fleet->own_windows =
		(query->from && strcasecmp(query->from, "start") != 0 &&
		 hw_parse_seconds(query->from, &fleet->from_seconds) != 0) ||
		(!to_the_end && hw_parse_seconds(query->to, &fleet->asked_seconds) != 0);
	if (fleet->own_windows)
		fleet->from_seconds = fleet->asked_seconds = 0;
	else if (!to_the_end && fleet->from_seconds >= fleet->asked_seconds)
		hw_die("--to %s must come after %s", query->to, query->from ?: "the start");
}

static int compare_skipped(const void *one, const void *other)
{
	return strcmp(((const struct hw_skipped *)one)->path,
		      ((const struct hw_skipped *)other)->path);
}

static void sort_skipped(struct hw_fleet_index *index)
{
	if (index->skipped)
		qsort(index->skipped, index->skipped_count, sizeof *index->skipped,
		      compare_skipped);
}

static void __attribute__((noreturn)) die_of_nothing_read(struct hw_fleet_index *index)
{
	sort_skipped(index);
	if (index->skipped_count == 0)
		hw_die("there is no recording in %s%s", index->query->path,
		       index->query->path_count > 1 ? " or the other directories" : "");
	if (index->skipped_count == 1)
		hw_die("%s", index->skipped->problem);
	hw_die("none of the %zu files could be used; %s", index->skipped_count,
	       index->skipped->problem);
}

static void __attribute__((noreturn)) die_of_unknown_tag(const struct hw_fleet_index *index)
{
	char keys[512] = "";

	for (uint32_t i = 0; i < index->tag_keys.count; i++)
		snprintf(keys + strlen(keys), sizeof keys - strlen(keys), "%s, ",
			 index->tag_keys.texts[i]);
	hw_die("no recording has the tag \"%s\"; group by %sprogram or age, or record with "
	       "`--conf tag.%s:VALUE`",
	       index->tag, keys, index->tag);
}

static void report_trouble(struct hw_fleet_index *index)
{
	sort_skipped(index);
	for (size_t i = 0; i < index->skipped_count; i++)
		hw_warn("skipped: %s", index->skipped[i].problem);
	for (uint32_t i = 0; i < index->warnings.count && i < MOST_WARNINGS; i++)
		hw_warn("%s", index->warnings.texts[i]);
	if (index->warnings.count > MOST_WARNINGS)
		hw_warn("and %u more warnings", index->warnings.count - MOST_WARNINGS);
}

static const char *by;

static int run(struct hw_query *query)
{
	static struct hw_fleet_index index;

	index.query = query;
	index.tag = tag_of(by);
	index.fleet.by_age = !index.tag;
	choose_window(&index.fleet, query);

	hw_fleet_index_build(&index);
	if (index.fleet.process_count == 0)
		die_of_nothing_read(&index);
	if (index.tag && index.tagged_count == 0)
		die_of_unknown_tag(&index);
	hw_check_memory(hw_fleet_plan(&index.fleet));
	hw_fleet_index_measure(&index);
	hw_check_memory(hw_fleet_compare(&index.fleet));
	if (index.fleet.group_count == 0)
		die_of_nothing_read(&index);

	report_trouble(&index);
	hw_show(query, hw_json_fleet(&index), hw_print_fleet);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--by", "TAG|age", hw_take_text, &by,
	  .help = "group by a tag, or by %s; groups by a tag are compared at one age, which --to "
		  "can set",
	  HW_CHOICES(((const char *const[]){ "program", "age" }), 2) },
	{ 0 },
};

const struct hw_command hw_fleet_command = {
	.name = "fleet",
	.summary = "Say which version, or which age, of many instances differs, and where",
	.usage = "--by TAG|age [OPTION...] FILE|DIRECTORY...",
	.operands = HW_READS_MANY,
	.options = options,
	.run = run,
};
