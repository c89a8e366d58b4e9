#include "tools/views/churn.h"
#include "tools/options.h"

#define USUAL_ROWS 10

static size_t grouping = HW_GROUP_BY_SITE;

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	size_t most = hw_query_rows(query, USUAL_ROWS);

	hw_analysis_require_view(&analysis, query, HW_DEPTH_FINAL_PROFILE);
	hw_analysis_expect_stacks(&analysis);
	if (grouping == HW_GROUP_BY_LABEL && analysis.file.recording.label_count == 0)
		hw_warn("warning: %s has no labels; a program sets them with heapwhy_label()",
			analysis.query->path);
	hw_show(query, hw_json_churn(&analysis, (enum hw_churn_grouping)grouping, most),
		hw_print_churn);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--group", "KIND", hw_take_choice, &grouping, .help = "%s; by default site",
	  HW_CHOICES(hw_grouping_names, HW_GROUPINGS) },
	{ HW_OPTION_TOP("list N groups, or all; by default 10, and all in JSON") },
	{ HW_OPTION_ALONE },
	{ 0 },
};

const struct hw_command hw_churn_command = {
	.name = "churn",
	.summary = "Show who allocates most, how soon it dies, and what would save it",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
