#include "stats/bins.h"

#include <sys/param.h>

#include "tools/options.h"
#include "tools/views/site_text.h"
#include "tools/words/remainders.h"

#define HEADING "     size     waste      live  slabs  utilization    pinned or held by"
#define GLIBC_HEADING "     size     waste      live     dirty  utilization    pinned or held by"
#define USUAL_ROWS 20
#define BAR_CELLS 8

static bool has_slabs;

static void print_row(struct hw_page *page, json_t *bin)
{
	double utilization = hw_number_in(bin, "utilization");

	hw_print(page, HW_PLAIN, "%9.0f %9s %9s %*s  %3.0f%% ", hw_number_in(bin, "size"),
		 HW_BYTES_IN(bin, "waste_bytes"), HW_BYTES_IN(bin, "live_bytes"), has_slabs ? 6 : 9,
		 has_slabs ? HW_COUNT_IN(bin, "slabs") : HW_BYTES_IN(bin, "dirty_bytes"),
		 100 * utilization);
	int bar_end = page->column + BAR_CELLS + 2;
	hw_print_bar(page, HW_CYAN, utilization, BAR_CELLS);
	if (!hw_has(bin, "sites.0"))
		return hw_print_newline(page);
	hw_print_up_to(page, bar_end);
	hw_print_site_of(page, hw_at(bin, "sites.0"));
}

static void print_arenas(struct hw_page *page, json_t *arenas, size_t most)
{
	size_t count = json_array_size(arenas);

	hw_print_newline(page);
	hw_print(page, HW_BOLD, "    arena   threads      used slab_waste     dirty  at its top");
	hw_print_newline(page);
	for (size_t i = 0; i < MIN(count, most); i++) {
		json_t *arena = json_array_get(arenas, i);

		hw_print(page, HW_PLAIN, "%9s %9s %9s %10s %9s %11s",
			 i ? HW_COUNT_IN(arena, "arena") : "main", HW_COUNT_IN(arena, "threads"),
			 HW_BYTES_IN(arena, "used_bytes"), HW_BYTES_IN(arena, "slab_waste_bytes"),
			 HW_BYTES_IN(arena, "dirty_bytes"), HW_BYTES_IN(arena, "top_bytes"));
		hw_print_newline(page);
	}
	hw_print_more(page, 0, count, MIN(count, most));
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	static struct hw_bin bins[HW_CLASSES];
	size_t most = hw_query_rows(query, USUAL_ROWS);
	struct hw_list list = { query, "bins", HEADING, .print_row = print_row };

	hw_analysis_require_view(&analysis, query, HW_DEPTH_PROFILE);
	size_t count = hw_bins_build(&analysis.profile, bins, most);
	if (hw_profile_is_opaque(&analysis.profile))
		hw_warn("warning: this heap could not be read from outside, so its sizes are not "
			"known");
	json_t *arenas = hw_json_arenas(&analysis.profile);
	has_slabs = hw_recording_allocator(analysis.profile.recording) == HW_ALLOCATOR_JEMALLOC;
	list.heading = has_slabs ? HEADING : GLIBC_HEADING;
	hw_list_begin(&list);
	for (size_t i = 0; i < MIN(count, most); i++)
		hw_list_add(&list, hw_json_bin(&analysis, &bins[i]));
	if (query->json)
		json_incref(arenas);
	list.footnote = hw_remainder_of_bins(&analysis.profile);
	hw_list_end(&list, count, "arenas", arenas);
	if (!query->json && json_array_size(arenas) > 0)
		print_arenas(&list.page, arenas, most);
	json_decref(arenas);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ HW_OPTION_TOP("list N classes, or all; by default 20, and all in JSON") },
	{ HW_OPTION_ALONE },
	{ 0 },
};

const struct hw_command hw_bins_command = {
	.name = "bins",
	.summary = "Show the waste by size class and by arena, and who pins it",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
