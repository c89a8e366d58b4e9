/* The Markdown report's before and after: later recordings against the first, and tuning. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tools/views/markdown/markdown.h"

#define SITES_SHOWN 5

static struct hw_words plain_words(double value)
{
	struct hw_words words;

	snprintf(words.text, sizeof words.text, "%.3g", value);
	return fabs(value) < 100 ? words : hw_count_in_words(value);
}

static const struct figure {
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
		write_figure(out, json_object_get(trial, trial_figures[i].field),
			     trial_figures[i].words);
	json_object_foreach(metrics, name, unused) write_figure(
		out, json_object_get(json_object_get(trial, "metrics"), name), plain_words);
	fputs(" |\n", out);
}

static void write_tuning(FILE *out, json_t *tuning)
{
	json_t *trials = json_object_get(tuning, "trials"), *best = json_object_get(tuning, "best"),
	       *metrics = json_object(), *each;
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
	json_object_foreach(metrics, name, each)
	{
		fputs(" | ", out);
		hw_markdown_name(out, name);
	}
	fputs(" |\n| --- |", out);
	for (size_t i = 0; i < TRIAL_FIGURES + json_object_size(metrics); i++)
		fputs(" --: |", out);
	putc('\n', out);
	json_array_foreach(trials, index, each) write_trial(out, each, metrics, best);
	putc('\n', out);
	if (json_is_object(best))
		hw_markdown_command(out, hw_text_in(tuning, "line_to_paste"));
	hw_markdown_list(out, "- ", json_object_get(tuning, "advice"));
	hw_markdown_list(out, "> - ", json_object_get(tuning, "notes"));
	json_decref(metrics);
}

static void write_change(FILE *out, json_t *change, struct hw_words (*words)(double))
{
	double fair = hw_number_in(change, "fair_change"),
	       measured = hw_number_in(change, "change");

	write_figure(out, json_object_get(change, "before"), words);
	write_figure(out, json_object_get(change, "after"), words);
	fprintf(out, " | %s%s |\n",
		json_is_true(json_object_get(change, "significant"))
			? hw_signed_words(fair, words).text
		: fair == 0 ? "none"
			    : "within sampling error",
		fabs(fair - measured) > 0.05 * fabs(measured) ? " (adjusted)" : "");
}

static struct hw_words growth_words(double bytes_per_second)
{
	return bytes_per_second == 0 ? (struct hw_words){ "none" }
				     : hw_rate_in_words(bytes_per_second);
}

static void write_measures(FILE *out, json_t *comparison, json_t *terms)
{
	static const struct figure figures[] = { { "RSS", "rss", hw_bytes_in_words },
						 { "Peak RSS", "peak", hw_bytes_in_words },
						 { "Growth", "growth", growth_words },
						 { "CPU time", "cpu", hw_seconds_in_words } };
	json_t *measures = json_object_get(comparison, "measures"), *unused;
	const char *term;

	for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
		fprintf(out, "| %s", figures[i].title);
		write_change(out, json_object_get(measures, figures[i].field), figures[i].words);
	}
	json_object_foreach(terms, term, unused)
	{
		if (!json_is_true(json_object_get(json_object_get(measures, term), "significant")))
			continue;
		fprintf(out, "| %s", term);
		write_change(out, json_object_get(measures, term), hw_bytes_in_words);
	}
}

/* Throughput and latency, where both runs measured them. */
static void write_service(FILE *out, json_t *before, json_t *after)
{
	json_t *verdicts[] = { before, after };
	double rates[2], delays[2];

	for (size_t i = 0; i < 2; i++) {
		rates[i] = hw_number_in(verdicts[i], "operations") /
			   hw_number_in(verdicts[i], "seconds");
		delays[i] = hw_number_in(json_object_get(json_object_get(verdicts[i], "javascript"),
							 "event_loop_delay"),
					 "mean_seconds");
	}
	if (isnormal(rates[0]) && isnormal(rates[1]))
		fprintf(out, "| Throughput | %s/s | %s/s | %+.0f%% |\n", plain_words(rates[0]).text,
			plain_words(rates[1]).text, 100 * (rates[1] / rates[0] - 1));
	if (delays[0] > 0 && delays[1] > 0)
		fprintf(out, "| Event-loop delay | %.2f ms | %.2f ms | %+.0f%% |\n",
			1e3 * delays[0], 1e3 * delays[1], 100 * (delays[1] / delays[0] - 1));
}

static void write_changed_sites(FILE *out, json_t *sites)
{
	static const char *const fields[] = { "live", "pinned" };

	for (size_t i = 0; i < 2 * MIN(json_array_size(sites), SITES_SHOWN); i++) {
		json_t *site = json_array_get(sites, i / 2),
		       *change = json_object_get(site, fields[i % 2]);

		if (!json_is_true(json_object_get(change, "significant")))
			continue;
		fputs("| ", out);
		hw_markdown_frame(out, site);
		fprintf(out, ", %s", fields[i % 2]);
		write_change(out, change, hw_bytes_in_words);
	}
}

static void write_comparison(FILE *out, json_t *document, json_t *comparison, size_t later)
{
	json_t *recordings = json_object_get(document, "recordings"),
	       *before = json_object_get(comparison, "before"),
	       *after = json_object_get(comparison, "after");

	fputs("### From ", out);
	hw_markdown_name(out, hw_text_in(json_array_get(recordings, 0), "name"));
	fputs(" to ", out);
	hw_markdown_name(out, hw_text_in(json_array_get(recordings, later), "name"));
	fprintf(out, ": %s\n\n", hw_text_in(comparison, "outcome"));
	hw_markdown_sentence(out, hw_text_in(comparison, "summary"));
	fprintf(out,
		"\n\n| | Before | After | Change |\n| --- | --: | --: | --: |\n| Verdict | %s | %s "
		"| |\n",
		hw_text_in(before, "verdict"), hw_text_in(after, "verdict"));
	write_measures(out, comparison, json_object_get(document, "terms"));
	write_service(out, before, after);
	write_changed_sites(out, json_object_get(comparison, "sites"));
	putc('\n', out);
	hw_markdown_sentence(out, hw_text_in(comparison, "method"));
	fputs("\n\n", out);
	hw_markdown_list(out, "> - ", json_object_get(comparison, "notes"));
}

void hw_markdown_comparison(FILE *out, json_t *document)
{
	json_t *comparisons = json_object_get(document, "comparisons"),
	       *tunings = json_object_get(document, "tunings"), *each;
	size_t index;

	if (json_array_size(comparisons) + json_array_size(tunings) > 0)
		fputs("## Before and after\n\n", out);
	json_array_foreach(comparisons, index, each)
		write_comparison(out, document, each, index + 1);
	json_array_foreach(tunings, index, each) write_tuning(out, each);
}
