/* tests/product/instances.h: recordings of a fleet that never ran. */
#pragma once
#include "tests/product/harness.h"

/* It holds 20 MiB, and leaks for its whole life. `tags` are KEY:VALUE, and end with NULL. */
void forge_instance(const char *path, double seconds, double leaked_mib_per_hour,
		    const char *const *tags);
#define TAGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The command exits with 2 and prints nothing but one line, which has these words. */
void expect_one_line_refusal(const char *arguments, const char *words);
