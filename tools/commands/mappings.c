#include <stdlib.h>
#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/mappings.h"
#include "tools/words/words.h"

#define USUAL_ROWS 20

static void print_table(const struct hw_analysis *analysis, const struct hw_mapping *mappings,
			size_t count)
{
	struct hw_page page = hw_page_on(stdout);

	hw_print(&page, HW_BOLD, "%9s %10s %6s  %-9s  name and owner", "resident", "growth",
		 "count", "kind");
	hw_print_newline(&page);
	for (const struct hw_mapping *mapping = mappings; mapping < mappings + count; mapping++) {
		hw_print(&page, HW_PLAIN, "%9s %10s %6s  %-9s  ",
			 HW_BYTES(mapping->site.live_bytes), HW_BYTES(mapping->site.growth_bytes),
			 HW_COUNT(mapping->site.live_blocks), hw_mapping_kind(mapping));

		json_t *object = hw_json_mapping(analysis, mapping);
		hw_print_mapping(&page, object);
		json_decref(object);
	}
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	size_t count, most = hw_query_rows(query, USUAL_ROWS);

	hw_analysis_require(&analysis, query, query->path, HW_DEPTH_PROFILE);
	struct hw_mapping *mappings = hw_need(hw_mappings_list(&analysis.profile, true, &count));
	if (query->json) {
		hw_json_list_begin("mappings");
		for (size_t i = 0; i < MIN(count, most); i++)
			hw_json_list_add(hw_json_mapping(&analysis, &mappings[i]), i);
		hw_json_list_end();
	} else if (count == 0) {
		puts(query->focus.count ? "No mapping matches --focus."
					: "No mappings were counted in this window.");
	} else {
		print_table(&analysis, mappings, MIN(count, most));
		if (count > most)
			printf("and %zu more; `--top all` lists them\n", count - most);
	}
	free(mappings);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_TOP("list N rows, or all; by default 20, and all in JSON") },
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
