#include "stats/format/settings.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/atomics.h"
#include "stats/format/quantity.h"

/* Room for the first failure, the latest, the present run and its thinner copy. */
#define FILES_IN_TOTAL 4

static const char *set_tag(struct hw_settings *settings, const char *key, const char *value)
{
	char tag[HW_MAX_TAG_BYTES];
	size_t slot = 0;

	if (!*key || (size_t)snprintf(tag, sizeof tag, "%s:%s", key, value) >= sizeof tag)
		return "a tag needs a name, and has at most 254 bytes";
	while (slot < settings->tag_count &&
	       strncmp(settings->tags[slot], tag, strlen(key) + 1) != 0)
		slot++;
	if (slot == HW_MAX_TAGS)
		return "there are more than 32 tags";
	settings->tag_count += slot == settings->tag_count;
	memcpy(settings->tags[slot], tag, strlen(tag) + 1);
	return NULL;
}

static const char *set_mode(struct hw_settings *settings, const char *value)
{
	static const char *const names[] = { "sampled", "exact", "off" };

	for (enum hw_mode mode = 0; mode <= HW_MODE_OFF; mode++) {
		if (strcasecmp(value, names[mode]) == 0) {
			settings->mode = mode;
			return NULL;
		}
	}
	return "the modes are sampled, exact and off";
}

static const char *set_switch(bool *setting, const char *value)
{
	static const char *const words[][2] = { { "false", "true" },      { "0", "1" },
						{ "no", "yes" },          { "n", "y" },
						{ "off", "on" },          { "disable", "enable" },
						{ "disabled", "enabled" } };

	for (size_t i = 0; i < 2 * sizeof words / sizeof *words; i++) {
		if (strcasecmp(value, words[i / 2][i % 2]) == 0) {
			*setting = i % 2;
			return NULL;
		}
	}
	return "expected true or false";
}

static const char *set_scan(struct hw_settings *settings, const char *value)
{
	const char *problem = set_switch(&settings->scan, value);

	return HW_CAN_SCAN || !HW_SWAP(settings->scan, false) ? problem : HW_NO_SCAN;
}

/* Returns NULL, or why the value is no good. */
static const char *set(struct hw_settings *settings, enum hw_setting_key key, const char *name,
		       const char *value)
{
	double number = 0;

	switch (key) {
	case HW_KEY_TAG:
		return set_tag(settings, strchr(name, '.') + 1, value);
	case HW_KEY_MODE:
		return set_mode(settings, value);
	case HW_KEY_SCAN:
		return set_scan(settings, value);
	case HW_KEY_COLLECT:
		return set_switch(&settings->collect, value);
	case HW_KEY_OUTPUT:
		if (!*value)
			return "the path is empty";
		memcpy(settings->output, value, strlen(value) + 1);
		return NULL;
	case HW_KEY_OVERHEAD:
		if (hw_parse_percent(value, &number) || number < 0.001 || number > 100)
			return "expected a percentage from 0.001 to 100";
		settings->overhead_percent = number;
		return NULL;
	case HW_KEY_INTERVAL:
		if (hw_parse_seconds(value, &number) || number < 0.001 || number > 86400)
			return "expected a time from 1ms to 1d";
		settings->interval_seconds = number;
		return NULL;
	case HW_KEY_TRIM:
		if (hw_parse_seconds(value, &number) || number < 0.01 || number > 86400)
			return "expected a time from 10ms to 1d";
		settings->trim_seconds = number;
		return NULL;
	case HW_KEY_DURATION:
		if (strcasecmp(value, "none") != 0 &&
		    (hw_parse_seconds(value, &number) || number > 1e9))
			return "expected a time such as 90s or 5m";
		settings->duration_seconds = number;
		return NULL;
	case HW_KEY_MAX_SIZE:
		if (hw_parse_bytes(value, &number) || number < 65536 || number > HW_MAX_FILE_BYTES)
			return "expected a size from 64KiB to 1GiB";
		settings->max_bytes = (uint64_t)number;
		return NULL;
	case HW_KEY_MAX_TOTAL_SIZE:
		if (hw_parse_bytes(value, &number) || number < FILES_IN_TOTAL * 65536)
			return "expected a size of 256KiB or more";
		settings->max_total_bytes = (uint64_t)number;
		return NULL;
	default:
		return "the keys are output, mode, overhead, interval, max_size, max_total_size, "
		       "duration, scan, trim, collect and tag.KEY";
	}
}

static void apply(struct hw_settings *settings, struct hw_conf_entry *entry)
{
	if (entry->problem)
		return;
	entry->problem = set(settings, entry->key, entry->name, entry->value);
	if (entry->problem && entry->key < HW_KEY_TAG && hw_has_doubtful_comma(entry->value))
		entry->problem = "its comma could be a decimal point or could mark thousands";
}

void hw_settings_visit(struct hw_settings *settings, const char *text, hw_setting_visitor *visit,
		       void *context)
{
	struct hw_entries entries = hw_entries_of(text);
	struct hw_conf_entry entry;

	/* Field by field, so that the host pays for no page that stays empty. */
	settings->mode = HW_MODE_SAMPLED;
	settings->scan = false;
	settings->collect = true;
	settings->overhead_percent = 1;
	settings->interval_seconds = settings->duration_seconds = settings->trim_seconds = 0;
	settings->max_bytes = 64 << 20;
	settings->max_total_bytes = 0;
	settings->has_ignored = false;
	settings->output[0] = '\0';
	settings->tag_count = 0;

	while (hw_entries_next(&entries, &entry)) {
		apply(settings, &entry);
		settings->has_ignored |= entry.problem != NULL;
		if (visit)
			visit(context, &entry);
	}
	if (!settings->max_total_bytes)
		settings->max_total_bytes = FILES_IN_TOTAL * settings->max_bytes;
	if (settings->max_bytes > settings->max_total_bytes / FILES_IN_TOTAL)
		settings->max_bytes = settings->max_total_bytes / FILES_IN_TOTAL;
	/* A scan needs every block. */
	settings->scan &= settings->mode != HW_MODE_OFF;
	if (settings->scan)
		settings->mode = HW_MODE_EXACT;
}

void hw_settings_parse(struct hw_settings *settings, const char *text)
{
	hw_settings_visit(settings, text, NULL, NULL);
}

/* Appends `text`; with `literal`, so that no `%` in it is a placeholder. */
static bool append(char pattern[PATH_MAX], const char *text, bool literal)
{
	size_t length = strlen(pattern);

	for (; *text && length < PATH_MAX - 2; text++) {
		if (literal && *text == '%')
			pattern[length++] = '%';
		pattern[length++] = *text;
	}
	pattern[length] = '\0';
	return !*text;
}

int hw_output_resolve(char pattern[PATH_MAX], const char *output, const char *program)
{
	char directory[PATH_MAX];
	const char *home = getenv("HOME");
	struct stat status;
	bool fits = true;

	pattern[0] = '\0';
	if (home && *home == '/' && strncmp(output, "~/", 2) == 0) {
		fits = append(pattern, home, true);
		output++;
	} else if (*output != '/') {
		if (!getcwd(directory, sizeof directory))
			return -errno;
		fits = append(pattern, directory, true) &&
		       (!directory[1] || append(pattern, "/", true));
	}
	fits = fits && append(pattern, output, false);

	bool ends_in_slash = pattern[strlen(pattern) - 1] == '/';
	bool is_directory =
		ends_in_slash || (lstat(pattern, &status) == 0 && S_ISDIR(status.st_mode));
	if (is_directory)
		fits = fits && append(pattern, ends_in_slash ? "heapwhy." : "/heapwhy.", true) &&
		       append(pattern, program, true) && append(pattern, ".%p.hw", false);
	return fits ? is_directory : -ENAMETOOLONG;
}

int hw_output_expand(char path[PATH_MAX], const char *pattern, int pid)
{
	size_t length = 0;
	int pids = 0;

	/* The margin leaves room for a pid and the suffixes that a child or a copy gets. */
	for (; *pattern && length < PATH_MAX - 48; pattern++) {
		if (pattern[0] == '%' && pattern[1] == 'p') {
			length += (size_t)sprintf(path + length, "%d", pid);
			pids++;
			pattern++;
		} else {
			path[length++] = *pattern;
			pattern += pattern[0] == '%' && pattern[1] == '%';
		}
	}
	path[length] = '\0';
	return *pattern ? -ENAMETOOLONG : pids;
}
