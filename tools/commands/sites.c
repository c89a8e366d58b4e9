#include <stdlib.h>
#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/json.h"
#include "tools/views/site_text.h"
#include "tools/words/words.h"

#define USUAL_ROWS 20

static void print_table(const struct hw_analysis *analysis, const struct hw_site *sites,
			size_t count, bool with_stacks)
{
	struct hw_page page = hw_page_on(stdout);

	hw_print(&page, HW_BOLD, "%9s %6s %10s %9s %9s %6s %6s  site", "live", "blocks", "growth",
		 "peak", "pinned", "allocs", "frees");
	hw_print_newline(&page);
	page.width += 24; /* a table's rows may wrap, where a paragraph's should not */
	for (const struct hw_site *site = sites; site < sites + count; site++) {
		hw_print(&page, HW_PLAIN, "%9s %6s %10s %9s %9s %6s %6s  ",
			 HW_BYTES(site->live_bytes), HW_COUNT(site->live_blocks),
			 HW_BYTES(site->growth_bytes), HW_BYTES(site->peak_bytes),
			 HW_BYTES(site->pinned_bytes), HW_COUNT(site->allocations),
			 HW_COUNT(site->frees));
		hw_print_site(&page, analysis, site);
		if (with_stacks)
			hw_print_stack(&page, analysis, site, 12);
	}
}

static size_t order = HW_BY_LIVE;
static bool stacks;

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	size_t most = hw_query_rows(query, USUAL_ROWS);

	hw_analysis_require(&analysis, query, query->path, HW_DEPTH_FINAL_PROFILE);
	struct hw_site *sites = hw_need(calloc(analysis.attribution.site_count + 1, sizeof *sites));
	size_t count = hw_sites_all(&analysis.profile, (enum hw_site_order)order, sites);
	if (query->json) {
		hw_json_list_begin("sites");
		for (size_t i = 0; i < MIN(count, most); i++)
			hw_json_list_add(hw_json_site(&analysis, &sites[i]), i);
		hw_json_list_end();
	} else {
		print_table(&analysis, sites, MIN(count, most), stacks);
		if (count > most)
			printf("and %zu more; `--top all` lists them\n", count - most);
		if (analysis.teardown_seconds > 0)
			printf("This is after the program's tear-down; `--to %.3fs` shows what it "
			       "held before.\n",
			       analysis.before_teardown->seconds + 0.0005);
	}
	free(sites);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--by", "ORDER", hw_take_choice, &order, .help = "%s; by default live",
	  HW_CHOICES(hw_site_order_names, HW_SITE_ORDERS) },
	{ HW_OPTION_TOP("list N sites, or all; by default 20, and all in JSON") },
	{ "--stacks", NULL, hw_take_flag, &stacks, .help = "show each site's heaviest stack" },
	{ 0 },
};

const struct hw_command hw_sites_command = {
	.name = "sites",
	.summary = "List the code that allocates, with what it holds and pins",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
