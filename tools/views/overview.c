/* What the verdict's text and `top` both show. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/verdict.h"

#define TERM_COLUMNS 30
#define CHART_LABEL_COLUMNS 11
#define LEAST_CHART_COLUMNS 10
#define MOST_CHART_COLUMNS 120
#define LEAST_TERMS 4
#define LEAST_TERM_SHARE 0.02

void hw_print_headline(struct hw_page *page, json_t *object, int indent)
{
	const char *cause = hw_text_in(object, hw_has(object, "class") ? "class" : "verdict");

	hw_print(page, hw_style_of_cause(cause), "%s", cause);
	if (strcmp(cause, "inconclusive") != 0)
		hw_print(page, HW_PLAIN, " (%s confidence)", hw_text_in(object, "confidence"));
	hw_print_wrapped(page, indent, ": %s", hw_text_in(object, "summary"));
}

void hw_print_member(struct hw_page *page, json_t *process, bool is_first)
{
	double rate = hw_number_in(process, "bytes_per_second");

	hw_print_label(page, is_first ? "Family" : "");
	hw_print(page, HW_PLAIN, "%-9s %-13s %-12s %.20s", HW_BYTES_IN(process, "rss_bytes"),
		 hw_text_in(process, "verdict"),
		 rate > 0 ? hw_words("+%s", HW_RATE(rate)).text : "",
		 hw_text_in(process, "program"));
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
	json_t *rss = hw_at(history, "rss_bytes"), *live = hw_at(history, "live_bytes");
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
	hw_print(page, HW_FAINT, "%9s %s",
		 row == 0          ? HW_BYTES(chart->most_bytes)
		 : row == rows - 1 ? "0"
		 : row == 1        ? (page->unicode ? "   ▒ RSS " : ": RSS ")
		 : row == 2        ? (page->unicode ? "   █ live" : "# live")
				   : "",
		 page->unicode ? "│" : "|");
	hw_print_chart_row(page, chart->rss, chart->live, chart->columns, rows - 1 - row, rows);
}

void hw_print_ledger(struct hw_page *page, json_t *verdict, json_t *history,
		     struct hw_ledger_layout layout)
{
	json_t *ledger = hw_at(verdict, "ledger");
	int start = TERM_COLUMNS + layout.bar_cells,
	    terms = layout.rows ? layout.rows - 1 : LEAST_TERMS;
	struct chart chart = { MIN(page->width - start - CHART_LABEL_COLUMNS - 1,
				   layout.chart_columns ?: MOST_CHART_COLUMNS),
			       .most_bytes = 1 };
	bool charted = history && chart.columns >= LEAST_CHART_COLUMNS;
	double rest = hw_number_in(verdict, "rss_bytes");
	const char *names[HW_TERMS];

	memcpy(names, hw_term_names, sizeof names);
	qsort_r(names, HW_TERMS, sizeof *names, compare_terms, ledger);
	while (!layout.rows && terms < HW_TERMS &&
	       fabs(hw_number_in(ledger, names[terms])) >= LEAST_TERM_SHARE * rest)
		terms++;
	double scale = fmax(rest, fabs(hw_number_in(ledger, *names)));
	if (charted)
		fit_chart(&chart, history);
	for (int row = 0; row <= terms; row++) {
		double bytes = row < terms ? hw_number_in(ledger, names[row]) : rest;

		hw_print(page, HW_PLAIN, "  %-15s %10s ", row < terms ? names[row] : "all the rest",
			 HW_BYTES(bytes));
		if (bytes > 0)
			hw_print_bar(page, HW_CYAN, bytes / scale, layout.bar_cells);
		hw_print_up_to(page, charted ? start : 0);
		if (charted && layout.from && row == terms)
			hw_print(page, HW_FAINT, "%*s%s%*s", CHART_LABEL_COLUMNS, "", layout.from,
				 chart.columns - (int)strlen(layout.from), layout.to);
		else if (charted)
			print_chart_row(page, &chart, row, terms + !layout.from);
		hw_print_newline(page);
		rest -= bytes;
	}
}
