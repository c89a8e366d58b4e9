#include "tools/views/verdict.h"

#include <stdlib.h>

#include "stats/format/quantity.h"
#include "tools/commands/run/principal.h"

static unsigned parse_classes(const char *list)
{
	char *copy = hw_format("%s", list);
	unsigned classes = 0;

	for (char *rest = copy, *word; (word = strsep(&rest, ","));)
		if (word[strspn(word, " ")] || (!classes && !rest))
			classes |= 1u << hw_choose("--fail-on", word, hw_cause_names, HW_CAUSES);
	free(copy);
	return classes;
}

/* A gate on a launcher's recording is meant for the program that it ran. */
static bool launched_trips(const char *path, unsigned gate)
{
	static struct hw_analysis analysis;
	static struct hw_verdict verdict;
	static struct hw_query query;

	query.path = path;
	hw_analysis_read(&analysis, &query);
	hw_analysis_build_profile(&analysis, true);
	if (hw_verdict_reach(&verdict, &analysis.profile, 0) != 0)
		hw_die("out of memory");
	if (hw_verdict_trips(&verdict, gate))
		hw_warn("--fail-on trips on %s, whose verdict is %s", path,
			hw_cause_names[verdict.cause]);
	return hw_verdict_trips(&verdict, gate);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_analysis analysis;
	static struct hw_verdict verdict;
	static struct hw_query query;
	const char *limit = NULL, *fail_on = NULL;
	const struct hw_own_option own[] = { { "limit", true, &limit },
					     { "fail-on", true, &fail_on },
					     { 0 } };
	double limit_bytes = 0;

	hw_query_parse(&query, command, argc, argv, own);
	if (limit && (hw_parse_bytes(limit, &limit_bytes) != 0 || limit_bytes < 1))
		hw_die("--limit: \"%s\" is no size, such as 512M or 1.5GiB", limit);
	unsigned gate = fail_on ? parse_classes(fail_on) : 0;

	hw_analysis_read(&analysis, &query);
	hw_analysis_build_profile(&analysis, true);
	if (analysis.attribution.focused && analysis.attribution.site_count == 0)
		hw_die("no stack matches --focus");
	if (hw_verdict_reach(&verdict, &analysis.profile, limit_bytes) != 0)
		hw_die("out of memory");
	const char *launched = hw_principal_note(&analysis, &verdict);
	if (query.json)
		hw_json_print(hw_json_verdict(&analysis, &verdict));
	else
		hw_print_verdict(stdout, &analysis, &verdict);
	bool trips = hw_verdict_trips(&verdict, gate) ||
		     (gate && launched && launched_trips(launched, gate));
	return hw_finish_output(trips ? HW_EXIT_GATE : 0);
}

const struct hw_command hw_verdict_command = {
	.name = "verdict",
	.summary = "Say why the memory is what it is, and what to do",
	.usage = "[OPTION...] FILE",
	.options =
		"      --limit SIZE     the memory limit, such as 512M, in place of the cgroup's\n"
		"      --fail-on CLASS,...\n"
		"                       exit with 1 on any of: leak, cache, workload, "
		"fragmentation,\n"
		"                       allocator, non-heap, churn, inconclusive\n",
	.run = run,
};
