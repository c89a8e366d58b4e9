#include <math.h>

#include "tools/views/text.h"
#include "tools/views/tune.h"

#define CELL_COLUMNS 15

struct column {
	const char *title, *key;
	enum hw_trial_figure figure; /* HW_FIRST_METRIC for any metric */
};

static size_t choose_columns(json_t *native, struct column *columns)
{
	size_t count = 0;
	const char *name;
	json_t *unused;

	columns[count++] = (struct column){ "steady RSS", "rss_bytes", HW_STEADY_RSS };
	columns[count++] = (struct column){ "peak RSS", "peak_rss_bytes", HW_PEAK_RSS };
	columns[count++] = (struct column){ "CPU time", "cpu_seconds", HW_CPU_TIME };
	columns[count++] = hw_has(native, "load_seconds")
				   ? (struct column){ "load", "load_seconds", HW_LOAD_TIME }
				   : (struct column){ "time", "seconds", HW_CLOCK_TIME };
	json_object_foreach(hw_at(native, "metrics"), name, unused)
	{
		columns[count++] = (struct column){ name, name, HW_FIRST_METRIC };
	}
	return count;
}

static void print_cell(struct hw_page *page, enum hw_style style, json_t *trial,
		       const struct column *column)
{
	const char *within = column->figure == HW_FIRST_METRIC ? "metrics" : "";
	json_t *spread = json_object_get(hw_at(hw_at(trial, "spread"), within), column->key);
	double median = json_number_value(json_object_get(hw_at(trial, within), column->key));
	int end = page->column + CELL_COLUMNS;

	hw_print(page, style, "%10s",
		 json_is_null(spread) ? "-"
				      : hw_trial_figure_in_words(column->figure, median).text);
	if (hw_number_in(trial, "runs") > 1 && median > 0)
		hw_print(page, HW_FAINT, " %s%.0f%%", page->unicode ? "±" : "~",
			 fmin(50 * (hw_number_in(spread, "high") - hw_number_in(spread, "low")) /
				      median,
			      99));
	hw_print_up_to(page, end);
}

static bool is(json_t *trial, json_t *tuning, const char *role)
{
	return json_equal(hw_at(trial, "name"), hw_at(hw_at(tuning, role), "name"));
}

static void print_row(struct hw_page *page, json_t *tuning, json_t *trial,
		      const struct column *columns, size_t count)
{
	enum hw_style style =
		is(trial, tuning, hw_has(tuning, "best_of_all") ? "best_of_all" : "best") ||
				is(trial, tuning, "best_native")
			? HW_GREEN
			: HW_PLAIN;

	if (hw_says(trial, "status", "ok")) {
		for (size_t i = 0; i < count; i++)
			print_cell(page, style, trial, &columns[i]);
		hw_print(page, style, "%4.0f", hw_number_in(trial, "runs"));
	} else {
		hw_print(page, hw_says(trial, "status", "untried") ? HW_FAINT : HW_RED, "%10s",
			 hw_text_in(trial, "status"));
		hw_print_up_to(page, (int)count * CELL_COLUMNS + 4);
	}
	hw_print(page, style, " %s %s", style == HW_GREEN ? "*" : " ", hw_text_in(trial, "name"));
	if (is(trial, tuning, "native") || is(trial, tuning, "baseline") ||
	    is(trial, tuning, "reference"))
		hw_print(page, HW_FAINT, " (%s)", hw_text_in(trial, "reason"));
	hw_print_newline(page);
}

static void print_line(struct hw_page *page, const char *title, const char *line)
{
	hw_print(page, HW_FAINT, "\n# %s\n", title);
	hw_print(page, HW_BOLD, "%s\n", line);
}

static void print_lines_to_paste(struct hw_page *page, json_t *tuning)
{
	json_t *all = hw_at(tuning, "best_of_all"), *best = hw_at(tuning, "best");
	bool is_native = is(all, tuning, "best_native");

	if (hw_has(tuning, "best_native") && !is_native)
		print_line(page, "The best with no other allocator",
			   hw_text_in(tuning, "best_native.line_to_paste"));
	if (hw_has(tuning, "best_of_all"))
		print_line(page,
			   is_native ? "The best of all, with no other allocator"
				     : "The best of all",
			   hw_text_in(all, "line_to_paste"));
	if (hw_has(tuning, "best") && !is(best, tuning, "best_of_all") &&
	    !is(best, tuning, "best_native"))
		print_line(page,
			   hw_has(best, "environment.LD_PRELOAD")
				   ? "The best on jemalloc, once that is preloaded or linked"
				   : "The best on jemalloc",
			   hw_text_in(tuning, "line_to_paste"));
}

void hw_print_tuning(json_t *tuning)
{
	struct hw_page page = hw_page_on(stdout);
	struct column columns[HW_TRIAL_FIGURES];
	size_t count = choose_columns(hw_at(tuning, "native"), columns), problems = 0;
	json_t *trials = hw_at(tuning, "trials"), *trial;

	for (size_t i = 0; i < count; i++) {
		hw_print(&page, HW_BOLD, "%10.*s", CELL_COLUMNS - 1, columns[i].title);
		hw_print_up_to(&page, (int)(i + 1) * CELL_COLUMNS);
	}
	hw_print(&page, HW_BOLD, "runs   setting\n");
	for (size_t i = 0; (trial = json_array_get(trials, i)); i++)
		print_row(&page, tuning, trial, columns, count);
	hw_print(&page, hw_has(tuning, "best") ? HW_GREEN : HW_YELLOW, "\nResult");
	hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s", hw_text_in(tuning, "summary"));
	hw_print_lines(&page, "Trade", hw_at(tuning, "tradeoff"), SIZE_MAX);
	for (size_t i = 0; (trial = json_array_get(trials, i)); i++) {
		if (hw_says(trial, "status", "ok") || hw_says(trial, "status", "untried"))
			continue;
		hw_print_label(&page, problems++ ? "" : "Out");
		hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s: %s.", hw_text_in(trial, "name"),
				 hw_text_in(trial, "problem"));
	}
	hw_print_lines(&page, "Note", hw_at(tuning, "notes"), SIZE_MAX);
	hw_print_lines(&page, "Next", hw_at(tuning, "advice"), SIZE_MAX);
	print_lines_to_paste(&page, tuning);
}
