/* tests/product/harness.h: builds a host from tests/product/hosts, and checks what was said of it.
 */
#pragma once
#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/shell.h"

#define SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)

/* Makes ./host, optimised, without frame pointers and with debug information unless `flags` say
 * otherwise. */
void build_host(const char *source, const char *flags);
/* Skips the test unless /dev/shm is a tmpfs with more room than this. */
void require_tmpfs(int mib);
/* Records a command into app.hw, and returns its verdict. `options` are run's. */
json_t *verdict_of(const char *options, const char *command);
/* The site with this function in app.hw, which must be there. */
json_t *site_of(const char *function);

void expect_text(json_t *root, const char *path, const char *expected);
void expect_near(json_t *root, const char *path, double expected, double tolerance);
/* Some line of the list at the path has these words in it. */
void expect_mention(json_t *root, const char *path, const char *words);
/* The terms sum to RSS, and under 2% of it, or 2 MiB, is unexplained. */
void expect_ledger_adds_up(json_t *verdict);
/*
 * Takes the variable that begins so from the verdict's advice, and records the command again with
 * it, after `variables`. The process that leads must be smaller by most of the first finding.
 */
void expect_advice_to_work(json_t *verdict, const char *start, const char *variables,
			   const char *command);
