#include "tools/views/churn.h"

#define USUAL_ROWS 10

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_analysis analysis;
	static struct hw_query query;
	const char *group = NULL, *top = NULL;
	const struct hw_own_option own[] = { { "group", true, &group },
					     { "top", true, &top },
					     { 0 } };

	hw_query_parse(&query, command, argc, argv, own);
	enum hw_churn_grouping grouping = (enum hw_churn_grouping)hw_choose(
		"--group", group ?: "site", hw_grouping_names, HW_GROUPINGS);
	size_t most = top ? hw_query_count(top) : query.json ? SIZE_MAX : USUAL_ROWS;

	hw_analysis_read(&analysis, &query);
	hw_analysis_build_profile(&analysis, false);
	if (grouping == HW_GROUP_BY_LABEL && analysis.file.recording.label_count == 0)
		hw_warn("warning: %s has no labels; a program sets them with heapwhy_label()",
			query.path);
	if (query.json)
		hw_json_print(hw_json_churn(&analysis, grouping, most));
	else
		hw_print_churn(&analysis, grouping, most);
	return hw_finish_output(0);
}

const struct hw_command hw_churn_command = {
	.name = "churn",
	.summary = "Show who allocates most, how soon it dies, and what would save it",
	.usage = "[OPTION...] FILE",
	.options = "      --group KIND     site (the default), function, file, module or label\n"
		   "      --top N          list N groups, or all; by default 10, and all in JSON\n",
	.run = run,
};
