/* stats/format/entries.h: splits a list of settings, as people type one. Allocates nothing. */
#pragma once
#include <limits.h>
#include <stdbool.h>

#define HW_MAX_TAG_BYTES 256

enum hw_setting_key {
	HW_KEY_OUTPUT,
	HW_KEY_MODE,
	HW_KEY_OVERHEAD,
	HW_KEY_INTERVAL,
	HW_KEY_MAX_SIZE,
	HW_KEY_MAX_TOTAL_SIZE,
	HW_KEY_DURATION,
	HW_KEY_SCAN,
	HW_KEY_TRIM,
	HW_KEY_COLLECT,
	HW_KEY_TAG,
	HW_NO_KEY
};

struct hw_conf_entry {
	const char *text; /* as it was typed, within the list */
	int length;
	enum hw_setting_key key;
	const char *problem; /* why it is no good, or NULL */
	char name[HW_MAX_TAG_BYTES], value[PATH_MAX];
};

/* A format and its arguments, for an entry with a problem. */
#define HW_ENTRY_COMPLAINT(entry)                                                                  \
	"ignoring the setting \"%.*s\": %s", (entry)->length < 80 ? (entry)->length : 80,          \
		(entry)->text, (entry)->problem

struct hw_entries {
	const char *at, *stop, *end; /* `stop` is a closing quote, or the end */
};

struct hw_entries hw_entries_of(const char *text);
/* False after the last. */
bool hw_entries_next(struct hw_entries *entries, struct hw_conf_entry *entry);
