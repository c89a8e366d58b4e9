#include "tools/views/verdict.h"

#include <stdlib.h>

#include "tools/commands/run/principal.h"
#include "tools/options.h"

static char *fail_on;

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

	hw_analysis_require(&analysis, &(struct hw_query){ .path = NULL }, path, HW_DEPTH_VERDICT);
	if (hw_verdict_trips(&analysis.verdict, gate))
		hw_warn("--fail-on trips on %s, whose verdict is %s", path,
			hw_cause_names[analysis.verdict.cause]);
	return hw_verdict_trips(&analysis.verdict, gate);
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	unsigned gate = fail_on ? parse_classes(fail_on) : 0;

	hw_analysis_require(&analysis, query, query->path, HW_DEPTH_VERDICT);
	if (analysis.attribution.focused && analysis.attribution.site_count == 0)
		hw_die("no stack matches --focus");
	const char *launched = hw_principal_note(&analysis, &analysis.verdict);
	if (query->json)
		hw_json_print(hw_json_verdict(&analysis, &analysis.verdict));
	else
		hw_print_verdict(stdout, &analysis, &analysis.verdict);
	bool trips = hw_verdict_trips(&analysis.verdict, gate) ||
		     (gate && launched && launched_trips(launched, gate));
	return hw_finish_output(trips ? HW_EXIT_GATE : 0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_LIMIT },
	{ "--fail-on", "CLASS,...", hw_take_list, &fail_on, .help = "exit with 1 on any of: %s",
	  HW_CHOICES(hw_cause_names, HW_CAUSES) },
	{ 0 },
};

const struct hw_command hw_verdict_command = {
	.name = "verdict",
	.summary = "Say why the memory is what it is, and what to do",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
