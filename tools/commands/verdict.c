#include "tools/views/verdict.h"

#include <stdlib.h>

#include "tools/options.h"

static char *fail_on;

static unsigned parse_classes(const char *list)
{
	char *copy = hw_format("%s", list);
	unsigned classes = 0;

	for (char *rest = copy, *word; (word = strsep(&rest, ","));)
		if (word[strspn(word, " ")] || (!classes && !rest))
			classes |= 1u << hw_choose("--fail-on", word, hw_cause_names, HW_GATES);
	free(copy);
	return classes;
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	unsigned gate = fail_on ? parse_classes(fail_on) : 0;

	hw_analysis_require(&analysis, query, query->path, HW_DEPTH_VERDICT);
	if (query->focus.count > 0 && analysis.family.site_count == 0)
		hw_die("no stack matches --focus");
	if (query->json)
		hw_json_print(hw_json_verdict(&analysis));
	else
		hw_print_verdict(stdout, &analysis);
	return hw_finish_output(analysis.family.gates & gate ? HW_EXIT_GATE : 0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_LIMIT },
	{ HW_OPTION_ALONE },
	{ "--fail-on", "CLASS,...", hw_take_list, &fail_on, .help = "exit with 1 on any of: %s",
	  HW_CHOICES(hw_cause_names, HW_GATES) },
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
