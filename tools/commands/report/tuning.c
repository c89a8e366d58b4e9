/* Reads what `heapwhy tune --json` printed. */
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/commands/report/document.h"
#include "tools/views/tune.h"

#define MOST_BYTES (4 << 20)

static bool is_tuning(json_t *tuning)
{
	json_t *trials = hw_at(tuning, "trials"), *trial;
	const char *text;

	for (size_t i = 0; (trial = json_array_get(trials, i)); i++)
		if (json_unpack(trial, "{ss ss ss}", "name", &text, "malloc_conf", &text, "status",
				&text) != 0)
			return false;
	return json_array_size(trials) > 0 && json_is_string(hw_at(tuning, "summary")) &&
	       json_is_array(hw_at(tuning, "advice")) && json_is_array(hw_at(tuning, "notes"));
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

	if (!json_is_string(hw_at(tuning, "best.malloc_conf")))
		hw_set(tuning, "best", json_null());
	hw_json_add_lines_to_paste(tuning);
	return tuning;
}
