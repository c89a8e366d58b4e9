/* tools/commands/report/report.h: the investigation report, for other commands to write. */
#pragma once
#include <stdio.h>

#include "tools/query.h"

/*
 * Writes the page for the query's files; `path` alone will do. It
 * dies on bad input, before it has written anything. The caller checks `out` for errors.
 */
void hw_report_write_html(FILE *out, const struct hw_query *query);
