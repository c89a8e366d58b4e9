#include "tools/views/churn.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/site_text.h"
#include "tools/words/churn.h"

#define CHART_COLUMNS 16
#define DETAILED_GROUPS 3
#define LEAST_DETAILED_SHARE 0.1
#define BAR_CELLS 24

static json_t *json_lifetime(const struct hw_churn_group *group, size_t index)
{
	double bytes = group->lifetime_bytes[index];

	return json_pack("{ss so so so}", "name", hw_lifetime_names[index], "under_seconds",
			 index + 1 < HW_LIFETIMES
				 ? json_real((double)hw_lifetime_bounds_ns[index] / 1e9)
				 : json_null(),
			 "bytes", hw_json_whole(bytes), "share",
			 hw_json_real(fmin(bytes / group->allocated_bytes, 1), 6));
}

static json_t *json_group(const struct hw_analysis *analysis, const struct hw_churn *churn,
			  const struct hw_churn_group *group)
{
	struct hw_churn_words words =
		hw_churn_group_in_words(&analysis->file.recording, churn, group);
	json_t *lifetimes = HW_JSON_ARRAY(i, HW_LIFETIMES, json_lifetime(group, i));
	json_t *rates =
		HW_JSON_ARRAY(i, churn->rate_count, hw_json_whole(group->bytes_per_second[i]));

	return json_pack(
		"{so so so so so so so so so so so so ss so so}", "name", hw_json_text(words.name),
		"share", hw_json_real(group->share, 6), "bytes_per_second",
		hw_json_real(group->allocated_bytes / churn->seconds, 3), "allocations_per_second",
		hw_json_real(group->allocations / churn->seconds, 3), "short_lived_share",
		hw_json_real(group->short_lived_bytes / group->allocated_bytes, 6),
		"allocated_bytes", hw_json_whole(group->allocated_bytes), "freed_bytes",
		hw_json_whole(group->freed_bytes), "short_lived_bytes",
		hw_json_whole(group->short_lived_bytes), "surviving_bytes",
		hw_json_whole(group->surviving_bytes), "bytes_per_operation",
		hw_json_real(group->allocated_bytes / churn->operations, 3), "lifetimes", lifetimes,
		"rates", rates, "pattern", hw_pattern_names[group->pattern], "advice",
		hw_json_text(words.advice), "site", hw_json_site(analysis, &group->site));
}

json_t *hw_json_churn(const struct hw_analysis *analysis, enum hw_churn_grouping grouping,
		      size_t most)
{
	struct hw_churn churn;
	struct hw_lines summary = { 0 };
	const struct hw_sawtooth *sawtooth = &churn.sawtooth;

	hw_check_memory(hw_churn_build(&churn, &analysis->profile, analysis->before_teardown,
				       grouping, most));
	hw_churn_tell(&summary, &churn, &analysis->profile);
	json_t *groups =
		HW_JSON_ARRAY(i, churn.group_count, json_group(analysis, &churn, &churn.groups[i]));
	json_t *times = HW_JSON_ARRAY(i, churn.rate_count, hw_json_real(churn.rate_seconds[i], 6));
	free(churn.groups);
	return json_pack("{si so ss so so so so so so sI so}", "format", HW_JSON_FORMAT, "summary",
			 hw_json_lines(&summary), "group", hw_grouping_names[grouping], "seconds",
			 hw_json_real(churn.seconds, 3), "bytes_per_second",
			 hw_json_real(churn.allocated_bytes / churn.seconds, 3),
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
			 "rate_seconds", times, "group_count", (json_int_t)churn.all_group_count,
			 "groups", groups);
}

static void print_rate_chart(struct hw_page *page, json_t *rates)
{
	size_t count = json_array_size(rates), columns = MIN(count, CHART_COLUMNS);
	double heights[CHART_COLUMNS] = { 0 }, most = 1;
	int end = page->column + CHART_COLUMNS + 2;

	for (size_t column = 0; column < columns; column++) {
		size_t first = column * count / columns, past = (column + 1) * count / columns;

		for (size_t i = first; i < past; i++)
			heights[column] += json_number_value(json_array_get(rates, i)) /
					   (double)(past - first);
		most = fmax(most, heights[column]);
	}
	for (size_t column = 0; column < columns; column++)
		heights[column] /= most;
	hw_print_chart_row(page, heights, heights, (int)columns, 0, 1);
	hw_print_up_to(page, end);
}

static void print_row(struct hw_page *page, json_t *group)
{
	hw_print(page, HW_PLAIN, "%5.1f%% %9s %8s %4.0f%%  ", 100 * hw_number_in(group, "share"),
		 HW_BYTES_IN(group, "bytes_per_second"),
		 HW_COUNT_IN(group, "allocations_per_second"),
		 100 * hw_number_in(group, "short_lived_share"));
	print_rate_chart(page, hw_at(group, "rates"));
	hw_print(page, HW_PLAIN, "%s\n", hw_text_in(group, "name"));
}

static void print_details(struct hw_page *page, json_t *group)
{
	const char *label = "Lives";
	json_t *lifetime;

	hw_print(page, HW_BOLD, "\n%s", hw_text_in(group, "name"));
	hw_print_wrapped(page, 2, ": %s short-lived, %s long-lived",
			 HW_BYTES_IN(group, "short_lived_bytes"),
			 HW_BYTES_IN(group, "surviving_bytes"));
	hw_print_label(page, "Where");
	hw_print_site_of(page, hw_at(group, "site"));
	for (size_t i = 0; (lifetime = json_array_get(hw_at(group, "lifetimes"), i)); i++) {
		double share = hw_number_in(lifetime, "share");

		if (share < HW_LEAST_LIFETIME_SHARE)
			continue;
		hw_print_label(page, label);
		hw_print(page, HW_PLAIN, "%-11s %3.0f%% ", hw_text_in(lifetime, "name"),
			 100 * share);
		hw_print_bar(page, HW_CYAN, share, BAR_CELLS);
		hw_print_newline(page);
		label = "";
	}
	hw_print_paragraph(page, "Next", hw_text_in(group, "advice"));
}

void hw_print_churn(json_t *churn)
{
	struct hw_page page = hw_page_on(stdout);
	json_t *groups = hw_at(churn, "groups"), *each;

	for (size_t i = 0; (each = json_array_get(hw_at(churn, "summary"), i)); i++)
		hw_print_wrapped(&page, 0, "%s", json_string_value(each));
	if (json_array_size(groups) > 0)
		hw_print(&page, HW_BOLD, "\n%6s %9s %8s %5s  %-*s  %s\n", "share", "bytes/s",
			 "blocks/s", "short", CHART_COLUMNS, "rate over time",
			 hw_text_in(churn, "group"));
	for (size_t i = 0; (each = json_array_get(groups, i)); i++)
		print_row(&page, each);
	hw_print_more(&page, 0, (size_t)hw_number_in(churn, "group_count"),
		      json_array_size(groups));
	for (size_t i = 0; i < DETAILED_GROUPS && (each = json_array_get(groups, i)); i++)
		if (i == 0 || hw_number_in(each, "share") >= LEAST_DETAILED_SHARE)
			print_details(&page, each);
}
