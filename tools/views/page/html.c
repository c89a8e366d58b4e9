/* Fills the page, which is built from tools/views/page, with a document. */
#include <stdlib.h>

#include "tools/commands/report/document.h"

extern const char hw_report_page[];

struct frames {
	json_t *list, *index;
};

static json_t *number_frame(const struct frames *frames, json_t *frame)
{
	char *key = hw_need(json_dumps(frame, JSON_COMPACT | JSON_ENCODE_ANY));
	json_t *number = json_object_get(frames->index, key);

	if (!number) {
		number = json_integer((json_int_t)json_array_size(frames->list));
		json_object_set_new(frames->index, key, number);
		json_array_append(frames->list, frame);
	}
	free(key);
	return number;
}

/* Stacks share most of their frames, so the page has each frame once, and stacks of numbers. */
static void number_stacks(const struct frames *frames, json_t *value)
{
	json_t *stack = json_object_get(value, "stack"), *element;
	const char *key;
	size_t index;

	json_array_foreach(stack, index, element) if (json_is_object(element))
		json_array_set(stack, index, number_frame(frames, element));
	json_object_foreach(value, key, element) number_stacks(frames, element);
	json_array_foreach(value, index, element) number_stacks(frames, element);
}

/* Writes the page up to a placeholder, and returns what follows that. */
static const char *write_until(FILE *out, const char *page, const char *placeholder)
{
	const char *found = strstr(page, placeholder);

	fwrite(page, 1, (size_t)(found - page), out);
	return found + strlen(placeholder);
}

/* With no "<" in it, no name can end the element that it stands in. */
static void write_escaped(FILE *out, const char *text, const char *less, const char *ampersand)
{
	for (; *text; text++)
		if (*text == '<' || *text == '&')
			fputs(*text == '<' ? less : ampersand, out);
		else
			putc(*text, out);
}

void hw_report_write_page(FILE *out, json_t *document)
{
	struct frames frames = { json_array(), json_object() };
	char *markdown;
	size_t length;
	FILE *text = hw_need(open_memstream(&markdown, &length));

	hw_report_write_markdown(text, document);
	fclose(text);
	number_stacks(&frames, document);
	json_object_set_new(document, "frames", frames.list);
	json_decref(frames.index);
	char *data = hw_need(
		json_dumps(document, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));

	const char *rest = write_until(out, hw_report_page, "@TEXT@");
	write_escaped(out, hw_need(markdown), "&lt;", "&amp;");
	rest = write_until(out, rest, "@DATA@");
	write_escaped(out, data, "\\u003c", "\\u0026");
	fputs(rest, out);
	free(markdown);
	free(data);
}
