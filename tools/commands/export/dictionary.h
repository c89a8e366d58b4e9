/* tools/commands/export/dictionary.h: numbers texts from 0 up, in the order in which they are first
 * seen. */
#pragma once
#include <jansson.h>
#include <stdint.h>

/* Zeroed, it is empty. It lasts as long as the process. */
struct hw_dictionary {
	json_t *numbers;
	char **texts; /* copies */
	uint32_t count;
};

uint32_t hw_dictionary_number(struct hw_dictionary *dictionary, const char *text);
uint32_t hw_dictionary_format(struct hw_dictionary *dictionary, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Makes room for one more in an array that has only ever been grown by this. */
void *hw_grown(void *array, size_t count, size_t element_bytes) __attribute__((returns_nonnull));
