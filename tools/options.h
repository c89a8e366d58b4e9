/*
 * tools/options.h: a command and its options as rows, from which come its parsing, its --help and
 * its completions.
 */
#pragma once
#include "tools/query.h"

struct hw_option;

/* Checks a value and stores it at the option's `to`, or dies. `text` is NULL for a flag. */
typedef void hw_option_taker(const struct hw_option *option, const char *text);

struct hw_option {
	const char *name;  /* with its dashes */
	const char *value; /* what --help calls it; NULL for a flag */
	hw_option_taker *take;
	void *to;
	const char *help; /* NULL hides the option. The choices are listed in place of a %s */
	char letter;
	const char *const *choices;
	size_t choice_count;
};

enum hw_operands {
	HW_READS_ONE, /* this and the next have the readers' options too */
	HW_READS_MANY,
	HW_TAKES_FILES,
	HW_TAKES_PID,
	HW_TAKES_PROGRAM /* whose own options are left alone */
};

struct hw_command {
	const char *name, *summary, *usage;
	const char *details; /* optional, for --help */
	enum hw_operands operands;
	/* Ends with a null name. A row takes the place of a shared one of the same name. */
	const struct hw_option *options;
	int (*run)(struct hw_query *query);
	const char *const *instead; /* the value of an option that takes the place of the operand */
};

/* The operands, and the options that several commands have. */
extern struct hw_query hw_asked;

/* Stores each option that is given, and the operands. Dies on bad usage. */
void hw_options_parse(const struct hw_command *command, int argc, char **argv);
/* Whether a word is a number, and no file has that name. */
bool hw_is_pid(const char *word);
/* A command's own options and then the shared ones. NULL past the last. */
const struct hw_option *hw_option_at(const struct hw_command *command, size_t index);

hw_option_taker hw_take_flag;   /* bool */
hw_option_taker hw_take_text;   /* const char * */
hw_option_taker hw_take_list;   /* char *: if it is repeated, the values are joined by commas */
hw_option_taker hw_take_choice; /* size_t: its index among the choices */
hw_option_taker hw_take_count;  /* size_t, above 0 */
hw_option_taker hw_take_count_or_all; /* the same, or SIZE_MAX */
hw_option_taker hw_take_bytes;        /* double */
hw_option_taker hw_take_seconds;      /* double, above 0 */
hw_option_taker hw_take_pattern;      /* struct hw_patterns */
hw_option_taker hw_take_directory;    /* const char *[HW_MAX_REPEATS + 1] */
hw_option_taker hw_take_refusal;      /* `to` is the message to die with */

#define HW_CHOICES(names, count) .choices = (names), .choice_count = (count)

/* What stands in the row of an option that several commands have. */
#define HW_OPTION_JSON "--json", NULL, hw_take_flag, &hw_asked.json, .help = "print JSON"
#define HW_OPTION_DEBUG_DIRECTORY                                                                  \
	"--debug-dir", "DIR", hw_take_directory, hw_asked.debug_directories,                       \
		.help = "look there for programs, libraries and their debug files"
#define HW_OPTION_LIMIT                                                                            \
	"--limit", "SIZE", hw_take_bytes, &hw_asked.limit_bytes,                                   \
		.help = "the memory limit, such as 512M, in place of the cgroup's"
#define HW_OPTION_ALONE                                                                            \
	"--alone", NULL, hw_take_flag, &hw_asked.alone,                                            \
		.help = "take only the recording's own process, and none of its descendants"
#define HW_OPTION_TOP(text) "--top", "N", hw_take_count_or_all, &hw_asked.top, .help = (text)
#define HW_OPTION_OUTPUT(text)                                                                     \
	"--output", "FILE", hw_take_text, &hw_asked.output, .help = (text), .letter = 'o'
#define HW_OPTION_QUIET(text)                                                                      \
	"--quiet", NULL, hw_take_flag, &hw_asked.quiet, .help = (text), .letter = 'q'
