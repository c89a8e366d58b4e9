#include "stats/tune/conf.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define VARIABLE "MALLOC_CONF="
#define PADDING " \t\r\n'\""

static bool append(struct hw_conf *conf, const char *entry, size_t length)
{
	size_t used = strlen(conf->text), room = sizeof conf->text - used;

	return length == 0 || (size_t)snprintf(conf->text + used, room, "%s%.*s", used ? "," : "",
					       (int)length, entry) < room;
}

static const char *next_entry(const char *entry)
{
	entry += strcspn(entry, ",");
	return entry + (*entry == ',');
}

/* Whether some entry is the same as `entry`, up to the first of the `ends`. */
static bool has(const char *entries, const char *entry, const char *ends)
{
	size_t length = strcspn(entry, ends);

	for (; *entries; entries = next_entry(entries))
		if (strcspn(entries, ends) == length && strncmp(entries, entry, length) == 0)
			return true;
	return false;
}

bool hw_conf_same(const struct hw_conf *one, const struct hw_conf *other)
{
	for (const char *entry = one->text; *entry; entry = next_entry(entry))
		if (!has(other->text, entry, ","))
			return false;
	return strlen(one->text) == strlen(other->text);
}

int hw_conf_add(struct hw_conf *conf, const char *entries)
{
	struct hw_conf sum = { "" };

	for (const char *entry = conf->text; *entry; entry = next_entry(entry))
		if (!has(entries, entry, ":,"))
			append(&sum, entry, strcspn(entry, ","));
	if (!append(&sum, entries, strlen(entries)))
		return -E2BIG;
	*conf = sum;
	return 0;
}

static char *trim(char *text)
{
	size_t length = strlen(text += strspn(text, PADDING));

	while (length > 0 && strchr(PADDING, text[length - 1]))
		text[--length] = '\0';
	return text;
}

static bool is_glibcs(const char *entry)
{
	return strncmp(entry, "MALLOC_", 7) == 0 || strncmp(entry, "GLIBC_TUNABLES", 14) == 0 ||
	       (strncmp(entry, "trim", 4) == 0 && strchr(":=", entry[4]));
}

bool hw_conf_is_glibcs(const struct hw_conf *conf)
{
	return is_glibcs(conf->text);
}

const char *hw_conf_next(const struct hw_conf *conf, size_t *place, struct hw_conf *key)
{
	const char *entry = conf->text + *place;
	char *value = key->text;

	snprintf(key->text, sizeof key->text, "%.*s", (int)strcspn(entry, ","), entry);
	*place = (size_t)(next_entry(entry) - conf->text);
	strsep(&value, ":");
	return value;
}

int hw_conf_read(struct hw_conf *conf, const char *typed)
{
	const char *variable = strstr(typed, VARIABLE);
	char copy[HW_CONF_BYTES], clean[HW_CONF_BYTES];

	*conf = (struct hw_conf){ "" };
	typed = variable ? variable + strlen(VARIABLE) : typed;
	if ((size_t)snprintf(copy, sizeof copy, "%s", typed) >= sizeof copy)
		return -E2BIG;
	/* Variables are typed as a shell takes them, with spaces between. */
	if (strncmp(copy, "export ", 7) == 0)
		memset(copy, ' ', 7);
	for (char *space = copy; (space = strchr(space, ' ')); space++)
		*space = is_glibcs(space + 1) ? ',' : ' ';
	for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
		const char *key = trim(strsep(&value, ":="));

		if (!value && !*key)
			continue;
		if (!value || !*key)
			return -EINVAL;
		snprintf(clean, sizeof clean, "%s:%s", key, trim(value));
		hw_conf_add(conf, clean);
	}
	return 0;
}
