#include "tools/commands/export/dictionary.h"

#include <stdlib.h>

#include "tools/cli.h"

void *hw_grown(void *array, size_t count, size_t element_bytes)
{
	/* Room doubles whenever the count is a power of two. */
	return hw_need(count & (count - 1) ? array
					   : reallocarray(array, 2 * count + 1, element_bytes));
}

uint32_t hw_dictionary_number(struct hw_dictionary *dictionary, const char *text)
{
	dictionary->numbers = dictionary->numbers ?: hw_need(json_object());

	json_t *known = json_object_get(dictionary->numbers, text);
	if (known)
		return (uint32_t)json_integer_value(known);
	hw_check_memory(json_object_set_new_nocheck(dictionary->numbers, text,
						    json_integer(dictionary->count)));
	dictionary->texts = hw_grown(dictionary->texts, dictionary->count, sizeof(char *));
	dictionary->texts[dictionary->count] = hw_format("%s", text);
	return dictionary->count++;
}

uint32_t hw_dictionary_format(struct hw_dictionary *dictionary, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);

	uint32_t number = hw_dictionary_number(dictionary, hw_need(length < 0 ? NULL : text));
	free(text);
	return number;
}
