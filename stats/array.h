/* stats/array.h: growing arrays, and ordering them. */
#pragma once
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* -1, 0 or 1, for qsort. */
#define HW_ORDER(one, other) (((one) > (other)) - ((one) < (other)))

static inline int hw_array_double(void *array, size_t count, size_t element_bytes)
{
	void *elements;

	memcpy(&elements, array, sizeof elements);
	elements = reallocarray(elements, count ? 2 * count : 1, element_bytes);
	if (!elements)
		return -ENOMEM;
	memcpy(array, &elements, sizeof elements);
	return 0;
}

/*
 * To an array that is NULL, or has only ever been grown by this. Its capacity is the next power of
 * two, so it is not stored. Gives 0 or -ENOMEM.
 */
#define HW_APPEND(array, count, ...)                                                               \
	((!(array) || !((count) & ((count)-1))) &&                                                 \
			 hw_array_double(&(array), (count), sizeof(__typeof__(*(array))))          \
		 ? -ENOMEM                                                                         \
		 : ((array)[(count)++] = (__VA_ARGS__), 0))
