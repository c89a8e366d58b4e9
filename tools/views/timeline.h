/* tools/views/timeline.h: a timeline's rows, and the table and CSV that are drawn from them. */
#pragma once
#include "tools/views/json.h"

/* A snapshot, with what has happened since `earlier`, which is NULL for the first. */
json_t *hw_json_snapshot(const struct hw_analysis *analysis, const struct hw_snapshot *earlier,
			 const struct hw_snapshot *snapshot);
/* The first snapshot, the last, and the highest of each stretch of time between; and the marks. */
json_t *hw_json_outline(const struct hw_analysis *analysis);

void hw_print_outline(json_t *outline);
void hw_print_csv_heading(void);
void hw_print_csv_row(json_t *row);
