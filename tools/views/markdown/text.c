#include "tools/views/markdown/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/cli.h"
#include "tools/views/text.h"

#define LONGEST_NAME 160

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

void hw_markdown_sentence(FILE *out, const char *text)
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

void hw_markdown_list(FILE *out, const char *bullet, json_t *sentences)
{
	for (size_t i = 0; i < json_array_size(sentences); i++) {
		fputs(bullet, out);
		hw_markdown_sentence(out, json_string_value(json_array_get(sentences, i)));
		fputs(i + 1 < json_array_size(sentences) ? "\n" : "\n\n", out);
	}
}

/* Longer than any run of backticks in the text. */
static void write_fence(FILE *out, const char *text, size_t least)
{
	for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
		least = MAX(least, strspn(run, "`") + 1);
	while (least--)
		putc('`', out);
}

void hw_markdown_name(FILE *out, const char *name)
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

void hw_markdown_frame(FILE *out, json_t *frame)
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
					: hw_format("%s+0x%llx", module,
						    json_integer_value(json_object_get(frame, "offset")));
	if (*function) {
		char *name = hw_format("%.*s%s", LONGEST_NAME, function,
				       strlen(function) > LONGEST_NAME ? "..." : "");

		hw_markdown_name(out, name);
		free(name);
		fputs(" in ", out);
	}
	hw_markdown_name(out, place);
	free(place);
}

void hw_markdown_command(FILE *out, const char *command)
{
	char *copy = safe_copy(command);

	write_fence(out, copy, 3);
	fprintf(out, "sh\n%s\n", copy);
	write_fence(out, copy, 3);
	fputs("\n\n", out);
	free(copy);
}

void hw_markdown_cells(FILE *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(out, " | %s", cells[i]);
	fputs(" |\n", out);
}
