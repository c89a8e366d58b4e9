/* tools/query.h: what was asked: the operands, and the options that commands share. */
#pragma once
#include <regex.h>
#include <stdbool.h>

#include "tools/cli.h"
#include "tools/recording_file.h"

#define HW_MAX_REPEATS 16

struct hw_patterns {
	regex_t list[HW_MAX_REPEATS];
	const char *text[HW_MAX_REPEATS]; /* as typed */
	size_t count;
};

struct hw_query {
	const char *path; /* the first of the paths */
	char **paths;     /* or the program to run, with its arguments */
	size_t path_count;
	bool json, quiet, alone;
	bool is_relative; /* an elder that is read too answers for what they share */
	const char *output;
	size_t top;            /* 0 if it was not given */
	double limit_bytes;    /* 0 for the cgroup's */
	const char *from, *to; /* NULL for the recording's own ends */
	struct hw_patterns focus, skip;
	const char *debug_directories[HW_MAX_REPEATS + 1]; /* ends with NULL */
	enum hw_locks locks;                               /* what watching the file has shown */
};

/* How many rows to list: --top, or else all in JSON and the `usual` in text. */
static inline size_t hw_query_rows(const struct hw_query *query, size_t usual)
{
	return query->top ?: query->json ? SIZE_MAX : usual;
}
