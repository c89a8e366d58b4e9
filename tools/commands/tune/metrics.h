/* tools/commands/tune/metrics.h: picks a figure out of a command's output, by the user's pattern.
 */
#pragma once
#include <regex.h>

struct hw_metric_pattern {
	const char *name, *text;
	regex_t compiled;
};

/* Dies if the text is no extended regular expression. \d is a digit, as elsewhere. */
void hw_metric_compile(struct hw_metric_pattern *pattern, const char *name, const char *text);
/*
 * If the line matches, stores the last number in the first group, or in the match if it has none.
 * A time unit there turns it into milliseconds, and k or M multiplies it.
 */
void hw_metric_match(const struct hw_metric_pattern *pattern, const char *line, double *value);
