/* tools/commands/report/document.h: all that a report says, as JSON. docs/reference/json.md lists
 * the fields. */
#pragma once
#include "tools/views/verdict.h"

#define HW_REPORT_MOST_FILES 16

/* Analyses the query's files; `path` alone will do. Dies on bad input. */
json_t *hw_report_document(const struct hw_query *query);

/* One element of its `recordings`, which is of the family's worst member. */
json_t *hw_report_recording(const struct hw_analysis *root);
/* Adds the commands that repeat a recording's run and its analysis. */
void hw_report_add_commands(json_t *recording, const struct hw_analysis *root);
/* What `heapwhy tune --json` wrote, or NULL for a file that is not JSON. Dies if it is other JSON.
 */
json_t *hw_report_read_tuning(const char *path);

void hw_report_write_page(FILE *out, json_t *document);
void hw_report_write_markdown(FILE *out, json_t *document);
