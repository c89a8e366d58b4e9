#include "tools/views/top/panes.h"

#include <sys/param.h>

#include "tools/views/verdict.h"

#define BAR_CELLS 12
#define PLACE_COLUMNS 32
#define ALL_FIGURES_COLUMNS 70

static const char *state_of(json_t *verdict)
{
	if (hw_has(verdict, "stopped"))
		return "recording stopped";
	if (hw_says(verdict, "ended", "running"))
		return "running";
	if (hw_says(verdict, "ended", "exit"))
		return "exited";
	if (hw_has(verdict, "process.oom_killed"))
		return "killed for lack of memory";
	return hw_has(verdict, "process.kill_signal") ? "killed" : "ended, cut off";
}

void hw_top_print_title(struct hw_page *page, json_t *picture)
{
	json_t *verdict = hw_at(picture, "verdict");
	const char *state = state_of(verdict), *program = hw_text_in(verdict, "process.program");

	hw_print(page, HW_BOLD, "%.40s", *program ? program : "?");
	hw_print(page, HW_PLAIN, "  pid %.0f  %s  ", hw_number_in(verdict, "process.pid"),
		 HW_SECONDS(hw_number_in(verdict, "from_seconds") +
			    hw_number_in(verdict, "seconds")));
	hw_print(page, strcmp(state, "running") == 0 ? HW_GREEN : HW_YELLOW, "%s", state);
	if (hw_number_in(verdict, "teardown_seconds") > 0)
		hw_print(page, HW_PLAIN, ", shown just before its exit");
	hw_print_newline(page);
}

static void print_totals(struct hw_page *page, json_t *verdict)
{
	json_t *finding;

	hw_print(page, HW_BOLD, "\nRSS %s", HW_BYTES_IN(verdict, "rss_bytes"));
	hw_print(page, HW_PLAIN, "  peak %s", HW_BYTES_IN(verdict, "peak_rss_bytes"));
	if (hw_has(verdict, "limit"))
		hw_print(page, HW_PLAIN, "  limit %s", HW_BYTES_IN(verdict, "limit.bytes"));
	if (hw_has(verdict, "limit.seconds_left"))
		hw_print(page, HW_RED, ", %s left", HW_SECONDS_IN(verdict, "limit.seconds_left"));
	for (size_t i = 1; (finding = json_array_get(hw_at(verdict, "findings"), i)); i++)
		hw_print(page, HW_YELLOW, "%s%s", i == 1 ? "  also " : ", ",
			 hw_text_in(finding, "class"));
	hw_print_newline(page);
}

/* A row that would only count one more process shows it. */
static void print_family(struct hw_page *page, json_t *processes, size_t rows)
{
	size_t count = json_array_size(processes), shown = count > rows ? rows - 1 : count;

	for (size_t i = 0; count > 1 && i < shown; i++) {
		hw_print_member(page, json_array_get(processes, i), i == 0);
		hw_print(page, HW_PLAIN, ", pid %.0f\n",
			 hw_number_in(json_array_get(processes, i), "pid"));
	}
	if (shown < count)
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "and %zu more", count - shown);
}

void hw_top_print_overview(struct hw_page *page, json_t *picture, int ledger_rows)
{
	json_t *verdict = hw_at(picture, "verdict");
	struct hw_ledger_layout layout = { MIN(ledger_rows, HW_TERMS), .bar_cells = BAR_CELLS };

	hw_print_headline(page, verdict, 0);
	print_totals(page, verdict);
	if (ledger_rows > 1 && hw_number_in(verdict, "rss_bytes") > 0)
		hw_print_ledger(page, verdict, hw_at(picture, "history"), layout);
	print_family(page, hw_at(verdict, "processes"), (size_t)MAX(ledger_rows / 2, 2));
	hw_print_newline(page);
}

/* Ends the line with as many of the path's directories as fit. */
static void print_place(struct hw_page *page, json_t *frame, int most_columns)
{
	const char *place = hw_text_in(frame, "place");

	while ((int)strlen(place) > MIN(most_columns, page->width - page->column - 2) &&
	       strchr(place, '/'))
		place = strchr(place, '/') + 1;
	if (*place)
		hw_print(page, HW_CYAN, "  %s", place);
	hw_print_newline(page);
}

static bool is_same_frame(json_t *one, json_t *other)
{
	return hw_says(one, "name", hw_text_in(other, "name")) &&
	       hw_says(one, "place", hw_text_in(other, "place"));
}

/* A narrow page has room only for the figure that it is sorted by. */
static bool has_column(const struct hw_page *page, enum hw_top_order column,
		       enum hw_top_order order)
{
	return column == order || page->width >= ALL_FIGURES_COLUMNS;
}

static void print_site(struct hw_page *page, json_t *site, enum hw_top_order order)
{
	static const char *const keys[HW_TOP_ORDERS] = { "live_bytes", "growth_bytes",
							 "pinned_bytes",
							 "allocated_bytes_per_second" };

	for (enum hw_top_order column = 0; column < HW_TOP_ORDERS; column++)
		if (has_column(page, column, order))
			hw_print(page, HW_PLAIN, "%10s%s ", HW_BYTES_IN(site, keys[column]),
				 column == HW_TOP_CHURN ? "/s" : "");
	hw_print(page, HW_BOLD, " %.200s", hw_text_in(site, "name"));
	print_place(page, site, PLACE_COLUMNS);
}

void hw_top_print_sites(struct hw_page *page, json_t *picture, enum hw_top_order order)
{
	json_t *sites = hw_top_picture_sites(picture, order), *verdict = hw_at(picture, "verdict");

	if (hw_says(verdict, "sampling.mode", "watched")) {
		hw_print_sizes(page, hw_at(verdict, "sizes"));
		hw_print_mappings(page, hw_at(verdict, "mappings"), 1);
		return hw_print_lines(page, "Next", hw_at(verdict, "advice"), 1);
	}
	for (enum hw_top_order column = 0; column < HW_TOP_ORDERS; column++) {
		const char *name = hw_top_order_names[column], *mark = page->unicode ? "▼" : "*";

		if (has_column(page, column, order))
			hw_print(page, column == order ? HW_YELLOW : HW_BOLD, "%*s%s%s ",
				 (column == HW_TOP_CHURN ? 11 : 9) - (int)strlen(name), "",
				 column == order ? mark : " ", name);
	}
	hw_print(page, HW_BOLD, " site\n");
	for (size_t i = 0; i < json_array_size(sites); i++)
		print_site(page, json_array_get(sites, i), order);
}

void hw_top_print_stack(struct hw_page *page, json_t *site)
{
	json_t *stack = json_object_get(site, "stack");

	hw_print(page, HW_BOLD, "%s\n", hw_text_in(site, "name"));
	hw_print_wrapped(page, 0, "%s live in %s blocks, %s of growth, %s pinned, %s/s allocated",
			 HW_BYTES_IN(site, "live_bytes"), HW_COUNT_IN(site, "live_blocks"),
			 HW_BYTES_IN(site, "growth_bytes"), HW_BYTES_IN(site, "pinned_bytes"),
			 HW_BYTES_IN(site, "allocated_bytes_per_second"));
	hw_print(page, HW_FAINT, "\nIts heaviest stack, innermost first:\n");
	for (size_t i = 0; i < json_array_size(stack); i++) {
		json_t *frame = json_array_get(stack, i);

		hw_print(page, HW_FAINT, "%3zu ", i);
		hw_print(page, is_same_frame(frame, site) ? HW_YELLOW : HW_PLAIN, "%s",
			 hw_text_in(frame, "name"));
		print_place(page, frame, page->width);
	}
	if (hw_has(site, "stack_truncated"))
		hw_print(page, HW_FAINT, "    and more frames, which were not kept\n");
}

static void print_finding(struct hw_page *page, json_t *finding)
{
	hw_print_headline(page, finding, 0);
	hw_print_lines(page, "Why", hw_at(finding, "evidence"), SIZE_MAX);
	hw_print_lines(page, "Next", hw_at(finding, "advice"), SIZE_MAX);
	hw_print_newline(page);
}

void hw_top_print_findings(struct hw_page *page, json_t *picture)
{
	json_t *verdict = hw_at(picture, "verdict"), *finding;

	print_finding(page, verdict);
	for (size_t i = 1; (finding = json_array_get(hw_at(verdict, "findings"), i)); i++)
		print_finding(page, finding);
	print_family(page, hw_at(verdict, "processes"), SIZE_MAX);
	hw_print_lines(page, "Note", hw_at(verdict, "notes"), SIZE_MAX);
}
