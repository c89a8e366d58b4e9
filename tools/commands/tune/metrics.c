#include "tools/commands/tune/metrics.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli.h"

static char *spell_out_classes(const char *text)
{
	char *posix = hw_need(malloc(6 * strlen(text) + 1)), *end = posix;

	for (bool in_brackets = false; *text; text++) {
		if (text[0] == '\\' && text[1] == 'd') {
			end = stpcpy(end, in_brackets ? "0-9" : "[0-9]");
			text++;
			continue;
		}
		if (text[0] == '\\' && text[1] && !in_brackets)
			*end++ = *text++;
		else if (*text == '[' || (*text == ']' && end > posix && end[-1] != ':'))
			in_brackets = *text == '[';
		*end++ = *text;
	}
	*end = '\0';
	return posix;
}

void hw_metric_compile(struct hw_metric_pattern *pattern, const char *name, const char *text)
{
	char *posix = spell_out_classes(text), reason[128];
	int error = regcomp(&pattern->compiled, posix, REG_EXTENDED);

	free(posix);
	if (error) {
		regerror(error, &pattern->compiled, reason, sizeof reason);
		hw_die("the pattern for %s, \"%s\", is no regular expression: %s", name, text,
		       reason);
	}
	pattern->name = name;
	pattern->text = text;
}

static double scale_of(const char *unit)
{
	static const struct {
		const char *name;
		double scale;
	} units[] = { { "ns", 1e-6 },     { "us", 1e-3 }, { "µs", 1e-3 }, { "μs", 1e-3 },
		      { "usec", 1e-3 },   { "s", 1e3 },   { "sec", 1e3 }, { "secs", 1e3 },
		      { "seconds", 1e3 }, { "k", 1e3 },   { "K", 1e3 },   { "M", 1e6 } };

	unit += strspn(unit, " ");
	for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
		size_t length = strlen(units[i].name);

		if (strncmp(unit, units[i].name, length) == 0 &&
		    !isalpha((unsigned char)unit[length]))
			return units[i].scale;
	}
	return 1;
}

/* A comma between a digit and exactly three more groups thousands. */
static void drop_separators(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++)
		if (*from != ',' || to == text || !isdigit((unsigned char)to[-1]) ||
		    strspn(from + 1, "0123456789") != 3)
			*to++ = *from;
	*to = '\0';
}

void hw_metric_match(const struct hw_metric_pattern *pattern, const char *line, double *value)
{
	regmatch_t matches[2];

	if (regexec(&pattern->compiled, line, 2, matches, 0) != 0)
		return;

	const regmatch_t *match = &matches[matches[1].rm_so >= 0];
	char *text = hw_format("%.*s", match->rm_eo - match->rm_so, line + match->rm_so);
	drop_separators(text);
	for (char *at = text; (at = strpbrk(at, "0123456789"));) {
		double number = strtod(at - (at > text && at[-1] == '.'), &at);

		if (isfinite(number * scale_of(at)))
			*value = number * scale_of(at);
	}
	free(text);
}
