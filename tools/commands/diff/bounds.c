#include "tools/commands/diff/bounds.h"

#include <stdlib.h>
#include <strings.h>

#include "stats/format/quantity.h"
#include "tools/cli.h"

#define OPTION "--fail-above"
#define BLANKS " \t\r\n"
#define SIGNS "=:>"

static char *trimmed(char *text)
{
	size_t length = strlen(text += strspn(text, BLANKS));

	while (length > 0 && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text;
}

/* Drops case and separators, so that "Peak RSS", "peak-rss" and "peak_rss" are one word. */
static void squeeze(char *to, size_t size, const char *text)
{
	for (; *text && size > 1; text++)
		if (!strchr("-_. ", *text)) {
			*to++ = (char)(*text >= 'A' && *text <= 'Z' ? *text + 'a' - 'A' : *text);
			size--;
		}
	*to = '\0';
}

static unsigned parse_measure(const char *word)
{
	/* What the table and the JSON call them. */
	static const struct {
		const char *word;
		unsigned measure;
	} aliases[] = {
		{ "rssbytes", HW_MEASURE_RSS },          { "peakrss", HW_MEASURE_PEAK },
		{ "peakrssbytes", HW_MEASURE_PEAK },     { "growthrate", HW_MEASURE_GROWTH },
		{ "bytespersecond", HW_MEASURE_GROWTH }, { "cputime", HW_MEASURE_CPU },
		{ "cpuseconds", HW_MEASURE_CPU },        { "livebytes", HW_LIVE },
		{ "allocs", HW_MEASURE_ALLOCATIONS },
	};
	const char *names[HW_MEASURES];
	char squeezed[32];

	squeeze(squeezed, sizeof squeezed, word);
	for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
		if (strcmp(squeezed, aliases[i].word) == 0)
			return aliases[i].measure;
	for (unsigned measure = 0; measure < HW_MEASURES; measure++)
		names[measure] = hw_measure_name(measure);
	word += strncasecmp(word, "ledger.", 7) == 0 ? 7 : 0;
	return (unsigned)hw_choose(OPTION, word, names, HW_MEASURES);
}

/* 1M/s, 10MB/min, 1G/2h or 100/op. Without a span it is per second. */
static bool parse_rate(char *text, struct hw_bound *bound)
{
	char *span = text;
	double seconds = 1;

	if (hw_parse_bytes(strsep(&span, "/"), &bound->value) != 0)
		return false;
	if (!span)
		return true;
	span = trimmed(span);
	if (strcasecmp(span, "op") == 0 || strcasecmp(span, "operation") == 0) {
		bound->kind = HW_BOUND_PER_OPERATION;
		return true;
	}

	char *one = hw_format("%s%s", *span >= '0' && *span <= '9' ? "" : "1", span);
	bool good = *span && hw_parse_seconds(one, &seconds) == 0 && seconds > 0;
	free(one);
	bound->value /= good ? seconds : 1;
	return good;
}

/* k, M and G are powers of 1000, as the table prints them. */
static bool parse_count(const char *text, double *count)
{
	char *end;

	*count = strtod(text, &end);
	end += strspn(end, BLANKS);
	const char *prefix = *end ? strchr("kKmMgG", *end) : NULL;
	if (prefix)
		*count *= *prefix == 'k' || *prefix == 'K'   ? 1e3
			  : *prefix == 'm' || *prefix == 'M' ? 1e6
							     : 1e9;
	return *text >= '0' && *text <= '9' && !end[prefix != NULL] && *count < 1e18;
}

/* Returns NULL, or examples of what would do. */
static const char *parse_value(char *text, struct hw_bound *bound)
{
	if (strchr(text, '%')) {
		bound->kind = HW_BOUND_PERCENT;
		return hw_parse_percent(text, &bound->value) == 0 ? NULL : "2.5%";
	}
	if (bound->measure == HW_MEASURE_GROWTH)
		return parse_rate(text, bound) ? NULL : "1M/min or 100/op";
	if (bound->measure == HW_MEASURE_CPU)
		return hw_parse_seconds(text, &bound->value) == 0 ? NULL : "500ms";
	if (bound->measure == HW_MEASURE_ALLOCATIONS)
		return parse_count(text, &bound->value) ? NULL : "50k";
	return hw_parse_bytes(text, &bound->value) == 0 ? NULL : "50M";
}

static struct hw_bound parse_bound(char *entry)
{
	size_t length = strcspn(entry, SIGNS);

	if (!entry[length] || length == 0)
		hw_die(OPTION ": \"%s\" is not TERM=LIMIT, such as slab_waste=10%% or rss=50M",
		       entry);

	char *value = trimmed(entry + length + strspn(entry + length, SIGNS));
	entry[length] = '\0';
	struct hw_bound bound = { .measure = parse_measure(trimmed(entry)) };
	char *copy = hw_format("%s", value + (*value == '+'));
	const char *examples = parse_value(trimmed(copy), &bound);
	if (examples)
		hw_die(OPTION ": \"%s\" is no rise in %s, such as 10%% or %s", value,
		       hw_measure_name(bound.measure), examples);
	free(copy);
	return bound;
}

struct hw_gate *hw_bounds_parse(const char *list, size_t *count)
{
	struct hw_gate *gates = hw_need(calloc(strlen(list) + 1, sizeof *gates));
	char *copy = hw_format("%s", list);

	*count = 0;
	/* An empty list, as from an unset variable, must not pass for a gate that held. */
	for (char *rest = copy, *entry; (entry = strsep(&rest, ",;\n"));)
		if (*trimmed(entry) || (!*count && !rest))
			gates[(*count)++].bound = parse_bound(trimmed(entry));
	free(copy);
	return gates;
}
