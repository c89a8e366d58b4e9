#include "tools/views/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const figure_names[HW_FIRST_METRIC] = { "rss_bytes", "peak_rss_bytes",
							   "cpu_seconds", "seconds",
							   "load_seconds" };

static json_t *json_value(enum hw_trial_figure figure, double value)
{
	if (isnan(value))
		return json_null();
	return figure <= HW_PEAK_RSS ? hw_json_whole(value) : hw_json_real(value, 6);
}

static void set_figure(json_t *medians, json_t *spreads, const char *name,
		       const struct hw_trial *trial, enum hw_trial_figure figure)
{
	struct hw_spread spread = hw_trial_spread(trial, figure);

	hw_set(medians, name, json_value(figure, spread.median));
	hw_set(spreads, name,
	       isnan(spread.median) ? json_null()
				    : json_pack("{so so}", "low", json_value(figure, spread.low),
						"high", json_value(figure, spread.high)));
}

json_t *hw_json_environment(enum hw_trial_allocator allocator, const struct hw_conf *conf,
			    const char *library)
{
	json_t *variables = json_object();
	struct hw_conf key;
	size_t place = 0;

	if (library && (allocator != HW_ON_OWN || strstr(conf->text, HW_TRIM_KEY ":")))
		hw_set(variables, "LD_PRELOAD", hw_json_text(library));
	if (allocator == HW_ON_JEMALLOC && (*conf->text || getenv("MALLOC_CONF")))
		hw_set(variables, "MALLOC_CONF", hw_json_text(conf->text));
	for (const char *value;
	     allocator == HW_ON_OWN && (value = hw_conf_next(conf, &place, &key));)
		if (strcmp(key.text, HW_TRIM_KEY) == 0)
			hw_set(variables, "HEAPWHY_CONF", json_sprintf("mode:off,trim:%s", value));
		else
			hw_set(variables, key.text, hw_json_text(value));
	return variables;
}

static json_t *json_trial(const struct hw_experiment *experiment,
			  const struct hw_tune_conditions *conditions, const struct hw_trial *trial)
{
	if (!trial)
		return json_null();

	json_t *spreads = json_object(), *metrics = json_object(), *metric_spreads = json_object();
	json_t *object = json_pack(
		"{so so ss ss so sI}", "name", hw_json_text(trial->name.text), "malloc_conf",
		hw_json_text(trial == experiment->native          ? experiment->reference->conf.text
			     : trial->allocator == HW_ON_JEMALLOC ? trial->conf.text
								  : ""),
		"reason", hw_trial_reason_in_words(experiment, trial).text, "status",
		hw_trial_status_names[trial->status], "problem",
		hw_json_text(*trial->problem ? trial->problem : NULL), "runs",
		(json_int_t)trial->run_count);

	hw_set(object, "allocator", json_string(hw_trial_allocator_names[trial->allocator]));
	hw_set(object, "environment",
	       hw_json_environment(trial->allocator, &trial->conf,
				   trial->allocator == HW_ON_JEMALLOC && experiment->is_on_jemalloc
					   ? NULL
					   : conditions->libraries[trial->allocator]));
	for (enum hw_trial_figure figure = 0; figure < HW_FIRST_METRIC; figure++)
		set_figure(object, spreads, figure_names[figure], trial, figure);
	for (unsigned i = 0; i < experiment->metric_count; i++)
		set_figure(metrics, metric_spreads, experiment->metrics[i].name, trial,
			   HW_FIRST_METRIC + i);
	hw_set(spreads, "metrics", metric_spreads);
	hw_set(object, "metrics", metrics);
	hw_set(object, "spread", spreads);
	return object;
}

/* The document may be one that was read from a file, so nothing in it is trusted. */
static json_t *json_line(json_t *trial)
{
	const char *name;
	json_t *value;
	char *line = NULL;

	json_object_foreach(hw_at(trial, "environment"), name, value)
	{
		if (!json_is_string(value) || !*name ||
		    name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")])
			continue;
		hw_extend(&line, "%s%s", line ? " " : "", name);
		hw_extend_quoted(&line, "=", json_string_value(value));
	}
	if (!line)
		hw_extend_quoted(&line, "MALLOC_CONF=", hw_text_in(trial, "malloc_conf") ?: "");
	value = hw_json_text(line);
	free(line);
	return value;
}

void hw_json_add_lines_to_paste(json_t *tuning)
{
	static const char *const roles[] = { "best_native", "best_of_all" };
	json_t *best = hw_at(tuning, "best");
	char *line = NULL;

	for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
		if (json_is_object(hw_at(tuning, roles[i])))
			hw_set(hw_at(tuning, roles[i]), "line_to_paste",
			       json_line(hw_at(tuning, roles[i])));
		else
			hw_set(tuning, roles[i], json_null());
	if (hw_has(tuning, "best") && *hw_text_in(best, "malloc_conf"))
		hw_extend_quoted(&line, "MALLOC_CONF=", hw_text_in(best, "malloc_conf"));
	hw_set(tuning, "line_to_paste",
	       line || !hw_has(tuning, "best") ? hw_json_text(line) : json_line(best));
	free(line);
}

json_t *hw_json_tuning(const struct hw_experiment *experiment,
		       const struct hw_tune_conditions *conditions,
		       const struct hw_tune_words *words, const char *program)
{
	const struct hw_contest *contests = experiment->contests;
	bool is_over = experiment->stage == HW_CONCLUDED;
	const struct {
		const char *name;
		const struct hw_trial *trial;
	} roles[] = {
		{ "native", experiment->native },
		{ "baseline", experiment->baseline },
		{ "reference", experiment->reference },
		{ "best",
		  is_over ? contests[HW_BEST_ON_JEMALLOC].best ?: contests[HW_BEST_OF_ALL].best
			  : NULL },
		{ "best_native", is_over ? contests[HW_BEST_NATIVE].best : NULL },
		{ "best_of_all", is_over ? contests[HW_BEST_OF_ALL].best : NULL },
	};
	json_t *tuning = json_pack("{si so so so so so sb}", "format", HW_JSON_FORMAT, "program",
				   hw_json_text(program), "summary", hw_json_text(words->summary),
				   "tradeoff", hw_json_lines(&words->tradeoff), "advice",
				   hw_json_lines(&words->advice), "notes",
				   hw_json_lines(&words->notes), "interrupted", !is_over);

	for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
		hw_set(tuning, roles[i].name, json_trial(experiment, conditions, roles[i].trial));
	hw_set(tuning, "trials",
	       HW_JSON_ARRAY(i, experiment->trial_count,
			     json_trial(experiment, conditions, &experiment->trials[i])));
	hw_json_add_lines_to_paste(tuning);
	return tuning;
}
