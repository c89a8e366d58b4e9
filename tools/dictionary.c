#include "tools/dictionary.h"

#include "stats/array.h"
#include "tools/cli.h"

uint32_t hw_dictionary_number(struct hw_dictionary *dictionary, const char *text)
{
	dictionary->numbers = dictionary->numbers ?: hw_need(json_object());

	json_t *known = json_object_get(dictionary->numbers, text);
	if (known)
		return (uint32_t)json_integer_value(known);
	hw_check_memory(json_object_set_new_nocheck(dictionary->numbers, text,
						    json_integer(dictionary->count)));
	const char *copy = json_object_iter_key(json_object_iter_at(dictionary->numbers, text));
	hw_check_memory(HW_APPEND(dictionary->texts, dictionary->count, (char *)copy));
	return dictionary->count - 1;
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

void hw_dictionary_free(struct hw_dictionary *dictionary)
{
	json_decref(dictionary->numbers);
	free(dictionary->texts);
	*dictionary = (struct hw_dictionary){ .count = 0 };
}

uint64_t hw_text_hash(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return hash;
}
