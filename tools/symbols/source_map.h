/* tools/symbols/source_map.h: a generated script's source map (ECMA-426), decoded. */
#pragma once
#include <jansson.h>
#include <stdint.h>

#define HW_UNMAPPED UINT32_MAX

/* From here on, the generated line came from that place. Lines and columns count from 0. */
struct hw_mapping {
	uint32_t line, column; /* the second in UTF-16 units */
	uint32_t source, source_line, name;
};

/* Zeroed, it is empty. */
struct hw_source_map {
	json_t *sources, *names;     /* arrays of strings; the first have their sourceRoot */
	struct hw_mapping *mappings; /* in order of line and column */
	size_t count;
};

/* Spoils the text. Returns NULL, or what is wrong with it. Free the map either way. */
const char *hw_source_map_parse(struct hw_source_map *map, char *text);
void hw_source_map_free(struct hw_source_map *map);
/* The one that covers a place, or NULL. */
const struct hw_mapping *hw_source_map_at(const struct hw_source_map *map, uint32_t line,
					  uint32_t column);

/* Decodes in place, up to the first character that is no digit. Returns how many bytes it made. */
size_t hw_base64_decode(char *text);
