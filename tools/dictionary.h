/* tools/dictionary.h: numbers texts from 0 up, in the order in which they are first seen. */
#pragma once
#include <jansson.h>
#include <stdint.h>

/* Zeroed, it is empty. What goes with each text is kept in an array, at the text's number. */
struct hw_dictionary {
	json_t *numbers;
	char **texts; /* its own copies */
	uint32_t count;
};

uint32_t hw_dictionary_number(struct hw_dictionary *dictionary, const char *text);
uint32_t hw_dictionary_format(struct hw_dictionary *dictionary, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Leaves it empty. */
void hw_dictionary_free(struct hw_dictionary *dictionary);

/* A number for a text that is the same in every process. */
uint64_t hw_text_hash(const char *text);
