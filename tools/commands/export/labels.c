#include "tools/commands/export/labels.h"

#include <jansson.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>

#include "tools/cli.h"
#include "tools/views/text.h"

#define PREFIX "tag_"

/* Ours, and those that Prometheus adds or gives a meaning to. */
static const char *const reserved[] = {
	"recording", "program", "pid", "term",     "class", "function", "module",    "ended",
	"state",     "mode",    "job", "instance", "le",    "quantile", "alertname", "severity",
};

char *hw_label_value(const char *text)
{
	char *value = hw_need(malloc(sizeof "\\\\xNN" * (strlen(text) + 1))), *end = value;

	for (unsigned code; *text;) {
		size_t length = hw_text_decode(text, &code);

		if (*text == '\\' || *text == '"' || *text == '\n') {
			*end++ = '\\';
			*end++ = (char)(*text == '\n' ? 'n' : *text);
		} else if (!length || code < ' ' || (code >= 0x7f && code < 0xa0)) {
			end += sprintf(end, "\\\\x%02x", (unsigned char)*text);
			length = 1;
		} else {
			end = mempcpy(end, text, length);
		}
		text += length;
	}
	*end = '\0';
	return value;
}

/* trafficClass and traffic-class both become traffic_class. */
static char *snake_case(const char *key, size_t length)
{
	char *name = hw_need(malloc(2 * length + 1)), *end = name;

	for (const char *at = key; at < key + length; at++) {
		if (ISUPPER(*at) && at > key && ISLOWER(at[-1]))
			*end++ = '_';
		*end++ = (char)(ISALNUM(*at) ? TOLOWER(*at) : '_');
	}
	*end = '\0';
	return name;
}

static char *name_for(const char *key, size_t length, json_t *taken)
{
	char *plain = snake_case(key, length);
	bool is_free = ISLOWER(*plain);

	for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
		is_free &= strcmp(plain, reserved[i]) != 0;

	char *name = hw_format("%s%s", is_free ? "" : PREFIX, plain);
	for (int copy = 2; json_object_get(taken, name); copy++) {
		free(name);
		name = hw_format("%s%s_%d", is_free ? "" : PREFIX, plain, copy);
	}
	json_object_set_new(taken, name, json_true());
	free(plain);
	return name;
}

static void put_label(char **labels, const char *name, const char *text)
{
	char *value = hw_label_value(text);

	hw_extend(labels, "%s%s=\"%s\"", *labels ? "," : "", name, value);
	free(value);
}

char *hw_labels_of(const char *path, const struct hw_recording *recording)
{
	json_t *taken = hw_need(json_object());
	char *labels = NULL;

	put_label(&labels, "recording", path);
	put_label(&labels, "program", recording->program ?: "");
	for (size_t i = 0; i < recording->tag_count; i++) {
		const char *tag = recording->tags[i], *colon = strchr(tag, ':');

		if (!colon)
			continue;
		char *name = name_for(tag, (size_t)(colon - tag), taken);
		put_label(&labels, name, colon + 1);
		free(name);
	}
	json_decref(taken);
	return labels;
}
