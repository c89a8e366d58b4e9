#include "tools/symbols/source_map.h"

#include <stdbool.h>
#include <string.h>

#include "stats/array.h"

enum field {
	COLUMN,
	SOURCE,
	SOURCE_LINE,
	SOURCE_COLUMN,
	NAME,
	FIELDS
};

/* -1 for none. */
static int digit_of(char character)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const char *found = memchr(digits, character, sizeof digits - 1);

	return found ? (int)(found - digits) : -1;
}

size_t hw_base64_decode(char *text)
{
	size_t count = 0;
	uint32_t bits = 0;
	int digit, held = 0;

	for (const char *at = text; (digit = digit_of(*at)) >= 0; at++) {
		bits = bits << 6 | (uint32_t)digit;
		if ((held += 6) >= 8)
			text[count++] = (char)(bits >> (held -= 8));
	}
	return count;
}

/* A field is a difference from the last: five bits to a digit, lowest first, and a sign bit. */
static bool advance(int64_t *field, const char **text)
{
	int64_t bits = 0;
	int digit = 32;

	for (int shift = 0; digit & 32; shift += 5) {
		if (shift > 30 || (digit = digit_of(*(*text)++)) < 0)
			return false;
		bits |= (int64_t)(digit & 31) << shift;
	}
	*field += bits & 1 ? -(bits >> 1) : bits >> 1;
	return *field >= 0 && *field <= INT32_MAX;
}

static uint32_t offset_of(const json_t *section, const char *key)
{
	return (uint32_t)json_integer_value(
		json_object_get(json_object_get(section, "offset"), key));
}

/* Before the part's sources and names are added. `section` is NULL unless it is one of an index. */
static bool add_mappings(struct hw_source_map *map, const json_t *part, const json_t *section)
{
	const char *text = json_string_value(json_object_get(part, "mappings"));
	size_t sources = json_array_size(json_object_get(part, "sources")),
	       names = json_array_size(json_object_get(part, "names"));
	int64_t fields[FIELDS] = { offset_of(section, "column") };
	uint32_t line = offset_of(section, "line");

	while (text && *text) {
		size_t count = 0;

		while (!strchr(",;", *text))
			if (count == FIELDS || !advance(&fields[count++], &text))
				return false;

		struct hw_mapping mapping = { line, (uint32_t)fields[COLUMN], HW_UNMAPPED,
					      (uint32_t)fields[SOURCE_LINE], HW_UNMAPPED };
		if (count > SOURCE_COLUMN && (size_t)fields[SOURCE] < sources)
			mapping.source =
				(uint32_t)(json_array_size(map->sources) + (size_t)fields[SOURCE]);
		if (count > NAME && (size_t)fields[NAME] < names)
			mapping.name =
				(uint32_t)(json_array_size(map->names) + (size_t)fields[NAME]);
		if (count > 0 && HW_APPEND(map->mappings, map->count, mapping) != 0)
			return false;
		if (*text == ';') {
			line++;
			fields[COLUMN] = 0;
		}
		text += *text != '\0';
	}
	return text;
}

static bool add_part(struct hw_source_map *map, const json_t *part, const json_t *section)
{
	const char *root = json_string_value(json_object_get(part, "sourceRoot")) ?: "";
	const char *slash = *root && root[strlen(root) - 1] != '/' ? "/" : "";
	const json_t *sources = json_object_get(part, "sources");

	if (!add_mappings(map, part, section))
		return false;
	for (size_t i = 0; i < json_array_size(sources); i++) {
		const char *source = json_string_value(json_array_get(sources, i));

		json_array_append_new(map->sources,
				      source ? json_sprintf("%s%s%s", root, slash, source)
					     : json_null());
	}
	json_array_extend(map->names, json_object_get(part, "names"));
	return true;
}

static int compare_places(const void *a, const void *b)
{
	const struct hw_mapping *one = a, *other = b;

	return HW_ORDER(one->line, other->line) ?: HW_ORDER(one->column, other->column);
}

/* A map may hold its sources' text, where JavaScript allows half of a surrogate pair. JSON's
 * readers do not, so all such escapes become another character's. */
static void mask_surrogates(char *text)
{
	for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (at[1] == 'u' && (at[2] | 0x20) == 'd' && at[3] >= '8')
			at[2] = 'e';
}

const char *hw_source_map_parse(struct hw_source_map *map, char *text)
{
	mask_surrogates(text);

	/* A server's guard against inclusion may come first. */
	json_t *whole = json_loads(strchrnul(text, '{'), JSON_ALLOW_NUL, NULL);
	const json_t *sections = json_object_get(whole, "sections");
	*map = (struct hw_source_map){ .sources = json_array(), .names = json_array() };
	if (!whole)
		return "it is not JSON";

	bool is_sound = sections || add_part(map, whole, NULL);
	for (size_t i = 0; is_sound && i < json_array_size(sections); i++) {
		const json_t *section = json_array_get(sections, i);

		is_sound = add_part(map, json_object_get(section, "map"), section);
	}
	json_decref(whole);
	if (!is_sound)
		map->count = 0;
	if (map->count > 0)
		qsort(map->mappings, map->count, sizeof *map->mappings, compare_places);
	return is_sound ? NULL : "its mappings cannot be read";
}

void hw_source_map_free(struct hw_source_map *map)
{
	json_decref(map->sources);
	json_decref(map->names);
	free(map->mappings);
}

const struct hw_mapping *hw_source_map_at(const struct hw_source_map *map, uint32_t line,
					  uint32_t column)
{
	const struct hw_mapping place = { .line = line, .column = column };
	size_t low = 0, high = map->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_places(&map->mappings[middle], &place) <= 0)
			low = middle + 1;
		else
			high = middle;
	}

	const struct hw_mapping *found = low ? &map->mappings[low - 1] : NULL;
	return found && found->line == line && found->source != HW_UNMAPPED ? found : NULL;
}
