#include "tools/views/markdown/markdown.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/cli.h"
#include "tools/views/site_text.h"

#define LONGEST_NAME 160
#define SPARK_CELLS 16

static char *safe_copy(const char *text)
{
	char *copy = hw_format("%s", text ?: "");

	hw_text_make_safe(copy);
	return copy;
}

/* Whether the character at `at` would begin a list or a rule, at the start of a line. */
static bool begins_block(const char *text, const char *at)
{
	const char *start = text + strspn(text, " ");
	size_t digits = strspn(start, "0123456789");

	return at == start + digits &&
	       (digits ? strchr(".)", *at) && (at[1] == ' ' || !at[1]) : !!strchr("-+=", *at));
}

static void write_character(FILE *out, const char *text, const char *at)
{
	bool within_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
			   isalnum((unsigned char)at[1]);

	if (strchr("<>&", *at)) {
		fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
		return;
	}
	if ((strchr("\\`*_[]|~#$@", *at) && !within_word) || begins_block(text, at))
		putc('\\', out);
	putc(*at, out);
}

/* What stands between two backticks stays code. */
static void write_sentence(FILE *out, const char *text)
{
	char *copy = safe_copy(text);

	for (const char *at = copy; *at; at++) {
		const char *closing = *at == '`' ? strchr(at + 1, '`') : NULL;

		/* A backtick next to another would make a longer fence, which this one cannot end.
		 */
		if (closing && closing > at + 1 && closing[1] != '`' &&
		    (at == copy || at[-1] != '`')) {
			fwrite(at, 1, (size_t)(closing - at) + 1, out);
			at = closing;
		} else {
			write_character(out, copy, at);
		}
	}
	free(copy);
}

/* Longer than any run of backticks in the text. */
static void write_fence(FILE *out, const char *text, size_t least)
{
	for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
		least = MAX(least, strspn(run, "`") + 1);
	while (least--)
		putc('`', out);
}

/* As code. It may stand in a table. */
static void write_name(FILE *out, const char *name)
{
	char *copy = safe_copy(name);
	const char *padding = strchr(copy, '`') || !*copy ? " " : "";

	write_fence(out, copy, 1);
	fputs(padding, out);
	for (const char *at = copy; *at; at++) {
		if (*at == '|')
			putc('\\', out);
		putc(*at, out);
	}
	fputs(padding, out);
	write_fence(out, copy, 1);
	free(copy);
}

static void write_frame(FILE *out, json_t *frame)
{
	const char *function = hw_text_in(frame, "function"), *file = hw_text_in(frame, "file"),
		   *module = hw_text_in(frame, "module");
	double line = hw_number_in(frame, "line");

	if (!*function && !*module) {
		fputs("code with no stack", out);
		return;
	}
	char *place = *file && line > 0 ? hw_format("%s:%.0f", file, line)
		      : *function       ? hw_format("%s", *file ? file : module)
					: hw_format("%s", hw_frame_name(frame).text);
	if (*function) {
		write_name(out, hw_sentence("%.*s%s", LONGEST_NAME, function,
					    strlen(function) > LONGEST_NAME ? "..." : "")
					.text);
		fputs(" in ", out);
	}
	write_name(out, place);
	free(place);
}

static void write_command(FILE *out, const char *command)
{
	char *copy = safe_copy(command);

	write_fence(out, copy, 3);
	fprintf(out, "sh\n%s\n", copy);
	write_fence(out, copy, 3);
	free(copy);
}

static double point_of(json_t *curve, size_t point)
{
	return json_number_value(json_array_get(curve, point));
}

/* The greatest size in each stretch of time, as a row of bars from zero to the curve's top. */
static void write_spark(struct hw_markdown *md, json_t *curve)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	json_t *seconds = md->seconds;
	double start = point_of(seconds, 0),
	       step = (point_of(seconds, json_array_size(seconds) - 1) - start) / SPARK_CELLS,
	       top = 0;
	size_t count = json_array_size(curve), point = 0;

	for (size_t i = 0; i < count; i++)
		top = fmax(top, fabs(point_of(curve, i)));
	for (int cell = 1; cell <= SPARK_CELLS; cell++) {
		double most = fabs(point_of(curve, point - (point > 0)));

		for (size_t first = point;
		     point < count &&
		     (cell == SPARK_CELLS || point_of(seconds, point) <= start + cell * step);
		     point++)
			most = fmax(point > first ? most : 0, fabs(point_of(curve, point)));
		fputs(bars[top > 0 ? lround(7 * most / top) : 0], md->out);
	}
}

static struct hw_words share_in_words(double share)
{
	return hw_words("%.*f%%", share != 0 && fabs(share) < 0.0995, 100 * share);
}

static struct hw_words plain_in_words(double value)
{
	return fabs(value) < 100 ? hw_words("%.3g", value) : hw_count_in_words(value);
}

static struct hw_words whole_in_words(double value)
{
	return hw_words("%.0f", value);
}

static struct hw_words milliseconds_in_words(double seconds)
{
	return hw_words("%.2f ms", 1e3 * seconds);
}

/* A "+" before the form puts one before a rise. A curve stands for its last point. */
static void write_figure(FILE *out, json_t *value, const char *form)
{
	static const struct {
		const char *name;
		struct hw_words (*words)(double);
	} forms[] = {
		{ "bytes", hw_bytes_in_words },     { "growth", hw_growth_in_words },
		{ "seconds", hw_seconds_in_words }, { "ms", milliseconds_in_words },
		{ "count", hw_count_in_words },     { "whole", whole_in_words },
		{ "plain", plain_in_words },        { "share", share_in_words },
	};
	bool is_signed = *form == '+';

	if (json_is_array(value))
		value = json_array_get(value, json_array_size(value) - 1);

	double figure = json_number_value(value);
	for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
		if (strcmp(form + is_signed, forms[i].name) == 0)
			fprintf(out, "%s%s", is_signed && figure > 0 ? "+" : "",
				json_is_number(value) ? forms[i].words(figure).text : "-");
}

static void write_field(struct hw_markdown *md, json_t *value, const char *form)
{
	const char *text = hw_text_in(value, "");

	if (!form)
		write_sentence(md->out, text);
	else if (strcmp(form, "name") == 0)
		write_name(md->out, text);
	else if (strcmp(form, "basename") == 0)
		write_name(md->out, basename(text));
	else if (strcmp(form, "command") == 0)
		write_command(md->out, text);
	else if (strcmp(form, "frame") == 0)
		write_frame(md->out, value);
	else if (strcmp(form, "spark") == 0)
		write_spark(md, value);
	else
		write_figure(md->out, value, form);
}

void hw_markdown_fill(struct hw_markdown *md, json_t *value, const char *template)
{
	char *copy = hw_format("%s", template);

	for (char *rest = copy; rest;) {
		fputs(strsep(&rest, "{"), md->out);
		if (rest) {
			char *form = strsep(&rest, "}"), *path = strsep(&form, ":");

			write_field(md, hw_at(value, path), form);
		}
	}
	free(copy);
}

void hw_markdown_join(struct hw_markdown *md, json_t *list, size_t most, const char *lead,
		      const char *item, const char *between, const char *end)
{
	size_t count = MIN(json_array_size(list), most);

	for (size_t i = 0; i < count; i++) {
		fputs(i ? between : lead, md->out);
		hw_markdown_fill(md, json_array_get(list, i), item);
	}
	fputs(count ? end : "", md->out);
}

void hw_markdown_rows(struct hw_markdown *md, json_t *list, size_t most, const char *lead,
		      const char *row)
{
	hw_markdown_join(md, list, most, lead, row, "\n", "\n\n");
}

void hw_markdown_sentences(struct hw_markdown *md, json_t *list, const char *bullet)
{
	hw_markdown_rows(md, list, SIZE_MAX, "", hw_words("%s {}", bullet).text);
}
