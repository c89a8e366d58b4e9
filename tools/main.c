#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/help.h"

extern const struct hw_command hw_run_command, hw_watch_command, hw_attach_command,
	hw_verdict_command, hw_sites_command, hw_bins_command, hw_mappings_command,
	hw_timeline_command, hw_churn_command, hw_top_command, hw_diff_command, hw_tune_command,
	hw_report_command, hw_export_command, hw_serve_command, hw_fleet_command, hw_names_command;

static const struct hw_command *const commands[] = {
	&hw_run_command,      &hw_watch_command,    &hw_attach_command,
	&hw_verdict_command,  &hw_sites_command,    &hw_bins_command,
	&hw_mappings_command, &hw_timeline_command, &hw_churn_command,
	&hw_top_command,      &hw_diff_command,     &hw_tune_command,
	&hw_report_command,   &hw_export_command,   &hw_serve_command,
	&hw_fleet_command,    &hw_names_command,    NULL,
};

static int print_overview(void)
{
	puts("Usage: heapwhy COMMAND [OPTION...]\n\nSays why a process's memory "
	     "grows.\n\nCommands:");
	for (const struct hw_command *const *command = commands; *command; command++)
		printf("  %-9s %s\n", (*command)->name, (*command)->summary);
	puts("\nStart with:  heapwhy run -o app.hw -- ./app\n"
	     "Or, for a process that is running:  heapwhy watch PID\n"
	     "`heapwhy COMMAND --help` lists a command's options; `heapwhy --version` gives the "
	     "version.");
	return hw_finish_output(0);
}

static int print_command_completions(void)
{
	for (const struct hw_command *const *command = commands; *command; command++)
		printf("%s\t-\t-\t%s\n", (*command)->name, (*command)->summary);
	return hw_finish_output(0);
}

static const struct hw_command *command_named(const char *word)
{
	for (const struct hw_command *const *command = commands; *command; command++)
		if (strcmp(word, (*command)->name) == 0)
			return *command;
	if (strstr(word, ".hw") && access(word, F_OK) == 0)
		hw_die("\"%s\" is no command; try `heapwhy verdict %s`", word, word);
	if (hw_is_pid(word))
		hw_die("\"%s\" is no command; try `heapwhy watch %s`", word, word);
	hw_die("there is no %s \"%s\"; see `heapwhy --help`", *word == '-' ? "option" : "command",
	       word);
}

int main(int argc, char **argv)
{
	/* Only the character set: numbers must read the same everywhere. */
	setlocale(LC_CTYPE, "");
	if (argc < 2)
		hw_die("no command given; see `heapwhy --help`");

	const char *word = argv[1];
	if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0 ||
	    strcmp(word, "version") == 0)
		hw_print_version();
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
		if (argc == 2)
			return print_overview();
		hw_print_help(command_named(argv[2]));
	}
	if (strcmp(word, "--completions") == 0) {
		if (argc == 2)
			return print_command_completions();
		hw_print_completions(command_named(argv[2]));
	}

	const struct hw_command *command = command_named(word);
	hw_options_parse(command, argc - 1, argv + 1);
	return command->run(&hw_asked);
}
