#include "tools/views/tune.h"

#include <math.h>
#include <stdlib.h>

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

static json_t *json_trial(const struct hw_experiment *experiment, const struct hw_trial *trial)
{
	if (!trial)
		return json_null();

	json_t *spreads = json_object(), *metrics = json_object(), *metric_spreads = json_object();
	json_t *object = json_pack("{so so ss ss so sI}", "name", hw_json_text(trial->name.text),
				   "malloc_conf", hw_json_text(trial->conf.text), "reason",
				   hw_trial_reason_in_words(experiment, trial).text, "status",
				   hw_trial_status_names[trial->status], "problem",
				   hw_json_text(*trial->problem ? trial->problem : NULL), "runs",
				   (json_int_t)trial->run_count);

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

void hw_json_add_line_to_paste(json_t *tuning)
{
	char *line = NULL;

	if (hw_has(tuning, "best"))
		hw_extend_quoted(&line, "MALLOC_CONF=", hw_text_in(tuning, "best.malloc_conf"));
	hw_set(tuning, "line_to_paste", hw_json_text(line));
	free(line);
}

json_t *hw_json_tuning(const struct hw_experiment *experiment, const struct hw_tune_words *words,
		       const char *program)
{
	json_t *trials = HW_JSON_ARRAY(i, experiment->trial_count,
				       json_trial(experiment, &experiment->trials[i]));
	json_t *tuning = json_pack(
		"{si so so so so so sb so so so so so}", "format", HW_JSON_FORMAT, "program",
		hw_json_text(program), "summary", hw_json_text(words->summary), "tradeoff",
		hw_json_lines(&words->tradeoff), "advice", hw_json_lines(&words->advice), "notes",
		hw_json_lines(&words->notes), "interrupted", experiment->stage != HW_CONCLUDED,
		"native", json_trial(experiment, experiment->native), "baseline",
		json_trial(experiment, experiment->baseline), "reference",
		json_trial(experiment, experiment->reference), "best",
		json_trial(experiment, experiment->best), "trials", trials);

	hw_json_add_line_to_paste(tuning);
	return tuning;
}
