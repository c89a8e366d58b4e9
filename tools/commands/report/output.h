/* tools/commands/report/output.h: the file behind -o, which is written whole or not at all. */
#pragma once
#include "tools/query.h"

/* Dies if the path is a recording, one of the query's files, or a directory. "-" is standard
 * output. */
void hw_output_check(const char *path, const struct hw_query *query);
/* Dies if it cannot, and leaves what was there. */
void hw_output_write(const char *path, const char *bytes, size_t count);
