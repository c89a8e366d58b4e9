/* The Markdown report's before and after: later recordings against the first, and tuning. */
#include <math.h>
#include <string.h>

#include "tools/report/markdown.h"

static struct hw_words plain_words(double value)
{
	struct hw_words words;

	snprintf(words.text, sizeof words.text, "%.3g", value);
	return fabs(value) < 100 ? words : hw_count_in_words(value);
}

static const struct {
	const char *title, *field;
	struct hw_words (*words)(double);
} trial_figures[] = { { "Steady RSS", "rss_bytes", hw_bytes_in_words },
		      { "Peak RSS", "peak_rss_bytes", hw_bytes_in_words },
		      { "CPU time", "cpu_seconds", hw_seconds_in_words },
		      { "Load's time", "load_seconds", hw_seconds_in_words } };
#define TRIAL_FIGURES (sizeof trial_figures / sizeof *trial_figures)

static void write_figure(FILE *out, json_t *value, struct hw_words (*words)(double))
{
	fprintf(out, " | %s", json_is_number(value) ? words(json_number_value(value)).text : "-");
}

static void write_trial(FILE *out, json_t *trial, json_t *metrics, json_t *best)
{
	const char *name;
	json_t *unused;

	fputs("| ", out);
	hw_markdown_name(out, hw_text_in(trial, "name"));
	if (strcmp(hw_text_in(trial, "name"), hw_text_in(best, "name")) == 0)
		fputs(" **best**", out);
	if (strcmp(hw_text_in(trial, "status"), "ok") != 0) {
		putc(' ', out);
		hw_markdown_name(out, hw_text_in(trial, "status"));
	}
	for (size_t i = 0; i < TRIAL_FIGURES; i++)
		write_figure(out, json_object_get(trial, trial_figures[i].field), trial_figures[i].words);
	json_object_foreach(metrics, name, unused)
		write_figure(out, json_object_get(json_object_get(trial, "metrics"), name), plain_words);
	fputs(" |\n", out);
}

static void write_tuning(FILE *out, json_t *tuning)
{
	json_t *trials = json_object_get(tuning, "trials"), *metrics = json_object(), *each;
	const char *name;
	size_t index;

	json_array_foreach(trials, index, each)
		json_object_update(metrics, json_object_get(each, "metrics"));
	fputs("### Tuning, from ", out);
	hw_markdown_name(out, hw_text_in(tuning, "name"));
	fputs("\n\n", out);
	hw_markdown_sentence(out, hw_text_in(tuning, "summary"));
	fputs("\n\n| Setting", out);
	for (size_t i = 0; i < TRIAL_FIGURES; i++)
		fprintf(out, " | %s", trial_figures[i].title);
	json_object_foreach(metrics, name, each) {
		fputs(" | ", out);
		hw_markdown_name(out, name);
	}
	fputs(" |\n| --- |", out);
	for (size_t i = 0; i < TRIAL_FIGURES + json_object_size(metrics); i++)
		fputs(" --: |", out);
	putc('\n', out);
	json_array_foreach(trials, index, each)
		write_trial(out, each, metrics, json_object_get(tuning, "best"));
	putc('\n', out);
	hw_markdown_list(out, "- ", json_object_get(tuning, "advice"));
	hw_markdown_list(out, "> - ", json_object_get(tuning, "notes"));
	json_decref(metrics);
}

void hw_markdown_comparison(FILE *out, json_t *document)
{
	json_t *comparisons = json_object_get(document, "comparisons"),
	       *tunings = json_object_get(document, "tunings"), *each;
	size_t index;

	if (json_array_size(comparisons) + json_array_size(tunings) > 0)
		fputs("## Before and after\n\n", out);
	json_array_foreach(tunings, index, each)
		write_tuning(out, each);
}
