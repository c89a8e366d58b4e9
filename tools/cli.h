/* tools/cli.h: what every subcommand shares: its entry in the table, and how it fails. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define HW_EXIT_GATE 1
#define HW_EXIT_USAGE 2

struct hw_command {
	const char *name, *summary, *usage;
	const char *options; /* for --help */
	bool has_no_json;
	int (*run)(const struct hw_command *command, int argc, char **argv);
};

extern const struct hw_command hw_run_command, hw_verdict_command, hw_sites_command,
	hw_bins_command, hw_mappings_command, hw_timeline_command, hw_churn_command, hw_top_command,
	hw_diff_command, hw_tune_command, hw_report_command, hw_export_command, hw_serve_command,
	hw_fleet_command, hw_names_command;

/* One line on standard error. Whatever it quotes is made safe for a terminal. */
void hw_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, and exits with HW_EXIT_USAGE. */
void hw_die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* For a result of getopt_long that is '?' or ':'. */
void hw_die_of_option(const struct hw_command *command, int result, char **argv)
	__attribute__((noreturn));
void hw_print_help(const struct hw_command *command, const char *more_options)
	__attribute__((noreturn));
void hw_print_version(void) __attribute__((noreturn));
/* Returns the status, unless standard output could not be written. */
int hw_finish_output(int status);

/* The index of a word among names, in any case and with - for _. Dies, listing them, if it is none.
 */
size_t hw_choose(const char *option, const char *word, const char *const *names, size_t count);

/* Dies if it is given NULL: for allocations. */
void *hw_need(void *memory) __attribute__((returns_nonnull));
char *hw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
