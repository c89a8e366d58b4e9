/* tools/commands/export/labels.h: users' text as Prometheus's label names and values. */
#pragma once
#include "stats/recording/reader.h"

/* The caller frees each result. */

/* What stands between a value's quotes. Controls, and bytes that are not UTF-8, read as \xNN. */
char *hw_label_value(const char *text);
/* recording="PATH",program="NAME" and a label for each tag, under a name that no other has. */
char *hw_labels_of(const char *path, const struct hw_recording *recording);
