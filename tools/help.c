#include "tools/help.h"

#include <config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 23
#define COLUMNS 100

void hw_print_version(void)
{
	puts(PACKAGE_STRING);
	exit(hw_finish_output(0));
}

static char *choices_of(const struct hw_option *row, const char *between, const char *before_last)
{
	char *list = hw_format("%s", row->choice_count ? *row->choices : "-");

	for (size_t i = 1; i < row->choice_count; i++)
		hw_extend(&list, "%s%s", i + 1 < row->choice_count ? between : before_last,
			  row->choices[i]);
	return list;
}

static char *help_of(const struct hw_option *row)
{
	const char *gap = strstr(row->help, "%s");

	if (!gap)
		return hw_format("%s", row->help);

	char *list = choices_of(row, ", ", " or ");
	char *help = hw_format("%.*s%s%s", (int)(gap - row->help), row->help, list, gap + 2);
	free(list);
	return help;
}

static void print_row(const struct hw_option *row)
{
	char *help = help_of(row);
	int column = row->letter ? printf("  -%c, ", row->letter) : printf("      ");

	column += printf("%s%s%s", row->name, row->value ? " " : "", row->value ?: "");
	for (char *rest = help, *word; (word = strsep(&rest, " "));) {
		if (word == help ? column + 2 > HELP_COLUMN
				 : column + (int)strlen(word) >= COLUMNS) {
			putchar('\n');
			column = 0;
		}
		column +=
			printf("%*s%s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", word);
	}
	putchar('\n');
	free(help);
}

void hw_print_help(const struct hw_command *command)
{
	const struct hw_option *row;

	printf("Usage: heapwhy %s %s\n\n%s.\n", command->name, command->usage, command->summary);
	if (command->details)
		puts(command->details);
	puts("\nOptions:");
	for (size_t i = 0; (row = hw_option_at(command, i)); i++)
		if (row->help)
			print_row(row);
	exit(hw_finish_output(0));
}

void hw_print_completions(const struct hw_command *command)
{
	const struct hw_option *row;

	for (size_t i = 0; (row = hw_option_at(command, i)); i++) {
		if (!row->help)
			continue;

		char *help = help_of(row), *choices = choices_of(row, " ", " ");
		printf("%s\t%s\t%s\t%s\n", row->name, row->value ?: "-", choices, help);
		if (row->letter)
			printf("-%c\t%s\t%s\t%s\n", row->letter, row->value ?: "-", choices, help);
		free(choices);
		free(help);
	}
	if (command->operands == HW_TAKES_PROGRAM)
		puts("--\t-\t-\tthe program to run");
	exit(hw_finish_output(0));
}
