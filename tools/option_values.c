/* The kinds of value that options have. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "stats/format/quantity.h"
#include "tools/options.h"

void hw_take_flag(const struct hw_option *option, const char *text)
{
	(void)text;
	*(bool *)option->to = true;
}

void hw_take_text(const struct hw_option *option, const char *text)
{
	*(const char **)option->to = text;
}

void hw_take_list(const struct hw_option *option, const char *text)
{
	char **list = option->to;

	hw_extend(list, "%s%s", *list ? "," : "", text);
}

void hw_take_choice(const struct hw_option *option, const char *text)
{
	*(size_t *)option->to =
		hw_choose(option->name, text, option->choices, option->choice_count);
}

static bool parse_count(const char *text, size_t *count)
{
	char *end;
	long value = strtol(text, &end, 10);

	*count = (size_t)value;
	return value > 0 && !*end;
}

void hw_take_count(const struct hw_option *option, const char *text)
{
	if (!parse_count(text, option->to))
		hw_die("%s: \"%s\" is no positive number", option->name, text);
}

void hw_take_count_or_all(const struct hw_option *option, const char *text)
{
	if (strcasecmp(text, "all") == 0)
		*(size_t *)option->to = SIZE_MAX;
	else if (!parse_count(text, option->to))
		hw_die("%s: \"%s\" is neither a positive number nor \"all\"", option->name, text);
}

void hw_take_bytes(const struct hw_option *option, const char *text)
{
	if (hw_parse_bytes(text, option->to) != 0 || *(double *)option->to < 1)
		hw_die("%s: \"%s\" is no size, such as 512M or 1.5GiB", option->name, text);
}

void hw_take_seconds(const struct hw_option *option, const char *text)
{
	if (hw_parse_seconds(text, option->to) != 0 || *(double *)option->to <= 0)
		hw_die("%s: \"%s\" is no time, such as 30s or 5m", option->name, text);
}

static void check_repeats(const struct hw_option *option, size_t count)
{
	if (count == HW_MAX_REPEATS)
		hw_die("%s may be given at most %d times", option->name, HW_MAX_REPEATS);
}

void hw_take_pattern(const struct hw_option *option, const char *text)
{
	struct hw_patterns *patterns = option->to;
	char reason[128];

	check_repeats(option, patterns->count);
	patterns->text[patterns->count] = text;
	regex_t *pattern = &patterns->list[patterns->count++];
	int error = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	if (error) {
		regerror(error, pattern, reason, sizeof reason);
		hw_die("%s: \"%s\" is no regular expression: %s", option->name, text, reason);
	}
}

void hw_take_directory(const struct hw_option *option, const char *text)
{
	const char **directories = option->to;
	struct stat status;
	size_t count = 0;

	while (directories[count])
		count++;
	check_repeats(option, count);
	errno = ENOTDIR;
	if (stat(text, &status) != 0 || !S_ISDIR(status.st_mode))
		hw_die("%s: %s: %s", option->name, text, strerror(errno));
	/* libdw takes a relative directory to be beside the program. */
	directories[count] = hw_need(realpath(text, NULL));
}

void hw_take_refusal(const struct hw_option *option, const char *text)
{
	(void)text;
	hw_die("%s", (const char *)option->to);
}
