#include "tools/views/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tools/views/fleet.h"
#include "tools/words/words.h"

#define MOST_SENTENCES 8
#define MOST_NAME_COLUMNS 40
#define LEDGER_NAME_COLUMNS 17
#define LEDGER_COLUMNS 15
/* Of a group's size: a term that is below it in every group gets no row. */
#define LEAST_TERM_SHARE 0.02

static void print_sentences(struct hw_page *page, json_t *sentences)
{
	size_t count = json_array_size(sentences);

	for (size_t i = 0; i < MIN(count, MOST_SENTENCES); i++)
		hw_print_wrapped(page, 0, "%s", json_string_value(json_array_get(sentences, i)));
	if (count > MOST_SENTENCES)
		hw_print_wrapped(page, 0, "--json has %zu more such lines.",
				 count - MOST_SENTENCES);
	json_decref(sentences);
}

static void print_verdicts(struct hw_page *page, const struct hw_group *group)
{
	bool mixed = group->cause_counts[group->cause] < group->member_count;

	hw_print(page,
		 group->cause == HW_LEAK      ? HW_RED
		 : group->cause == HW_HEALTHY ? HW_GREEN
					      : HW_YELLOW,
		 "%s", hw_cause_names[group->cause]);
	if (mixed)
		hw_print(page, HW_PLAIN, " %zu", group->cause_counts[group->cause]);
	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		if (cause != group->cause && group->cause_counts[cause])
			hw_print(page, HW_PLAIN, ", %s %zu", hw_cause_names[cause],
				 group->cause_counts[cause]);
}

static void print_row(struct hw_page *page, const struct hw_fleet_index *index,
		      const struct hw_group *group, int name_columns)
{
	const struct hw_spread *growth = &group->spreads[HW_ASPECT_GROWTH];

	hw_print(page, HW_BOLD, "%s", hw_group_name(index, group->id).text);
	hw_print_up_to(page, name_columns);
	hw_print(page, HW_PLAIN, " %10zu %10s %10s %14s  ", group->instance_count,
		 HW_SECONDS(group->median_seconds), HW_BYTES(group->spreads[HW_ASPECT_SIZE].median),
		 growth->count == 0 ? "unknown"
		 : group->grows || fabs(growth->median) > group->least_bytes_per_second
			 ? HW_RATE(growth->median)
			 : "level");
	print_verdicts(page, group);
	if (!group->is_of_age)
		hw_print(page, HW_FAINT, " (too young to compare)");
	else if (group->member_count < group->instance_count)
		hw_print(page, HW_FAINT, " (%zu too young)",
			 group->instance_count - group->member_count);
	hw_print_newline(page);
}

static void print_table(struct hw_page *page, const struct hw_fleet_index *index)
{
	const struct hw_fleet *fleet = &index->fleet;
	const char *heading = index->tag ?: "ages";
	size_t columns = strlen(heading);

	for (size_t i = 0; i < fleet->group_count; i++)
		columns = MAX(columns, strlen(hw_group_name(index, fleet->groups[i].id).text));
	columns = MIN(columns, MOST_NAME_COLUMNS);
	hw_print(page, HW_BOLD, "%s", heading);
	hw_print_up_to(page, (int)columns);
	hw_print(page, HW_BOLD, " %10s %10s %10s %14s  verdict", "instances", "age", "resident",
		 "growth");
	hw_print_newline(page);
	for (size_t i = 0; i < fleet->group_count; i++)
		print_row(page, index, &fleet->groups[i], (int)columns);
}

/* One past the last term stands for what a server's processes share. */
static double term_bytes(const struct hw_group *group, unsigned term)
{
	return term < HW_TERMS ? group->ledger[term] : -group->shared_bytes;
}

static void print_ledgers(struct hw_page *page, const struct hw_fleet_index *index)
{
	const struct hw_group *groups = index->fleet.groups;
	size_t count = MIN(index->fleet.group_count,
			   (size_t)(page->width - LEDGER_NAME_COLUMNS) / (LEDGER_COLUMNS + 1));

	hw_print(page, HW_BOLD, "%-*s", LEDGER_NAME_COLUMNS, "ledger");
	for (size_t i = 0; i < count; i++)
		hw_print(page, HW_BOLD, " %*.*s", LEDGER_COLUMNS, LEDGER_COLUMNS,
			 hw_group_name(index, groups[i].id).text);
	hw_print_newline(page);
	for (unsigned term = 0; term <= HW_TERMS; term++) {
		bool matters = false;

		for (size_t i = 0; i < count; i++)
			matters |= fabs(term_bytes(&groups[i], term)) >
				   LEAST_TERM_SHARE * groups[i].spreads[HW_ASPECT_SIZE].median;
		if (!matters)
			continue;
		hw_print(page, HW_PLAIN, "%-*s", LEDGER_NAME_COLUMNS,
			 term < HW_TERMS ? hw_term_names[term] : "shared pages");
		for (size_t i = 0; i < count; i++)
			hw_print(page, HW_PLAIN, " %*s", LEDGER_COLUMNS,
				 HW_BYTES(term_bytes(&groups[i], term)));
		hw_print_newline(page);
	}
}

void hw_print_fleet(FILE *out, const struct hw_fleet_index *index)
{
	struct hw_page page = hw_page_on(out);

	print_sentences(&page, hw_fleet_sentences(index));
	hw_print_newline(&page);
	print_table(&page, index);
	hw_print_newline(&page);
	print_ledgers(&page, index);
	hw_print_newline(&page);
	print_sentences(&page, hw_fleet_notes(index));
}
