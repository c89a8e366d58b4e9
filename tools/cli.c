#include "tools/cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tools/views/text.h"

static void complain(const char *format, va_list arguments)
{
	char line[2048];

	vsnprintf(line, sizeof line, format, arguments);
	hw_text_make_safe(line);
	fprintf(stderr, HW_SPEAKER "%s\n", line);
}

void hw_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
}

void hw_die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	exit(HW_EXIT_USAGE);
}

int hw_finish_output(int status)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		hw_die("cannot write the output: %s", strerror(errno));
	return status;
}

static bool is_spelling_of(const char *word, const char *name)
{
	for (;; word++, name++) {
		word += strspn(word, "-_ ");
		name += strspn(name, "-_");
		if (tolower((unsigned char)*word) != *name)
			return false;
		if (!*name)
			return true;
	}
}

size_t hw_choose(const char *option, const char *word, const char *const *names, size_t count)
{
	char list[256] = "";

	for (size_t i = 0; i < count; i++) {
		if (is_spelling_of(word, names[i]))
			return i;
		snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "",
			 names[i]);
	}
	hw_die("%s: \"%s\" is not one of %s", option, word, list);
}

void *hw_need(void *memory)
{
	if (!memory)
		hw_die("out of memory");
	return memory;
}

void hw_check_memory(int error)
{
	if (error)
		hw_die("out of memory");
}

void hw_close_memory(FILE *stream)
{
	hw_check_memory(ferror(stream) || fclose(stream) != 0);
}

char *hw_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return hw_need(length < 0 ? NULL : text);
}

void hw_extend(char **text, const char *format, ...)
{
	va_list arguments;
	char *earlier = *text, *more;

	va_start(arguments, format);
	hw_check_memory(vasprintf(&more, format, arguments) < 0);
	va_end(arguments);
	*text = hw_format("%s%s", earlier ?: "", more);
	free(earlier);
	free(more);
}

double hw_steady_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
