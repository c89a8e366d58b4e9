#include <stdlib.h>
#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/site_text.h"
#include "tools/words/remainders.h"

#define HEADING "     live blocks     growth      peak    pinned allocs  frees  site"
#define USUAL_ROWS 20

static size_t order = HW_BY_LIVE;
static bool stacks;

static void print_row(struct hw_page *page, json_t *site)
{
	struct hw_page wide = *page; /* a table's rows may wrap, where a paragraph's should not */

	wide.width += 24;
	hw_print(&wide, HW_PLAIN, "%9s %6s %10s %9s %9s %6s %6s  ", HW_BYTES_IN(site, "live_bytes"),
		 HW_COUNT_IN(site, "live_blocks"), HW_BYTES_IN(site, "growth_bytes"),
		 HW_BYTES_IN(site, "peak_bytes"), HW_BYTES_IN(site, "pinned_bytes"),
		 HW_COUNT_IN(site, "allocations"), HW_COUNT_IN(site, "frees"));
	hw_print_site_of(&wide, site);
	if (stacks)
		hw_print_stack(&wide, site, 12);
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	size_t most = hw_query_rows(query, USUAL_ROWS);
	struct hw_list list = { query, "sites", HEADING, .print_row = print_row };

	hw_analysis_require_view(&analysis, query, HW_DEPTH_FINAL_PROFILE);
	hw_analysis_expect_stacks(&analysis);
	struct hw_site *sites = hw_need(calloc(analysis.attribution.site_count + 1, sizeof *sites));
	size_t count = hw_sites_all(&analysis.profile, (enum hw_site_order)order, sites);
	hw_list_begin(&list);
	for (size_t i = 0; i < MIN(count, most); i++)
		hw_list_add(&list, hw_json_site(&analysis, &sites[i]));
	list.footnote = hw_remainder_of_sites(&analysis.profile);
	hw_list_end(&list, count, NULL, NULL);
	if (!query->json && !query->to && analysis.teardown_seconds > 0)
		puts("This is just before it freed its memory and exited; `--to end` shows what "
		     "was left.");
	free(sites);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--by", "ORDER", hw_take_choice, &order, .help = "%s; by default live",
	  HW_CHOICES(hw_site_order_names, HW_SITE_ORDERS) },
	{ HW_OPTION_TOP("list N sites, or all; by default 20, and all in JSON") },
	{ "--stacks", NULL, hw_take_flag, &stacks, .help = "show each site's heaviest stack" },
	{ HW_OPTION_ALONE },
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
