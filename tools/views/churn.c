#include "tools/views/churn.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/site_text.h"
#include "tools/words/churn.h"
#include "tools/words/words.h"

#define CHART_COLUMNS 16
#define DETAILED_GROUPS 3
#define LEAST_DETAILED_SHARE 0.1
#define BAR_CELLS 24

static const char *const lifetime_names[HW_LIFETIMES] = { "under 10 us", "under 1 ms",
							  "under 0.1 s", "under 1 s",
							  "under 10 s",  "under 100 s",
							  "longer" };

static struct hw_churn churn_of(const struct hw_analysis *analysis, enum hw_churn_grouping grouping,
				size_t most)
{
	struct hw_churn churn;

	hw_check_memory(hw_churn_build(&churn, &analysis->profile, analysis->before_teardown,
				       grouping, most));
	return churn;
}

static json_t *json_group(const struct hw_analysis *analysis, const struct hw_churn *churn,
			  const struct hw_churn_group *group)
{
	struct hw_churn_words words =
		hw_churn_group_in_words(&analysis->file.recording, churn, group);
	json_t *lifetimes = json_array(), *rates = json_array();

	for (size_t i = 0; i < HW_LIFETIMES; i++)
		json_array_append_new(
			lifetimes,
			json_pack("{so so}", "under_seconds",
				  i + 1 < HW_LIFETIMES
					  ? json_real((double)hw_lifetime_bounds_ns[i] / 1e9)
					  : json_null(),
				  "bytes", hw_json_whole(group->lifetime_bytes[i])));
	for (size_t i = 0; i < churn->rate_count; i++)
		json_array_append_new(rates, hw_json_whole(group->bytes_per_second[i]));
	return json_pack(
		"{so so so so so so so so so so so ss so so}", "name", hw_json_text(words.name),
		"share", hw_json_real(group->share, 6), "bytes_per_second",
		hw_json_real(group->allocated_bytes / churn->seconds, 3), "allocations_per_second",
		hw_json_real(group->allocations / churn->seconds, 3), "short_lived_share",
		hw_json_real(group->short_lived_bytes / group->allocated_bytes, 6),
		"allocated_bytes", hw_json_whole(group->allocated_bytes), "short_lived_bytes",
		hw_json_whole(group->short_lived_bytes), "surviving_bytes",
		hw_json_whole(group->surviving_bytes), "bytes_per_operation",
		hw_json_real(group->allocated_bytes / churn->operations, 3), "lifetimes", lifetimes,
		"rates", rates, "pattern", hw_pattern_names[group->pattern], "advice",
		hw_json_text(words.advice), "site", hw_json_site(analysis, &group->site));
}

json_t *hw_json_churn(const struct hw_analysis *analysis, enum hw_churn_grouping grouping,
		      size_t most)
{
	struct hw_churn churn = churn_of(analysis, grouping, most);
	const struct hw_sawtooth *sawtooth = &churn.sawtooth;
	json_t *groups = json_array(), *times = json_array();

	for (size_t i = 0; i < churn.group_count; i++)
		json_array_append_new(groups, json_group(analysis, &churn, &churn.groups[i]));
	for (size_t i = 0; i < churn.rate_count; i++)
		json_array_append_new(times, hw_json_real(churn.rate_seconds[i], 6));
	free(churn.groups);
	return json_pack("{si ss so so so so so so so}", "format", HW_JSON_FORMAT, "group",
			 hw_grouping_names[grouping], "seconds", hw_json_real(churn.seconds, 3),
			 "bytes_per_second", hw_json_real(churn.allocated_bytes / churn.seconds, 3),
			 "allocations_per_second",
			 hw_json_real(churn.allocations / churn.seconds, 3), "short_lived_share",
			 hw_json_real(churn.short_lived_bytes / fmax(churn.allocated_bytes, 1), 6),
			 "sawtooth",
			 sawtooth->drops ? json_pack("{so so si}", "period_seconds",
						     hw_json_real(sawtooth->period_seconds, 4),
						     "amplitude_bytes",
						     hw_json_whole(sawtooth->amplitude_bytes),
						     "drops", (int)sawtooth->drops)
					 : json_null(),
			 "rate_seconds", times, "groups", groups);
}

static void print_rate_chart(struct hw_page *page, const struct hw_churn *churn,
			     const struct hw_churn_group *group)
{
	size_t columns = MIN(churn->rate_count, CHART_COLUMNS);
	double heights[CHART_COLUMNS] = { 0 }, most = 1;
	int end = page->column + CHART_COLUMNS + 2;

	for (size_t column = 0; column < columns; column++) {
		size_t first = column * churn->rate_count / columns,
		       past = (column + 1) * churn->rate_count / columns;

		for (size_t i = first; i < past; i++)
			heights[column] += group->bytes_per_second[i] / (double)(past - first);
		most = fmax(most, heights[column]);
	}
	for (size_t column = 0; column < columns; column++)
		heights[column] /= most;
	hw_print_chart_row(page, heights, heights, (int)columns, 0, 1);
	hw_print_up_to(page, end);
}

static void print_table(struct hw_page *page, const struct hw_recording *recording,
			const struct hw_churn *churn)
{
	hw_print_newline(page);
	hw_print(page, HW_BOLD, "%6s %9s %8s %5s  %-*s  %s", "share", "bytes/s", "blocks/s",
		 "short", CHART_COLUMNS, "rate over time", hw_grouping_names[churn->grouping]);
	hw_print_newline(page);
	for (size_t i = 0; i < churn->group_count; i++) {
		const struct hw_churn_group *group = &churn->groups[i];

		hw_print(page, HW_PLAIN, "%5.1f%% %9s %8s %4.0f%%  ", 100 * group->share,
			 HW_BYTES(group->allocated_bytes / churn->seconds),
			 HW_COUNT(group->allocations / churn->seconds),
			 100 * group->short_lived_bytes / group->allocated_bytes);
		print_rate_chart(page, churn, group);
		hw_print(page, HW_PLAIN, "%s",
			 hw_churn_group_in_words(recording, churn, group).name);
		hw_print_newline(page);
	}
	if (churn->all_group_count > churn->group_count)
		hw_print_wrapped(page, 0, "and %zu more; `--top all` lists them",
				 churn->all_group_count - churn->group_count);
}

static void print_details(struct hw_page *page, const struct hw_analysis *analysis,
			  const struct hw_churn *churn, const struct hw_churn_group *group)
{
	struct hw_churn_words words =
		hw_churn_group_in_words(&analysis->file.recording, churn, group);
	const char *label = "Lives";

	hw_print_newline(page);
	hw_print(page, HW_BOLD, "%s", words.name);
	hw_print_wrapped(page, 2, ": %s short-lived, %s surviving",
			 HW_BYTES(group->short_lived_bytes), HW_BYTES(group->surviving_bytes));
	hw_print_label(page, "Where");
	hw_print_site(page, analysis, &group->site);
	for (size_t i = 0; i < HW_LIFETIMES; i++) {
		double share = fmin(group->lifetime_bytes[i] / group->allocated_bytes, 1);

		if (share < 0.005)
			continue;
		hw_print_label(page, label);
		hw_print(page, HW_PLAIN, "%-11s %3.0f%% ", lifetime_names[i], 100 * share);
		hw_print_bar(page, HW_CYAN, share, BAR_CELLS);
		hw_print_newline(page);
		label = "";
	}
	hw_print_label(page, "Next");
	hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s", words.advice);
}

void hw_print_churn(const struct hw_analysis *analysis, enum hw_churn_grouping grouping,
		    size_t most)
{
	struct hw_churn churn = churn_of(analysis, grouping, most);
	struct hw_page page = hw_page_on(stdout);
	struct hw_lines lines = { 0 };

	hw_churn_tell(&lines, &churn, &analysis->profile);
	for (size_t i = 0; i < lines.count; i++)
		hw_print_wrapped(&page, 0, "%s", lines.text[i]);
	if (churn.group_count > 0)
		print_table(&page, &analysis->file.recording, &churn);
	for (size_t i = 0; i < MIN(churn.group_count, DETAILED_GROUPS); i++)
		if (i == 0 || churn.groups[i].share >= LEAST_DETAILED_SHARE)
			print_details(&page, analysis, &churn, &churn.groups[i]);
	free(churn.groups);
}
