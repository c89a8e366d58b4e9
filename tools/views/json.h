/* tools/views/json.h: the pieces that documents share, and how to read and show one. */
#pragma once
#include <jansson.h>
#include <string.h>

#include "stats/bins.h"
#include "tools/analysis.h"
#include "tools/views/text.h"
#include "tools/words/words.h"

/* What is at a path such as "findings.0.sites", or NULL. The empty path is the value itself. */
json_t *hw_at(json_t *value, const char *path);

/* 0 and "" for what is missing or null. */
static inline double hw_number_in(json_t *value, const char *path)
{
	return json_number_value(hw_at(value, path));
}

static inline const char *hw_text_in(json_t *value, const char *path)
{
	return json_string_value(hw_at(value, path)) ?: "";
}

static inline bool hw_says(json_t *value, const char *path, const char *text)
{
	return strcmp(hw_text_in(value, path), text) == 0;
}

/* False for what is missing, null or false. */
static inline bool hw_has(json_t *value, const char *path)
{
	value = hw_at(value, path);
	return value && !json_is_null(value) && !json_is_false(value);
}

#define HW_BYTES_IN(value, path) HW_BYTES(hw_number_in(value, path))
#define HW_COUNT_IN(value, path) HW_COUNT(hw_number_in(value, path))
#define HW_SECONDS_IN(value, path) HW_SECONDS(hw_number_in(value, path))

/* Takes the reference to the value. */
static inline void hw_set(json_t *object, const char *name, json_t *value)
{
	json_object_set_new(object, name, value);
}

/* A new array of what `element` gives for each `index` below `count`. It skips a NULL. */
#define HW_JSON_ARRAY(index, count, element)                                                       \
	({                                                                                         \
		json_t *made_ = json_array();                                                      \
		for (size_t index = 0; (index) < (count); (index)++)                               \
			json_array_append_new(made_, element);                                     \
		made_;                                                                             \
	})

/* null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *hw_json_text(const char *text);
json_t *hw_json_lines(const struct hw_lines *lines);
json_t *hw_json_whole(double value);
/* With so many decimals. */
json_t *hw_json_real(double value, int decimals);
json_t *hw_json_ledger(const int64_t ledger[HW_TERMS]);
/* Its function, file, line, module, offset and build ID; all null for NULL. */
json_t *hw_json_call(const struct hw_recording *recording, const struct hw_call *call);
/* Its place, stack and counts. */
json_t *hw_json_site(const struct hw_analysis *analysis, const struct hw_site *site);
/* The same, each with its weight as `bytes`. */
json_t *hw_json_weighed_sites(const struct hw_analysis *analysis, const struct hw_site *sites,
			      size_t count);

json_t *hw_json_bin(const struct hw_analysis *analysis, const struct hw_bin *bin);
/* glibc's; the main one is first. Empty on other allocators. */
json_t *hw_json_arenas(const struct hw_profile *profile);
/* A mark or a kill. */
json_t *hw_json_event(double seconds, const char *name);
/* Those within the timeline. */
json_t *hw_json_marks(const struct hw_recording *recording, const struct hw_timeline *timeline);

/* Prints a value and releases it. */
void hw_json_print(json_t *value);
/* Prints a command's document as JSON, or has `print_text` draw it, and releases it. */
void hw_show(const struct hw_query *query, json_t *document, void (*print_text)(json_t *));

/*
 * A list that is shown an element at a time, so that it is never all in memory: as the JSON
 * {"format": 1, NAME: [...]}, or as a table.
 */
struct hw_list {
	const struct hw_query *query;
	const char *name, *heading;
	void (*print_row)(struct hw_page *page, json_t *element);
	struct hw_sentence footnote; /* of the table */
	struct hw_page page;
	size_t shown;
};

void hw_list_begin(struct hw_list *list);
/* Takes the reference. */
void hw_list_add(struct hw_list *list, json_t *element);
/* `count` includes what was left out. JSON gets a last field, unless its name is NULL. */
void hw_list_end(struct hw_list *list, size_t count, const char *name, json_t *value);

#define HW_JSON_FORMAT 1
