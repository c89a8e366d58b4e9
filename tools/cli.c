#include "tools/cli.h"

#include <config.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/views/text.h"

static void complain(const char *format, va_list arguments)
{
	char line[2048];

	vsnprintf(line, sizeof line, format, arguments);
	hw_text_make_safe(line);
	fprintf(stderr, "heapwhy: %s\n", line);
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

void hw_die_of_option(const struct hw_command *command, int result, char **argv)
{
	const char *word = argv[optind - 1];

	if (result == ':')
		hw_die("%s needs a value; see `heapwhy %s --help`", word, command->name);
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		hw_die("%s has no option -%c; see `heapwhy %s --help`", command->name, optopt,
		       command->name);
	hw_die("%s has no option %s; see `heapwhy %s --help`", command->name, word, command->name);
}

void hw_print_help(const struct hw_command *command, const char *more_options)
{
	printf("Usage: heapwhy %s %s\n\n%s.\n\nOptions:\n%s%s  -h, --help           show this "
	       "help\n",
	       command->name, command->usage, command->summary, command->options, more_options);
	exit(hw_finish_output(0));
}

void hw_print_version(void)
{
	puts(PACKAGE_STRING);
	exit(hw_finish_output(0));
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

char *hw_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return hw_need(length < 0 ? NULL : text);
}
