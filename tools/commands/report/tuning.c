/* Reads what `heapwhy tune --json` printed. */
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/commands/report/document.h"

#define MOST_BYTES (4 << 20)

static bool is_tuning(json_t *tuning)
{
	json_t *trials = json_object_get(tuning, "trials"), *trial;
	const char *text;
	size_t index;

	json_array_foreach(trials, index,
			   trial) if (json_unpack(trial, "{ss ss ss}", "name", &text, "malloc_conf",
						  &text, "status", &text) != 0) return false;
	return json_array_size(trials) > 0 && json_is_string(json_object_get(tuning, "summary")) &&
	       json_is_array(json_object_get(tuning, "advice")) &&
	       json_is_array(json_object_get(tuning, "notes"));
}

json_t *hw_report_read_tuning(const char *path)
{
	struct stat status;
	json_error_t error = { .line = 0 };
	char first = 0;
	/* A look into a pipe would take its first bytes from the recording's reader. */
	FILE *in = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)
			   ? fopen(path, "re")
			   : NULL;

	if (!in)
		return NULL;
	if (fscanf(in, " %c", &first) != 1 || first != '{') {
		fclose(in);
		return NULL;
	}
	ungetc(first, in);
	json_t *tuning = status.st_size <= MOST_BYTES ? json_loadf(in, 0, &error) : json_null();
	fclose(in);
	if (!tuning)
		hw_die("cannot read %s: its JSON is broken in line %d: %s", path, error.line,
		       error.text);
	if (!is_tuning(tuning))
		hw_die("cannot read %s: it is neither a recording nor what `heapwhy tune --json` "
		       "prints",
		       path);

	const char *best =
		json_string_value(json_object_get(json_object_get(tuning, "best"), "malloc_conf"));
	if (!best)
		json_object_set_new(tuning, "best", json_null());
	json_object_set_new(tuning, "line_to_paste",
			    best ? hw_report_settings_line(best) : json_null());
	return tuning;
}
