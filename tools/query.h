/* tools/query.h: the options that every command that reads a recording takes. */
#pragma once
#include <getopt.h>
#include <regex.h>
#include <stdbool.h>

#include "stats/recording/reader.h"
#include "tools/cli.h"

#define HW_MAX_REPEATS 16

struct hw_patterns {
	regex_t list[HW_MAX_REPEATS];
	const char *text[HW_MAX_REPEATS]; /* as typed */
	size_t count;
};

struct hw_query {
	const char *path; /* the first of the paths */
	char **paths;
	size_t path_count;
	bool json;
	const char *from, *to; /* NULL for the recording's own ends */
	struct hw_patterns focus, skip;
	const char *debug_directories[HW_MAX_REPEATS + 1]; /* ends with NULL */
};

/*
 * A command's own option. Its value is left as typed; one that takes none is left as "". One that
 * is named "output" is also -o.
 */
struct hw_own_option {
	const char *name;
	bool takes_value;
	const char **value;
};

/* `own` ends with a null name. A repeated option's values are joined by commas. Dies on bad usage.
 */
void hw_query_parse(struct hw_query *query, const struct hw_command *command, int argc, char **argv,
		    const struct hw_own_option *own);
/* The same, for a command that reads one recording or more. */
void hw_query_parse_many(struct hw_query *query, const struct hw_command *command, int argc,
			 char **argv, const struct hw_own_option *own);
/* Dies if it is no directory. */
void hw_query_add_debug_directory(struct hw_query *query, const char *path);
bool hw_patterns_match(const struct hw_patterns *patterns, const char *text);
/* The window that --from and --to give. Dies if either is neither a mark nor a time. */
void hw_query_window(const struct hw_query *query, const struct hw_recording *recording,
		     double *from_seconds, double *to_seconds);
/* The value of --top. */
size_t hw_query_count(const char *text);
