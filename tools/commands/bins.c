#include "stats/bins.h"

#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/json.h"
#include "tools/views/site_text.h"
#include "tools/words/words.h"

#define USUAL_ROWS 20
#define BAR_CELLS 8

static void print_table(const struct hw_analysis *analysis, const struct hw_bin *bins, size_t count)
{
	struct hw_page page = hw_page_on(stdout);

	hw_print(&page, HW_BOLD, "%9s %9s %9s %6s  %-13s  pinned or held by", "size", "waste",
		 "live", "slabs", "utilization");
	hw_print_newline(&page);
	for (const struct hw_bin *bin = bins; bin < bins + count; bin++) {
		hw_print(&page, HW_PLAIN, "%9.0f %9s %9s %6s  %3.0f%% ", bin->size,
			 HW_BYTES(bin->waste_bytes), HW_BYTES(bin->live_bytes),
			 HW_COUNT(bin->slabs), 100 * bin->utilization);
		int bar_end = page.column + BAR_CELLS + 2;
		hw_print_bar(&page, HW_CYAN, bin->utilization, BAR_CELLS);
		if (bin->site_count == 0) {
			hw_print_newline(&page);
			continue;
		}
		hw_print_up_to(&page, bar_end);
		hw_print_site(&page, analysis, bin->sites);
	}
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	static struct hw_bin bins[HW_CLASSES];
	size_t most = hw_query_rows(query, USUAL_ROWS);

	hw_analysis_require(&analysis, query, query->path, HW_DEPTH_PROFILE);
	size_t count = hw_bins_build(&analysis.profile, bins, most);
	if (query->json) {
		hw_json_list_begin("bins");
		for (size_t i = 0; i < MIN(count, most); i++)
			hw_json_list_add(hw_json_bin(&analysis, &bins[i]), i);
		hw_json_list_end();
	} else {
		print_table(&analysis, bins, MIN(count, most));
		if (count > most)
			printf("and %zu more; `--top all` lists them\n", count - most);
	}
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_TOP("list N classes, or all; by default 20, and all in JSON") },
	{ 0 },
};

const struct hw_command hw_bins_command = {
	.name = "bins",
	.summary = "Show each size class's slabs, their waste, and who pins them",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
