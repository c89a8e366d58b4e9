#include "stats/format/settings.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/quantity.h"

/* Room for the first failure, the latest, the present run and its thinner copy. */
#define FILES_IN_TOTAL 4
#define BLANKS " \t\r\n"

/* Drops blanks, and then a pair of quotes: environment files often keep them. */
static void trim(const char **start, const char **end)
{
	while (*start < *end && strchr(BLANKS, **start))
		++*start;
	while (*start < *end && strchr(BLANKS, (*end)[-1]))
		--*end;
	if (*end - *start >= 2 && strchr("\"'", **start) && (*end)[-1] == **start) {
		++*start;
		--*end;
	}
}

static bool copy_trimmed(char *to, size_t size, const char *start, const char *end)
{
	trim(&start, &end);
	return (size_t)snprintf(to, size, "%.*s", (int)(end - start), start) < size;
}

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

/* Returns NULL, or why the entry is no good. */
static const char *set(struct hw_settings *settings, const char *key, const char *value)
{
	double number = 0;

	if (strncasecmp(key, "tag.", 4) == 0)
		return set_tag(settings, key + 4, value);
	if (strcasecmp(key, "mode") == 0)
		return set_mode(settings, value);
	if (strcasecmp(key, "scan") == 0)
		return set_switch(&settings->scan, value);
	if (strcasecmp(key, "collect") == 0)
		return set_switch(&settings->collect, value);
	if (strcasecmp(key, "output") == 0) {
		if (!*value)
			return "the path is empty";
		memcpy(settings->output, value, strlen(value) + 1);
	} else if (strcasecmp(key, "overhead") == 0) {
		if (hw_parse_percent(value, &number) || number < 0.001 || number > 100)
			return "expected a percentage from 0.001 to 100";
		settings->overhead_percent = number;
	} else if (strcasecmp(key, "interval") == 0) {
		if (hw_parse_seconds(value, &number) || number < 0.001 || number > 86400)
			return "expected a time from 1ms to 1d";
		settings->interval_seconds = number;
	} else if (strcasecmp(key, "trim") == 0) {
		if (hw_parse_seconds(value, &number) || number < 0.01 || number > 86400)
			return "expected a time from 10ms to 1d";
		settings->trim_seconds = number;
	} else if (strcasecmp(key, "duration") == 0) {
		if (strcasecmp(value, "none") != 0 &&
		    (hw_parse_seconds(value, &number) || number > 1e9))
			return "expected a time such as 90s or 5m";
		settings->duration_seconds = number;
	} else if (strcasecmp(key, "max_size") == 0 || strcasecmp(key, "max-size") == 0) {
		if (hw_parse_bytes(value, &number) || number < 65536 || number > HW_MAX_FILE_BYTES)
			return "expected a size from 64KiB to 1GiB";
		settings->max_bytes = (uint64_t)number;
	} else if (strcasecmp(key, "max_total_size") == 0 ||
		   strcasecmp(key, "max-total-size") == 0) {
		if (hw_parse_bytes(value, &number) || number < FILES_IN_TOTAL * 65536)
			return "expected a size of 256KiB or more";
		settings->max_total_bytes = (uint64_t)number;
	} else {
		return "the keys are output, mode, overhead, interval, max_size, max_total_size, "
		       "duration, scan, trim, collect and tag.KEY";
	}
	return NULL;
}

static void parse_entry(struct hw_settings *settings, const char *start, const char *end)
{
	char key[HW_MAX_TAG_BYTES], value[PATH_MAX];
	const char *problem, *colon;

	trim(&start, &end);
	if (start == end)
		return;
	for (colon = start; colon < end && *colon != ':' && *colon != '='; colon++)
		;
	if (colon == end)
		problem = "expected key:value";
	else if (!copy_trimmed(key, sizeof key, start, colon) ||
		 !copy_trimmed(value, sizeof value, colon + 1, end))
		problem = "it is too long";
	else
		problem = set(settings, key, value);
	if (problem && !*settings->problem)
		snprintf(settings->problem, sizeof settings->problem, "\"%.*s\": %s",
			 end - start > 80 ? 80 : (int)(end - start), start, problem);
}

void hw_settings_parse(struct hw_settings *settings, const char *text)
{
	const char *end = text + strlen(text);

	/* Field by field, so that the host pays for no page that stays empty. */
	settings->mode = HW_MODE_SAMPLED;
	settings->scan = false;
	settings->collect = true;
	settings->overhead_percent = 1;
	settings->interval_seconds = settings->duration_seconds = settings->trim_seconds = 0;
	settings->max_bytes = 64 << 20;
	settings->max_total_bytes = 0;
	settings->problem[0] = settings->output[0] = '\0';
	settings->tag_count = 0;

	trim(&text, &end);
	while (text < end) {
		const char *comma = memchr(text, ',', (size_t)(end - text)) ?: end;

		parse_entry(settings, text, comma);
		text = comma + (comma < end);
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
