#include "stats/format/entries.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define QUOTES "\"'"
#define SEPARATORS ",;\r\n"
#define DIGITS "0123456789"

static const char *const key_names[HW_NO_KEY] = {
	"output",   "mode", "overhead", "interval", "max_size", "max_total_size",
	"duration", "scan", "trim",     "collect",  "tag.",
};

static bool is_in(const char *set, const char *at, const char *end)
{
	return at < end && strchr(set, *at);
}

static const char *past(const char *set, const char *at, const char *end)
{
	while (is_in(set, at, end))
		at++;
	return at;
}

static const char *until(const char *set, const char *at, const char *end)
{
	while (at < end && !strchr(set, *at))
		at++;
	return at;
}

/* Drops blanks, and then a pair of quotes: environment files often keep them. */
static void trim(const char **start, const char **end)
{
	*start = past(BLANKS, *start, *end);
	while (*start < *end && strchr(BLANKS, (*end)[-1]))
		--*end;
	if (*end - *start >= 2 && strchr(QUOTES, **start) && (*end)[-1] == **start) {
		++*start;
		--*end;
	}
}

static bool copy_trimmed(char *to, size_t size, const char *start, const char *end)
{
	trim(&start, &end);
	return (size_t)snprintf(to, size, "%.*s", (int)(end - start), start) < size;
}

/* The key that the first word is, in either case and with `-` for `_`. */
static enum hw_setting_key key_at(const char *start, const char *end)
{
	enum hw_setting_key key = 0;

	start = past(BLANKS QUOTES, start, end);
	for (; key < HW_NO_KEY; key++) {
		const char *name = key_names[key], *at = start;

		for (; *name && at < end; name++, at++)
			if ((*at >= 'A' && *at <= 'Z' ? *at + 'a' - 'A' : *at) != *name &&
			    (*at != '-' || *name != '_'))
				break;
		if (!*name &&
		    (key == HW_KEY_TAG || at == end || strchr(BLANKS QUOTES SEPARATORS ":=", *at)))
			break;
	}
	return key;
}

/* A known key and its colon. */
static bool is_entry_at(const char *at, const char *end)
{
	return key_at(at, end) != HW_NO_KEY &&
	       is_in(":=", past(BLANKS, until(BLANKS SEPARATORS ":=", at, end), end), end);
}

/* At its colon. Without one, where the next entry begins. */
static const char *end_of_key(const char *at, const char *end)
{
	while (is_in(" \t", at = until(SEPARATORS " \t:=", at, end), end) &&
	       !is_entry_at(past(" \t", at, end), end))
		at = past(" \t", at, end);
	return at;
}

/*
 * Whether the comma or semicolon at `at` may be meant as a part of the value, as in "1,5h" or
 * "a,b.hw". To cut the value there would put its first half in force.
 */
static bool is_within_value(const char *at, const char *end, bool is_text)
{
	const char *next = past(BLANKS, at + 1, end), *stop = until(SEPARATORS, next, end);

	if (strchr("\r\n", *at) || next == stop || key_at(next, stop) != HW_NO_KEY)
		return false;
	if (strchr(DIGITS, *next))
		return is_text || strchr(DIGITS, at[-1]);
	return is_text && !is_in(":=", end_of_key(next, stop), stop);
}

static bool takes_text(enum hw_setting_key key)
{
	return key == HW_KEY_OUTPUT || key == HW_KEY_TAG;
}

/* At a separator; or at a blank or a colon before the next entry, as the sanitizers' options have.
 */
static const char *end_of_entry(const char *start, const char *end)
{
	const char *at = end_of_key(start, end);
	bool is_text = takes_text(key_at(start, end));

	if (!is_in(":=", at, end))
		return at;

	const char *value = past(" \t", ++at, end);
	if (is_in(QUOTES, value, end)) {
		at = memchr(value + 1, *value, (size_t)(end - value - 1)) ?: value;
		is_text = false;
	}
	while ((at = until(SEPARATORS " \t:", at, end)) < end) {
		const char *next = past(" \t", at + 1, end);

		if (strchr(SEPARATORS, *at) ? !is_within_value(at, end, is_text)
					    : is_entry_at(next, end))
			break;
		at = next;
	}
	return at;
}

/* Where quotes enclose one entry or several, the closing one. Otherwise NULL. */
static const char *end_of_quoted_entries(const char *start, const char *end)
{
	if (!is_in(QUOTES, start, end))
		return NULL;
	for (const char *at = start; (at = memchr(at + 1, *start, (size_t)(end - at - 1)));) {
		const char *next = past(" \t", at + 1, end);

		if (next == end || strchr(SEPARATORS, *next))
			return at;
		if (strchr(":=", *next))
			break;
	}
	return NULL;
}

/* Text takes any bytes, so a slip in it would otherwise become a file's name or a tag. */
static const char *check_text(const char *start, const char *end)
{
	start = past(BLANKS, start, end);
	if (is_in(QUOTES, start, end))
		return end - start >= 2 && end[-1] == *start ? NULL : "its quote is not closed";
	/* From U+2018 to U+201F, as a word processor leaves them. */
	if (end - start >= 3 && memcmp(start, "\xe2\x80", 2) == 0 && (start[2] & 0xf8) == 0x98)
		return "its quotes are not the plain ones";
	/* systemd's and Docker's environment files keep it. */
	if (memmem(start, (size_t)(end - start), " # ", 3))
		return "a comment cannot follow a value; if it is none, put quotes around the "
		       "value";
	return until(SEPARATORS, start, end) < end ? "expected key:value after the comma or "
						     "semicolon, or quotes around the value"
						   : NULL;
}

/* Returns NULL, or what is wrong with its form. */
static const char *take_apart(struct hw_conf_entry *entry)
{
	const char *start = entry->text, *end = start + entry->length,
		   *colon = until(":=", start, end);

	if (colon == end)
		return "expected key:value";
	if (!copy_trimmed(entry->name, sizeof entry->name, start, colon) ||
	    !copy_trimmed(entry->value, sizeof entry->value, colon + 1, end))
		return "it is too long";
	/* Only its first word has been looked at. */
	if (entry->key < HW_KEY_TAG && strlen(entry->name) != strlen(key_names[entry->key]))
		entry->key = HW_NO_KEY;
	return takes_text(entry->key) ? check_text(colon + 1, end) : NULL;
}

struct hw_entries hw_entries_of(const char *text)
{
	const char *end = text + strlen(text);

	return (struct hw_entries){ text, end, end };
}

/* Steps into quotes and out of them. */
static bool find_start(struct hw_entries *entries)
{
	for (;; entries->at++) {
		entries->at = past(BLANKS SEPARATORS, entries->at, entries->stop);
		if (entries->at == entries->end)
			return false;

		const char *closing = entries->stop == entries->end
					      ? end_of_quoted_entries(entries->at, entries->end)
					      : NULL;
		if (!closing && entries->at < entries->stop)
			return true;
		entries->stop = closing ?: entries->end;
	}
}

bool hw_entries_next(struct hw_entries *entries, struct hw_conf_entry *entry)
{
	if (!find_start(entries))
		return false;

	const char *start = entries->at, *end = end_of_entry(start, entries->stop);
	entries->at = end + (end < entries->stop);
	while (end > start && strchr(BLANKS, end[-1]))
		end--;
	entry->text = start;
	entry->length = (int)(end - start);
	entry->key = key_at(start, end);
	entry->problem = take_apart(entry);
	return true;
}
