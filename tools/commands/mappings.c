#include <stdlib.h>
#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/mappings.h"
#include "tools/words/remainders.h"

#define HEADING " resident     growth  count  kind       name and owner"
#define USUAL_ROWS 20

static void print_row(struct hw_page *page, json_t *mapping)
{
	hw_print(page, HW_PLAIN, "%9s %10s %6s  %-9s  ", HW_BYTES_IN(mapping, "resident_bytes"),
		 HW_BYTES_IN(mapping, "growth_bytes"), HW_COUNT_IN(mapping, "count"),
		 hw_text_in(mapping, "kind"));
	hw_print_mapping(page, mapping);
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	size_t count, most = hw_query_rows(query, USUAL_ROWS);
	struct hw_list list = { query, "mappings", HEADING, .print_row = print_row };

	hw_analysis_require_view(&analysis, query, HW_DEPTH_PROFILE);
	struct hw_mapping *mappings = hw_need(hw_mappings_list(&analysis.profile, true, &count));
	if (count == 0 && !query->json)
		puts(query->focus.count ? "No mapping matches --focus."
					: "No mappings were counted in this window.");
	else
		hw_list_begin(&list);
	for (size_t i = 0; i < MIN(count, most); i++)
		hw_list_add(&list, hw_json_mapping(&analysis, &mappings[i]));
	list.footnote = hw_remainder_of_mappings(&analysis.profile);
	hw_list_end(&list, count, NULL, NULL);
	free(mappings);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_TOP("list N rows, or all; by default 20, and all in JSON") },
	{ HW_OPTION_ALONE },
	{ 0 },
};

const struct hw_command hw_mappings_command = {
	.name = "mappings",
	.summary = "List the resident memory outside the heap, and who mapped it",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
