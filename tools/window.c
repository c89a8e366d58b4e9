/* --from and --to: marks and times, as people type them. */
#include <stdlib.h>

#include "stats/format/quantity.h"
#include "tools/analysis.h"

#define LISTED_BYTES 200

/* The nth mark of this name from a time on. Another case will do if none is spelt the same. */
static const struct hw_mark *find_mark(const struct hw_recording *recording, const char *name,
				       size_t length, double least_seconds, long nth)
{
	for (int exact = 1; exact >= 0; exact--) {
		long left = nth;

		for (size_t i = 0; i < recording->mark_count; i++) {
			const struct hw_mark *mark = &recording->marks[i];

			if ((exact ? strncmp : strncasecmp)(mark->name, name, length) == 0 &&
			    !mark->name[length] && mark->seconds > least_seconds && --left == 0)
				return mark;
		}
	}
	return NULL;
}

/* NAME is the first such mark after the window's start, and NAME#2 the second in the recording. */
static const struct hw_mark *mark_typed(const struct hw_recording *recording, const char *text,
					double after_seconds)
{
	const char *number = strrchr(text, '#');
	const struct hw_mark *mark = find_mark(recording, text, strlen(text), after_seconds, 1)
					     ?: find_mark(recording, text, strlen(text), -1, 1);
	char *end;

	if (mark || !number)
		return mark;
	long nth = strtol(number + 1, &end, 10);
	return *end || nth < 1 ? NULL
			       : find_mark(recording, text, (size_t)(number - text), -1, nth);
}

static bool refuse_unknown(struct hw_analysis *analysis, const char *option, const char *text)
{
	const struct hw_recording *recording = &analysis->file.recording;
	char *list = hw_format("%s", "");

	for (size_t i = 0; i < recording->mark_count && strlen(list) < LISTED_BYTES; i++) {
		const char *name = recording->marks[i].name;

		if (find_mark(recording, name, strlen(name), -1, 1) == &recording->marks[i])
			hw_extend(&list, "%s%s", *list ? ", " : "; it has ", name);
	}
	hw_analysis_fail(
		analysis,
		"%s: \"%s\" is no time, such as 90s, 5m or 50%%, and the recording has no such "
		"mark%s",
		option, text, list);
	free(list);
	return false;
}

static bool take_time(struct hw_analysis *analysis, const char *option, const char *text,
		      double after_seconds, double *seconds)
{
	const struct hw_recording *recording = &analysis->file.recording;
	double length_seconds = hw_recording_seconds(recording), value = 0;
	const struct hw_mark *mark = mark_typed(recording, text, after_seconds);
	bool from_end = !mark && *text == '-';

	if (mark)
		value = mark->seconds;
	else if (strcasecmp(text, "start") == 0 || strcasecmp(text, "end") == 0)
		value = strcasecmp(text, "end") == 0 ? length_seconds : 0;
	else if (strchr(text, '%') && hw_parse_percent(text + from_end, &value) == 0)
		value = value / 100 * length_seconds;
	else if (hw_parse_seconds(text + from_end, &value) != 0)
		return refuse_unknown(analysis, option, text);
	*seconds = from_end ? length_seconds - value : value;
	return true;
}

bool hw_analysis_window(struct hw_analysis *analysis, double *from_seconds, double *to_seconds)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const char *from = analysis->query->from, *to = analysis->query->to;

	*from_seconds = 0;
	*to_seconds = hw_recording_seconds(recording);
	if ((from && !take_time(analysis, "--from", from, -1, from_seconds)) ||
	    (to && !take_time(analysis, "--to", to, from ? *from_seconds : -1, to_seconds)))
		return false;
	if (from && to && *from_seconds > *to_seconds)
		return hw_analysis_fail(analysis, "--from %s comes after --to %s", from, to);
	return true;
}
