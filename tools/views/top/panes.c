#include "tools/views/top/panes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/views/json.h"
#include "tools/words/words.h"

#define BAR_CELLS 12
#define CHART_START 42
#define CHART_LABEL_COLUMNS 11
#define LEAST_CHART_COLUMNS 10
#define MOST_CHART_COLUMNS 120
#define PLACE_COLUMNS 32
#define ALL_FIGURES_COLUMNS 70

static const char *state_of(json_t *picture)
{
	json_t *verdict = json_object_get(picture, "verdict");
	json_t *process = json_object_get(verdict, "process");

	if (*hw_text_in(verdict, "stopped"))
		return "recording stopped";
	if (strcmp(hw_text_in(verdict, "ended"), "running") == 0)
		return "running";
	if (strcmp(hw_text_in(verdict, "ended"), "exit") == 0)
		return "exited";
	if (json_is_true(json_object_get(process, "oom_killed")))
		return "killed for lack of memory";
	return hw_number_in(process, "kill_signal") > 0 ? "killed" : "ended, cut off";
}

void hw_top_print_title(struct hw_page *page, json_t *picture)
{
	json_t *verdict = json_object_get(picture, "verdict");
	json_t *process = json_object_get(verdict, "process");
	const char *state = state_of(picture);

	hw_print(page, HW_BOLD, "%.40s",
		 *hw_text_in(process, "program") ? hw_text_in(process, "program") : "?");
	hw_print(page, HW_PLAIN, "  pid %.0f  %s  ", hw_number_in(process, "pid"),
		 HW_SECONDS(hw_number_in(verdict, "from_seconds") +
			    hw_number_in(verdict, "seconds")));
	hw_print(page, strcmp(state, "running") == 0 ? HW_GREEN : HW_YELLOW, "%s", state);
	if (hw_number_in(verdict, "teardown_seconds") > 0)
		hw_print(page, HW_PLAIN, ", shown before its tear-down");
	hw_print_newline(page);
}

static void print_headline(struct hw_page *page, const char *cause, json_t *finding)
{
	bool inconclusive = strcmp(cause, "inconclusive") == 0;

	hw_print(page,
		 inconclusive                    ? HW_BOLD
		 : strcmp(cause, "healthy") == 0 ? HW_GREEN
		 : strcmp(cause, "leak") == 0    ? HW_RED
						 : HW_YELLOW,
		 "%s", cause);
	if (!inconclusive)
		hw_print(page, HW_PLAIN, " (%s confidence)", hw_text_in(finding, "confidence"));
	hw_print_wrapped(page, 0, ": %s", hw_text_in(finding, "summary"));
}

static void print_totals(struct hw_page *page, json_t *verdict)
{
	json_t *limit = json_object_get(verdict, "limit"),
	       *findings = json_object_get(verdict, "findings");

	hw_print(page, HW_BOLD, "RSS %s", HW_BYTES_IN(verdict, "rss_bytes"));
	hw_print(page, HW_PLAIN, "  peak %s", HW_BYTES_IN(verdict, "peak_rss_bytes"));
	if (json_is_object(limit))
		hw_print(page, HW_PLAIN, "  limit %s", HW_BYTES_IN(limit, "bytes"));
	if (json_is_number(json_object_get(limit, "seconds_left")))
		hw_print(page, HW_RED, ", %s left",
			 HW_SECONDS(hw_number_in(limit, "seconds_left")));
	for (size_t i = 1; i < json_array_size(findings); i++)
		hw_print(page, HW_YELLOW, "%s%s", i == 1 ? "  also " : ", ",
			 hw_text_in(json_array_get(findings, i), "class"));
	hw_print_newline(page);
}

static int compare_terms(const void *a, const void *b, void *ledger)
{
	double one = fabs(hw_number_in(ledger, *(const char *const *)a)),
	       other = fabs(hw_number_in(ledger, *(const char *const *)b));

	return (one < other) - (one > other);
}

struct chart {
	int columns;
	double most_bytes, rss[MOST_CHART_COLUMNS], live[MOST_CHART_COLUMNS];
};

static void fit_chart(struct chart *chart, json_t *history)
{
	json_t *rss = json_object_get(history, "rss_bytes"),
	       *live = json_object_get(history, "live_bytes");
	size_t count = json_array_size(rss);

	for (size_t i = 0; i < count; i++)
		chart->most_bytes =
			fmax(chart->most_bytes, json_number_value(json_array_get(rss, i)));
	for (size_t i = 0; i < count; i++) {
		size_t column = i * (size_t)chart->columns / count;

		chart->rss[column] =
			fmax(chart->rss[column],
			     json_number_value(json_array_get(rss, i)) / chart->most_bytes);
		chart->live[column] =
			json_number_value(json_array_get(live, i)) / chart->most_bytes;
	}
}

static void print_chart_row(struct hw_page *page, const struct chart *chart, int row, int rows)
{
	hw_print_up_to(page, CHART_START);
	hw_print(page, HW_FAINT, "%9s %s",
		 row == 0          ? HW_BYTES(chart->most_bytes)
		 : row == rows - 1 ? "0"
		 : row == 1        ? (page->unicode ? "   ▒ RSS " : ": RSS ")
		 : row == 2        ? (page->unicode ? "   █ live" : "# live")
				   : "",
		 page->unicode ? "│" : "|");
	hw_print_chart_row(page, chart->rss, chart->live, chart->columns, rows - 1 - row, rows);
}

static void print_ledger(struct hw_page *page, json_t *picture, int rows)
{
	json_t *verdict = json_object_get(picture, "verdict"),
	       *ledger = json_object_get(verdict, "ledger");
	struct chart chart = { MIN(page->width - CHART_START - CHART_LABEL_COLUMNS - 1,
				   MOST_CHART_COLUMNS),
			       .most_bytes = 1 };
	double rest = hw_number_in(verdict, "rss_bytes");
	const char *names[HW_TERMS];

	memcpy(names, hw_term_names, sizeof names);
	qsort_r(names, HW_TERMS, sizeof *names, compare_terms, ledger);
	double scale = fmax(rest, fabs(hw_number_in(ledger, *names)));
	if (chart.columns >= LEAST_CHART_COLUMNS)
		fit_chart(&chart, json_object_get(picture, "history"));
	for (int row = 0; row < rows; row++) {
		double bytes = row + 1 < rows ? hw_number_in(ledger, names[row]) : rest;

		hw_print(page, HW_PLAIN, "  %-15s %10s ",
			 row + 1 < rows ? names[row] : "all the rest", HW_BYTES(bytes));
		if (bytes > 0)
			hw_print_bar(page, HW_CYAN, bytes / scale, BAR_CELLS);
		if (chart.columns >= LEAST_CHART_COLUMNS)
			print_chart_row(page, &chart, row, rows);
		hw_print_newline(page);
		rest -= bytes;
	}
}

/* A row that would only count one more process shows it. */
static void print_family(struct hw_page *page, json_t *verdict, size_t rows)
{
	json_t *processes = json_object_get(verdict, "processes");
	size_t count = json_array_size(processes), shown = count > rows ? rows - 1 : count;

	for (size_t i = 0; count > 1 && i < shown; i++) {
		json_t *process = json_array_get(processes, i);
		double rate = hw_number_in(process, "bytes_per_second");

		hw_print_label(page, i == 0 ? "Family" : "");
		hw_print(page, HW_PLAIN, "%-9s %-13s %-12s %.20s, pid %.0f",
			 HW_BYTES_IN(process, "rss_bytes"), hw_text_in(process, "verdict"),
			 rate > 0 ? hw_sentence("+%s", HW_RATE(rate)).text : "",
			 hw_text_in(process, "program"), hw_number_in(process, "pid"));
		hw_print_newline(page);
	}
	if (shown < count)
		hw_print_paragraph(page, "", hw_sentence("and %zu more", count - shown).text);
}

void hw_top_print_overview(struct hw_page *page, json_t *picture, int ledger_rows)
{
	json_t *verdict = json_object_get(picture, "verdict");

	print_headline(page, hw_text_in(verdict, "verdict"), verdict);
	hw_print_newline(page);
	print_totals(page, verdict);
	if (ledger_rows > 1 && hw_number_in(verdict, "rss_bytes") > 0)
		print_ledger(page, picture, MIN(ledger_rows, HW_TERMS));
	print_family(page, verdict, (size_t)MAX(ledger_rows / 2, 2));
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
	return strcmp(hw_text_in(one, "name"), hw_text_in(other, "name")) == 0 &&
	       strcmp(hw_text_in(one, "place"), hw_text_in(other, "place")) == 0;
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
	json_t *sites = hw_top_picture_sites(picture, order);

	for (enum hw_top_order column = 0; column < HW_TOP_ORDERS; column++) {
		const char *name = hw_top_order_names[column], *mark = page->unicode ? "▼" : "*";

		if (has_column(page, column, order))
			hw_print(page, column == order ? HW_YELLOW : HW_BOLD, "%*s%s%s ",
				 (column == HW_TOP_CHURN ? 11 : 9) - (int)strlen(name), "",
				 column == order ? mark : " ", name);
	}
	hw_print(page, HW_BOLD, " site");
	hw_print_newline(page);
	for (size_t i = 0; i < json_array_size(sites); i++)
		print_site(page, json_array_get(sites, i), order);
}

void hw_top_print_stack(struct hw_page *page, json_t *site)
{
	json_t *stack = json_object_get(site, "stack");

	hw_print(page, HW_BOLD, "%s", hw_text_in(site, "name"));
	hw_print_newline(page);
	hw_print_wrapped(page, 0, "%s live in %s blocks, %s of growth, %s pinned, %s/s allocated",
			 HW_BYTES_IN(site, "live_bytes"),
			 HW_COUNT(hw_number_in(site, "live_blocks")),
			 HW_BYTES_IN(site, "growth_bytes"), HW_BYTES_IN(site, "pinned_bytes"),
			 HW_BYTES_IN(site, "allocated_bytes_per_second"));
	hw_print_newline(page);
	hw_print(page, HW_FAINT, "Its heaviest stack, innermost first:");
	hw_print_newline(page);
	for (size_t i = 0; i < json_array_size(stack); i++) {
		json_t *frame = json_array_get(stack, i);

		hw_print(page, HW_FAINT, "%3zu ", i);
		hw_print(page, is_same_frame(frame, site) ? HW_YELLOW : HW_PLAIN, "%s",
			 hw_text_in(frame, "name"));
		print_place(page, frame, page->width);
	}
	if (json_is_true(json_object_get(site, "stack_truncated"))) {
		hw_print(page, HW_FAINT, "    and more frames, which were not kept");
		hw_print_newline(page);
	}
}

static void print_lines(struct hw_page *page, const char *label, json_t *object, const char *key)
{
	json_t *lines = json_object_get(object, key);

	for (size_t i = 0; i < json_array_size(lines); i++)
		hw_print_paragraph(page, i == 0 ? label : "",
				   json_string_value(json_array_get(lines, i)));
}

static void print_finding(struct hw_page *page, const char *cause, json_t *finding)
{
	print_headline(page, cause, finding);
	print_lines(page, "Why", finding, "evidence");
	print_lines(page, "Next", finding, "advice");
	hw_print_newline(page);
}

void hw_top_print_findings(struct hw_page *page, json_t *picture)
{
	json_t *verdict = json_object_get(picture, "verdict"),
	       *findings = json_object_get(verdict, "findings");

	print_finding(page, hw_text_in(verdict, "verdict"), verdict);
	for (size_t i = 1; i < json_array_size(findings); i++)
		print_finding(page, hw_text_in(json_array_get(findings, i), "class"),
			      json_array_get(findings, i));
	print_family(page, verdict, SIZE_MAX);
	print_lines(page, "Note", verdict, "notes");
}
