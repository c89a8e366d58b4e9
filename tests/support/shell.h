/*
 * tests/support/shell.h: run commands as a user would, and read their JSON.
 *
 * Commands see $HEAPWHY, $LIBHEAPWHY, $BUILD and $SOURCE. Each test is a process of its own, so
 * results are never freed.
 */
#pragma once
#include <jansson.h>
#include <stdbool.h>

#define MIB (1024.0 * 1024.0)

struct outcome {
	int status; /* as the shell gives it: 128 + N after signal N, 124 after two minutes */
	char *out, *err;
};

/* A suite's .init and .fini: work in a new, empty directory, and remove it. */
void scratch_enter(void);
void scratch_leave(void);

/* Runs a bash command line, with no standard input. */
struct outcome sh(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, for a command that must succeed. Returns its standard output. */
char *sh_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, for a command that must succeed and print JSON. */
json_t *sh_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Follows a path such as "findings.0.sites.0.function". NULL if it leads nowhere. */
json_t *json_at(json_t *root, const char *path);
/* The value at a path, which must be there and have the type. */
double number_at(json_t *root, const char *path);
const char *text_at(json_t *root, const char *path);
/* The element of `sites --json` with this function, or NULL. */
json_t *site_named(json_t *sites, const char *function);

int count_lines(const char *text);
