/* tools/symbols/intern.h: a JSON object as a hash table, from a text to a record. */
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "tools/cli.h"

/* The zeroed record for a key, which it frees. `added` tells that the key is new. */
static inline void *hw_intern(json_t *index, char *key, size_t bytes, bool *added)
{
	void *record = (void *)(intptr_t)json_integer_value(json_object_get(index, key));

	*added = !record;
	if (*added) {
		record = hw_need(calloc(1, bytes));
		hw_check_memory(
			json_object_set_new_nocheck(index, key, json_integer((intptr_t)record)));
	}
	free(key);
	return record;
}

/* Frees the table, if there is one, and each record once `clear` has seen it. */
static inline void hw_intern_free(json_t *index, void (*clear)(void *record))
{
	for (void *at = json_object_iter(index); at; at = json_object_iter_next(index, at)) {
		void *record = (void *)(intptr_t)json_integer_value(json_object_iter_value(at));

		if (clear)
			clear(record);
		free(record);
	}
	json_decref(index);
}
