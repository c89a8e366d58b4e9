#include "tools/views/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/stretch.h"

#define ROWS 20
#define BAR_CELLS 16
#define MARKS_BETWEEN_ROWS 3

static const char *const flows[] = { "allocated_bytes_per_second", "freed_bytes_per_second",
				     "allocations_per_second",     "frees_per_second",
				     "operations_per_second",      "surviving_bytes" };

static json_t *whole_if_known(double value)
{
	return isnan(value) ? json_null() : hw_json_whole(value);
}

json_t *hw_json_snapshot(const struct hw_analysis *analysis, const struct hw_snapshot *earlier,
			 const struct hw_snapshot *snapshot)
{
	struct hw_stretch stretch = hw_stretch_between(&analysis->timeline, earlier, snapshot);
	json_t *marks = json_array();

	for (size_t i = stretch.first_mark; i < snapshot->marks_past; i++)
		json_array_append_new(marks, hw_json_text(analysis->file.recording.marks[i].name));
	return json_pack("{so sI so so so so so so so so}", "seconds",
			 hw_json_real(snapshot->seconds, 6), "rss_bytes",
			 (json_int_t)snapshot->rss_bytes, "ledger",
			 hw_json_ledger(snapshot->ledger), flows[0],
			 whole_if_known(stretch.rates.allocated_bytes), flows[1],
			 whole_if_known(stretch.rates.freed_bytes), flows[2],
			 whole_if_known(stretch.rates.allocations), flows[3],
			 whole_if_known(stretch.rates.frees), flows[4],
			 hw_json_real(stretch.operations_per_second, 3), flows[5],
			 whole_if_known(stretch.surviving_bytes), "marks", marks);
}

json_t *hw_json_outline(const struct hw_analysis *analysis)
{
	const struct hw_timeline *timeline = &analysis->timeline;
	const struct hw_snapshot *first = timeline->snapshots, *last = first + timeline->count - 1,
				 *above = first, *snapshot = first + 1;
	double step = timeline->count > ROWS ? (last->seconds - first->seconds) / (ROWS - 2) : 0;
	json_t *rows = json_pack("[o]", hw_json_snapshot(analysis, NULL, first));

	for (int row = 1; snapshot < last; row++) {
		const struct hw_snapshot *highest = snapshot;
		double until = first->seconds + row * step;

		if (step > 0 && snapshot->seconds > until)
			continue;
		for (snapshot++; step > 0 && snapshot < last && snapshot->seconds <= until;
		     snapshot++)
			highest = snapshot->rss_bytes >= highest->rss_bytes ? snapshot : highest;
		json_array_append_new(rows, hw_json_snapshot(analysis, above, highest));
		above = highest;
	}
	if (last > first)
		json_array_append_new(rows, hw_json_snapshot(analysis, above, last));
	return json_pack("{so so}", "snapshots", rows, "marks",
			 hw_json_marks(&analysis->file.recording, timeline));
}

/* Rows of a short run are less than a tenth of a second apart. */
static struct hw_words time_of(json_t *event)
{
	double seconds = hw_number_in(event, "seconds");

	return seconds < 10 ? hw_words("%.3f s", seconds) : hw_seconds_in_words(seconds);
}

static void print_marks(struct hw_page *page, json_t *marks, size_t first, size_t count)
{
	for (size_t i = 0; i < MIN(count, MARKS_BETWEEN_ROWS); i++) {
		json_t *mark = json_array_get(marks, first + i);

		hw_print(page, HW_YELLOW, "%7s  mark: %s", time_of(mark).text,
			 hw_text_in(mark, "name"));
		if (i + 1 < count && i + 1 == MARKS_BETWEEN_ROWS)
			hw_print(page, HW_FAINT, ", and %zu more", count - i - 1);
		hw_print_newline(page);
	}
}

static void print_row(struct hw_page *page, json_t *row, double most_bytes)
{
	json_t *ledger = hw_at(row, "ledger");
	double rss = hw_number_in(row, "rss_bytes"), live = hw_number_in(ledger, "live"),
	       waste = hw_number_in(ledger, "slab_waste"),
	       dirty = hw_number_in(ledger, "dirty") + hw_number_in(ledger, "muzzy"),
	       outside = hw_number_in(ledger, "stacks") + hw_number_in(ledger, "other_anonymous") +
			 hw_number_in(ledger, "files");

	hw_print(page, HW_PLAIN, "%7s %8s %10s %8s %8s %9s ", time_of(row).text, HW_BYTES(live),
		 HW_BYTES(waste), HW_BYTES(dirty), HW_BYTES(outside),
		 HW_BYTES(rss - live - waste - dirty - outside));
	hw_print(page, HW_BOLD, "%8s ", HW_BYTES(rss));
	hw_print(page, HW_PLAIN, "%8s %8s %8s ", HW_BYTES_IN(row, "allocated_bytes_per_second"),
		 HW_BYTES_IN(row, "freed_bytes_per_second"),
		 hw_has(row, "surviving_bytes") ? HW_BYTES_IN(row, "surviving_bytes") : "-");
	hw_print_bar(page, HW_CYAN, rss / most_bytes,
		     MAX(MIN(page->width - page->column - 1, BAR_CELLS), 4));
	hw_print_newline(page);
}

void hw_print_outline(json_t *outline)
{
	json_t *rows = hw_at(outline, "snapshots"), *row;
	struct hw_page page = hw_page_on(stdout);
	double most_bytes = 1;

	for (size_t i = 0; (row = json_array_get(rows, i)); i++)
		most_bytes = fmax(most_bytes, hw_number_in(row, "rss_bytes"));
	hw_print(&page, HW_BOLD, "%7s %8s %10s %8s %8s %9s %8s %8s %8s %8s\n", "time", "live",
		 "slab_waste", "dirty", "non-heap", "the rest", "RSS", "alloc/s", "freed/s",
		 "survives");
	for (size_t i = 0, mark = 0; (row = json_array_get(rows, i)); i++) {
		size_t count = json_array_size(hw_at(row, "marks"));

		print_marks(&page, hw_at(outline, "marks"), mark, count);
		mark += count;
		print_row(&page, row, most_bytes);
	}
	hw_print(&page, HW_FAINT,
		 "survives: of what was allocated since the row above, what is still live at the "
		 "end.\n");
}

void hw_print_csv_heading(void)
{
	fputs("seconds,rss_bytes,", stdout);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		printf("%s,", hw_term_names[term]);
	for (size_t i = 0; i < sizeof flows / sizeof *flows; i++)
		printf("%s,", flows[i]);
	puts("marks");
}

/* Some spreadsheets also split at a semicolon, so no part of the cell may begin as a formula. */
static void print_csv_marks(json_t *marks)
{
	bool at_start = true;

	for (size_t i = 0; i < json_array_size(marks); i++) {
		char *name = hw_format("%s", json_string_value(json_array_get(marks, i)));

		hw_text_make_safe(name);
		fputs(i == 0 ? "\"" : " | ", stdout);
		for (const char *at = name; *at; at++) {
			if (at_start && strchr("=+-@", *at))
				putchar('\'');
			if (*at == '"')
				putchar('"');
			putchar(*at);
			at_start = strchr(",;", *at) || (at_start && strchr(" \"", *at));
		}
		free(name);
	}
	if (json_array_size(marks) > 0)
		putchar('"');
}

static void print_csv_number(json_t *value, int decimals)
{
	if (json_is_number(value))
		printf("%.*f", json_is_real(value) ? decimals : 0, json_number_value(value));
	putchar(',');
}

void hw_print_csv_row(json_t *row)
{
	print_csv_number(hw_at(row, "seconds"), 6);
	print_csv_number(hw_at(row, "rss_bytes"), 0);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		print_csv_number(hw_at(hw_at(row, "ledger"), hw_term_names[term]), 0);
	for (size_t i = 0; i < sizeof flows / sizeof *flows; i++)
		print_csv_number(hw_at(row, flows[i]), 3);
	print_csv_marks(hw_at(row, "marks"));
	putchar('\n');
}
