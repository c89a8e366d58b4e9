#include "tools/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/help.h"

#define FIRST_LONG 256 /* getopt's code for the first row, above any letter */

struct hw_query hw_asked;

static const struct hw_option of_readers[] = {
	{ HW_OPTION_JSON },
	{ "--from", "TIME", hw_take_text, &hw_asked.from,
	  .help = "start there: a mark, 90s, 5m, 50%, or -30s from the end" },
	{ "--to", "TIME", hw_take_text, &hw_asked.to, .help = "end there" },
	{ "--focus", "REGEX", hw_take_pattern, &hw_asked.focus,
	  .help = "only stacks with a function, file or module that matches" },
	{ "--skip", "REGEX", hw_take_pattern, &hw_asked.skip,
	  .help = "look past matching functions too, as allocation wrappers" },
	{ HW_OPTION_DEBUG_DIRECTORY },
	{ 0 },
};

static const struct hw_option version = { .name = "--version" };
static const struct hw_option help = { "--help", .help = "show this help", .letter = 'h' };

static bool declares(const struct hw_command *command, const char *name)
{
	for (const struct hw_option *row = command->options; row->name; row++)
		if (strcmp(row->name, name) == 0)
			return true;
	return false;
}

const struct hw_option *hw_option_at(const struct hw_command *command, size_t index)
{
	const struct hw_option *row;

	for (row = command->options; row->name; row++)
		if (index-- == 0)
			return row;
	for (row = of_readers; command->operands <= HW_READS_MANY && row->name; row++)
		if (!declares(command, row->name) && index-- == 0)
			return row;
	return index == 0 ? &version : index == 1 ? &help : NULL;
}

static void take(const struct hw_command *command, int code, char **argv)
{
	const char *word = argv[optind - 1], *name = command->name;
	const struct hw_option *row;

	for (size_t i = 0; (row = hw_option_at(command, i)); i++) {
		if (code != row->letter && code != FIRST_LONG + (int)i)
			continue;
		if (row == &version)
			hw_print_version();
		if (row == &help)
			hw_print_help(command);
		return row->take(row, optarg);
	}
	if (code == ':')
		hw_die("%s needs a value; see `heapwhy %s --help`", word, name);
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		hw_die("%s has no option -%c; see `heapwhy %s --help`", name, optopt, name);
	hw_die("%s has no option %s; see `heapwhy %s --help`", name, word, name);
}

bool hw_is_pid(const char *word)
{
	return *word && !word[strspn(word, "0123456789")] && access(word, F_OK) != 0;
}

static void check_operands(const struct hw_command *command, char **operands)
{
	bool takes_pid = command->operands == HW_TAKES_PID;

	if (command->instead && *command->instead) {
		if (*operands)
			hw_die("%s takes a recording or a process, but was also given \"%s\"",
			       command->name, *operands);
		return;
	}
	if (!*operands)
		hw_die("%s needs a %s: heapwhy %s %s", command->name,
		       command->operands == HW_TAKES_PROGRAM ? "command"
		       : takes_pid                           ? "PID"
							     : "recording",
		       command->name, command->usage);
	if (takes_pid && operands[1])
		hw_die("%s takes one PID, but was also given \"%s\"; give the eldest, and its "
		       "family comes with it",
		       command->name, operands[1]);
	if (command->operands == HW_READS_ONE && operands[1])
		hw_die("%s reads one recording, but was also given \"%s\"", command->name,
		       operands[1]);
	for (; command->operands <= HW_TAKES_FILES && *operands; operands++)
		if (hw_is_pid(*operands))
			hw_die("there is no recording %s; for a running process, use `heapwhy "
			       "watch %s`, `heapwhy attach %s` or `heapwhy top --pid %s`",
			       *operands, *operands, *operands, *operands);
}

void hw_options_parse(const struct hw_command *command, int argc, char **argv)
{
	bool runs_program = command->operands == HW_TAKES_PROGRAM;
	size_t count = 0;

	while (hw_option_at(command, count))
		count++;
	struct option *longs = hw_need(calloc(count + 1, sizeof *longs));
	char *letters = hw_need(calloc(count + 2, 2)),
	     *end = stpcpy(letters, runs_program ? "+:" : ":");
	for (size_t i = 0; i < count; i++) {
		const struct hw_option *row = hw_option_at(command, i);

		longs[i] = (struct option){ row->name + 2, row->value != NULL, NULL,
					    FIRST_LONG + (int)i };
		if (row->letter)
			*end++ = row->letter;
		if (row->letter && row->value)
			*end++ = ':';
	}
	for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;)
		take(command, code, argv);
	free(longs);
	free(letters);

	check_operands(command, argv + optind);
	hw_asked.path = argv[optind];
	hw_asked.paths = argv + optind;
	hw_asked.path_count = (size_t)(argc - optind);
}
