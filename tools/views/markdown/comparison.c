/* The Markdown report's before and after: later recordings against the first, and tuning. */
#include <math.h>

#include "tools/views/markdown/markdown.h"

#define SITES_SHOWN 5

static void write_trial(struct hw_markdown *md, json_t *trial, json_t *metrics, const char *best)
{
	const char *name;
	json_t *unused;

	hw_markdown_fill(md, trial,
			 hw_says(trial, "name", best) ? "| {name:name} **best**" : "| {name:name}");
	if (!hw_says(trial, "status", "ok"))
		hw_markdown_fill(md, trial, " {status:name}");
	hw_markdown_fill(md, trial,
			 " | {rss_bytes:bytes} | {peak_rss_bytes:bytes} "
			 "| {cpu_seconds:seconds} | {load_seconds:seconds} |");
	json_object_foreach(metrics, name, unused)
	{
		hw_markdown_fill(md, json_object_get(hw_at(trial, "metrics"), name), " {:plain} |");
	}
	putc('\n', md->out);
}

static void write_tuning(struct hw_markdown *md, json_t *tuning)
{
	json_t *trials = hw_at(tuning, "trials"), *metrics = json_object(), *names = json_array(),
	       *each;
	const char *name;

	for (size_t i = 0; (each = json_array_get(trials, i)); i++)
		json_object_update(metrics, hw_at(each, "metrics"));
	json_object_foreach(metrics, name, each) json_array_append_new(names, json_string(name));
	hw_markdown_fill(md, tuning,
			 "### Tuning, from {name:name}\n\n{summary}\n\n"
			 "| Setting | Steady RSS | Peak RSS | CPU time | Load's time |");
	hw_markdown_join(md, names, SIZE_MAX, "", " {:name} |", "", "");
	fputs("\n| --- | --: | --: | --: | --: |", md->out);
	hw_markdown_join(md, names, SIZE_MAX, "", " --: |", "", "");
	putc('\n', md->out);
	for (size_t i = 0; (each = json_array_get(trials, i)); i++)
		write_trial(md, each, metrics,
			    hw_text_in(tuning, hw_has(tuning, "best_of_all.name")
						       ? "best_of_all.name"
						       : "best.name"));
	hw_markdown_fill(md, tuning,
			 hw_has(tuning, "best_of_all") ? "\n{best_of_all.line_to_paste:command}\n\n"
			 : hw_has(tuning, "best")      ? "\n{line_to_paste:command}\n\n"
						       : "\n");
	hw_markdown_sentences(md, hw_at(tuning, "advice"), "-");
	hw_markdown_sentences(md, hw_at(tuning, "notes"), "> -");
	json_decref(metrics);
	json_decref(names);
}

/* Writes a row from its title on. */
static void write_change(struct hw_markdown *md, const char *title, json_t *change,
			 const char *form)
{
	hw_markdown_fill(md, change,
			 hw_sentence("%s | {before:%s} | {after:%s} | ", title, form, form).text);
	if (hw_has(change, "significant"))
		hw_markdown_fill(md, change, hw_words("{fair_change:+%s}", form).text);
	else
		fputs(hw_number_in(change, "fair_change") == 0 ? "none" : "within sampling error",
		      md->out);
	fputs(hw_has(change, "adjusted") ? " (adjusted) |\n" : " |\n", md->out);
}

static void write_measures(struct hw_markdown *md, json_t *measures)
{
	write_change(md, "| RSS", hw_at(measures, "rss"), "bytes");
	write_change(md, "| Peak RSS", hw_at(measures, "peak"), "bytes");
	write_change(md, "| Growth", hw_at(measures, "growth"), "growth");
	write_change(md, "| CPU time", hw_at(measures, "cpu"), "seconds");
	for (enum hw_term term = 0; term < HW_TERMS; term++) {
		json_t *change = hw_at(measures, hw_term_names[term]);

		if (hw_has(change, "significant"))
			write_change(md, hw_words("| %s", hw_term_words[term]).text, change,
				     "bytes");
	}
}

/* Writes a row of the two figures, if both runs measured theirs. */
static void write_service(struct hw_markdown *md, const char *row, double before, double after)
{
	json_t *pair = json_pack("[f f]", before, after);

	if (isnormal(before) && isnormal(after)) {
		hw_markdown_fill(md, pair, row);
		fprintf(md->out, " %+.0f%% |\n", 100 * (after / before - 1));
	}
	json_decref(pair);
}

static void write_changed_sites(struct hw_markdown *md, json_t *sites)
{
	static const char *const fields[] = { "live", "pinned" };

	for (size_t i = 0; i / 2 < SITES_SHOWN; i++) {
		json_t *site = json_array_get(sites, i / 2), *change = hw_at(site, fields[i % 2]);

		if (!hw_has(change, "significant"))
			continue;
		hw_markdown_fill(md, site, "| {:frame}, ");
		write_change(md, fields[i % 2], change, "bytes");
	}
}

static void write_comparison(struct hw_markdown *md, json_t *comparison)
{
	static const char delay[] = "javascript.event_loop_delay.mean_seconds";
	json_t *before = hw_at(comparison, "before"), *after = hw_at(comparison, "after");

	hw_markdown_fill(md, comparison,
			 ": {outcome}\n\n{summary}\n\n"
			 "| | Before | After | Change |\n| --- | --: | --: | --: |\n"
			 "| Verdict | {before.verdict} | {after.verdict} | |\n");
	write_measures(md, hw_at(comparison, "measures"));
	write_service(md, "| Throughput | {0:plain}/s | {1:plain}/s |",
		      hw_number_in(before, "operations") / hw_number_in(before, "seconds"),
		      hw_number_in(after, "operations") / hw_number_in(after, "seconds"));
	write_service(md, "| Event-loop delay | {0:ms} | {1:ms} |", hw_number_in(before, delay),
		      hw_number_in(after, delay));
	write_changed_sites(md, hw_at(comparison, "sites"));
	hw_markdown_fill(md, comparison, "\n{method}\n\n");
	hw_markdown_sentences(md, hw_at(comparison, "notes"), "> -");
}

void hw_markdown_comparison(struct hw_markdown *md, json_t *document)
{
	json_t *recordings = hw_at(document, "recordings"), *each;

	if (hw_has(document, "comparisons.0") || hw_has(document, "tunings.0"))
		fputs("## Before and after\n\n", md->out);
	for (size_t i = 0; (each = json_array_get(hw_at(document, "comparisons"), i)); i++) {
		hw_markdown_fill(md, recordings, "### From {0.name:name} to ");
		hw_markdown_fill(md, json_array_get(recordings, i + 1), "{name:name}");
		write_comparison(md, each);
	}
	for (size_t i = 0; (each = json_array_get(hw_at(document, "tunings"), i)); i++)
		write_tuning(md, each);
}
