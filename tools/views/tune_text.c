#include "tools/views/text.h"

#include <math.h>
#include <sys/param.h>

#include "tools/views/tune.h"

#define CELL_COLUMNS 15
#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/"

struct column {
	const char *title;
	enum hw_trial_figure figure;
};

static size_t choose_columns(const struct hw_experiment *experiment, struct column *columns)
{
	bool has_load = !isnan(hw_trial_median(experiment->native, HW_LOAD_TIME));
	size_t count = 0;

	columns[count++] = (struct column){ "steady RSS", HW_STEADY_RSS };
	columns[count++] = (struct column){ "peak RSS", HW_PEAK_RSS };
	columns[count++] = (struct column){ "CPU time", HW_CPU_TIME };
	columns[count++] = has_load ? (struct column){ "load", HW_LOAD_TIME }
				    : (struct column){ "time", HW_CLOCK_TIME };
	for (unsigned i = 0; i < experiment->metric_count; i++)
		columns[count++] =
			(struct column){ experiment->metrics[i].name, HW_FIRST_METRIC + i };
	return count;
}

static void print_cell(struct hw_page *page, enum hw_style style, const struct hw_trial *trial,
		       enum hw_trial_figure figure)
{
	struct hw_trial_spread spread = hw_trial_spread(trial, figure);
	int end = page->column + CELL_COLUMNS;

	hw_print(page, style, "%10s",
		 isnan(spread.median) ? "-" : hw_trial_figure_in_words(figure, spread.median).text);
	if (trial->run_count > 1 && spread.median > 0)
		hw_print(page, HW_FAINT, " %s%.0f%%", page->unicode ? "±" : "~",
			 fmin(50 * (spread.high - spread.low) / spread.median, 99));
	hw_print_up_to(page, end);
}

static void print_row(struct hw_page *page, const struct hw_experiment *experiment,
		      const struct hw_trial *trial, const struct column *columns, size_t count)
{
	enum hw_style style = trial == experiment->best ? HW_GREEN : HW_PLAIN;

	if (trial->status == HW_TRIAL_OK) {
		for (size_t i = 0; i < count; i++)
			print_cell(page, style, trial, columns[i].figure);
		hw_print(page, style, "%4zu", trial->run_count);
	} else {
		hw_print(page, trial->status == HW_TRIAL_UNTRIED ? HW_FAINT : HW_RED, "%10s",
			 hw_trial_status_names[trial->status]);
		hw_print_up_to(page, (int)count * CELL_COLUMNS + 4);
	}
	hw_print(page, style, " %s %s", trial == experiment->best ? "*" : " ", trial->name.text);
	if (trial->family == HW_FAMILY_CONTROL)
		hw_print(page, HW_FAINT, " (%s)", hw_trial_reason_in_words(experiment, trial).text);
	hw_print_newline(page);
}

static void print_table(struct hw_page *page, const struct hw_experiment *experiment)
{
	struct column columns[HW_TRIAL_FIGURES];
	size_t count = choose_columns(experiment, columns);

	for (size_t i = 0; i < count; i++) {
		hw_print(page, HW_BOLD, "%10.*s", CELL_COLUMNS - 1, columns[i].title);
		hw_print_up_to(page, (int)(i + 1) * CELL_COLUMNS);
	}
	hw_print(page, HW_BOLD, "runs   setting");
	hw_print_newline(page);
	for (size_t i = 0; i < experiment->trial_count; i++)
		print_row(page, experiment, &experiment->trials[i], columns, count);
	hw_print_newline(page);
}

static void print_problems(struct hw_page *page, const struct hw_experiment *experiment)
{
	const char *label = "Out";

	for (const struct hw_trial *trial = experiment->trials;
	     trial < experiment->trials + experiment->trial_count; trial++) {
		if (trial->status <= HW_TRIAL_OK)
			continue;
		hw_print(page, HW_BOLD, "%s", label);
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s: %s.", trial->name.text,
				 trial->problem);
		label = "";
	}
}

/* Ready for a shell. */
static void print_setting(struct hw_page *page, const char *conf)
{
	const char *quote = conf[strspn(conf, PLAIN_IN_A_SHELL)] ? "'" : "";

	hw_print_newline(page);
	hw_print(page, HW_BOLD, "MALLOC_CONF=%s", quote);
	while (*conf) {
		size_t length = strcspn(conf, "'");

		hw_print(page, HW_BOLD, "%.*s%s", (int)length, conf, conf[length] ? "'\\''" : "");
		conf += length + (conf[length] != '\0');
	}
	hw_print(page, HW_PLAIN, "%s", quote);
	hw_print_newline(page);
}

void hw_tune_print_text(const struct hw_experiment *experiment, const struct hw_tune_words *words)
{
	struct hw_page page = hw_page_on(stdout);

	print_table(&page, experiment);
	hw_print(&page, experiment->best ? HW_GREEN : HW_YELLOW, "Result");
	hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s", words->summary);
	hw_print_lines(&page, "Trade", &words->tradeoff);
	print_problems(&page, experiment);
	hw_print_lines(&page, "Note", &words->notes);
	hw_print_lines(&page, "Next", &words->advice);
	if (experiment->best)
		print_setting(&page, experiment->best->conf.text);
}
