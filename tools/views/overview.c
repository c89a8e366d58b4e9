/* What the verdict's text and `top` both show. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/verdict.h"
#include "tools/words/words.h"

#define TERM_COLUMNS 34
#define CHART_LABEL_COLUMNS 11
#define LEAST_CHART_COLUMNS 10
#define MOST_CHART_COLUMNS 120
#define LEAST_TERMS 4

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

struct row {
	const char *name;
	double bytes;
};

static int compare_rows(const void *a, const void *b)
{
	return HW_ORDER(fabs(((const struct row *)b)->bytes), fabs(((const struct row *)a)->bytes));
}

#define ROWS (HW_TERMS + 2)

static double shared_bytes_of(json_t *mappings)
{
	double bytes = 0;

	for (size_t i = 0; i < json_array_size(mappings); i++)
		if (hw_says(json_array_get(mappings, i), "kind", "shared"))
			bytes += hw_number_in(json_array_get(mappings, i), "resident_bytes");
	return bytes;
}

static struct row split_off(struct row *whole, const char *name, double bytes)
{
	bytes = fmin(bytes, whole->bytes);
	whole->bytes -= bytes;
	return (struct row){ name, bytes };
}

/* The largest first. A collected heap and shared memory have rows of their own. */
static void list_rows(struct row rows[ROWS], json_t *verdict)
{
	bool is_java = hw_number_in(verdict, "java.resident_bytes") > 0;
	enum hw_term home = hw_has(verdict, "java.zgc") ? HW_FILES : HW_OTHER_ANONYMOUS;

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		rows[term] =
			(struct row){ hw_term_words[term],
				      hw_number_in(hw_at(verdict, "parts"), hw_term_names[term]) };
	rows[HW_TERMS] = split_off(
		&rows[home], is_java ? "Java heap, in use" : "JavaScript heap",
		hw_number_in(verdict, is_java ? "java.used_bytes" : "javascript.resident_bytes"));
	rows[HW_TERMS + 1] =
		split_off(&rows[HW_FILES], "shared memory",
			  home == HW_FILES ? 0 : shared_bytes_of(hw_at(verdict, "mappings")));
	if (rows[HW_TERMS].bytes > 0)
		rows[HW_LIVE].name = "live data in malloc";
	if (is_java)
		rows[home].name = "JVM and unused heap";
	qsort(rows, ROWS, sizeof *rows, compare_rows);
}

struct chart {
	int columns;
	double most_bytes, rss[MOST_CHART_COLUMNS], live[MOST_CHART_COLUMNS];
};

static void fit_chart(struct chart *chart, json_t *history)
{
	json_t *rss = hw_at(history, "rss_bytes"), *live = hw_at(history, "data_bytes");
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
	int start = TERM_COLUMNS + layout.bar_cells,
	    terms = layout.rows ? layout.rows - 1 : LEAST_TERMS;
	struct chart chart = { MIN(page->width - start - CHART_LABEL_COLUMNS - 1,
				   layout.chart_columns ?: MOST_CHART_COLUMNS),
			       .most_bytes = 1 };
	bool charted = history && chart.columns >= LEAST_CHART_COLUMNS;
	double rest = hw_number_in(verdict, "rss_bytes");
	struct row rows[ROWS];

	list_rows(rows, verdict);
	while (!layout.rows && terms < HW_TERMS &&
	       fabs(rows[terms].bytes) >= HW_LEAST_TERM_SHARE * rest)
		terms++;
	double scale = fmax(rest, fabs(rows->bytes));
	if (charted)
		fit_chart(&chart, history);
	for (int row = 0; row <= terms; row++) {
		double bytes = row < terms ? rows[row].bytes : rest;

		/* The figures are estimates, and may add up to a little more than RSS. */
		if (bytes > 0 || -bytes >= HW_LEAST_TERM_SHARE * scale)
			hw_print(page, HW_PLAIN, "  %-19s %10s ",
				 row < terms ? rows[row].name : "all the rest", HW_BYTES(bytes));
		if (bytes > 0)
			hw_print_bar(page, HW_CYAN, bytes / scale, layout.bar_cells);
		hw_print_up_to(page, charted ? start : 0);
		if (charted && layout.from && row == terms)
			hw_print(page, HW_FAINT, "%*s%s%*s", CHART_LABEL_COLUMNS, "", layout.from,
				 chart.columns - (int)strlen(layout.from), layout.to);
		else if (charted)
			print_chart_row(page, &chart, row, terms + !layout.from);
		if (page->column > 0 || layout.rows)
			hw_print_newline(page);
		rest -= bytes;
	}
}
