/* The commands that a reader of a report can paste into a shell. */
#include <math.h>
#include <stdlib.h>

#include "tools/commands/report/document.h"

static json_t *finish(char *line)
{
	json_t *text = hw_json_text(line);

	free(line);
	return text;
}

static void add_path(char **line, const char *path)
{
	hw_extend_quoted(line, *path == '-' && path[1] ? " ./" : " ", path);
}

static void add_filters(char **line, const struct hw_query *query)
{
	if (query->alone)
		hw_extend(line, " --alone");
	for (size_t i = 0; i < query->focus.count; i++)
		hw_extend_quoted(line, " --focus ", query->focus.text[i]);
	for (size_t i = 0; i < query->skip.count; i++)
		hw_extend_quoted(line, " --skip ", query->skip.text[i]);
	for (const char *const *directory = query->debug_directories; *directory; directory++)
		hw_extend_quoted(line, " --debug-dir ", *directory);
}

static json_t *verdict_command(const struct hw_query *query, bool with_window)
{
	char *line = hw_format("heapwhy verdict");

	if (fmod(query->limit_bytes, HW_MIB) != 0)
		hw_extend(&line, " --limit %.0f", query->limit_bytes);
	else if (query->limit_bytes > 0)
		hw_extend(&line, " --limit %.0fM", query->limit_bytes / HW_MIB);
	add_filters(&line, query);
	add_path(&line, query->path);
	if (with_window && query->from)
		hw_extend_quoted(&line, " --from ", query->from);
	if (with_window && query->to)
		hw_extend_quoted(&line, " --to ", query->to);
	return finish(line);
}

static json_t *run_command(const struct hw_recording *recording, bool scanned, const char *output)
{
	char *line = hw_format("heapwhy run");

	if (scanned || recording->facts[HW_FACT_EXACT])
		hw_extend(&line, scanned ? " --scan" : " --exact");
	if (recording->isolated)
		hw_extend_quoted(&line, " --isolate ", recording->isolated);
	for (size_t i = 0; i < recording->tag_count; i++) {
		char *setting = hw_format("tag.%s", recording->tags[i]);

		hw_extend_quoted(&line, " --conf ", setting);
		free(setting);
	}
	hw_extend_quoted(&line, " -o ", output);
	hw_extend_quoted(&line, " -- ", recording->program ?: "PROGRAM");
	hw_extend(&line, " ARGUMENTS");
	return finish(line);
}

static json_t *repeat_command(const struct hw_analysis *root, const char *output)
{
	const struct hw_recording *recording = &root->file.recording;
	enum hw_arrival arrival = hw_recording_arrival(recording);

	/* `run` too only watches a program whose heap it cannot see. */
	if (!arrival || hw_profile_is_opaque(&root->profile))
		return json_pack(
			"{ss so}", "purpose",
			"Record again, under the same load. A recording keeps no arguments, "
			"environment or load, so add your own.",
			"command",
			run_command(recording, root->family.lead->verdict.retention.known, output));
	return json_pack("{ss so}", "purpose", "Record the process again, under the same load.",
			 "command",
			 finish(hw_format("heapwhy %s -o %s --duration %.0fs PID",
					  arrival == HW_WATCHED ? "watch" : "attach", output,
					  fmax(hw_recording_seconds(recording), 1))));
}

static json_t *compare_command(const struct hw_query *query, const char *later)
{
	char *line = hw_format("heapwhy report -o compared.html");

	add_filters(&line, query);
	add_path(&line, query->path);
	add_path(&line, later);
	return finish(line);
}

void hw_report_add_commands(json_t *recording, const struct hw_analysis *root)
{
	const struct hw_analysis *lead = root->family.lead;
	const struct hw_query *query = root->query;
	const char *later = strcmp(basename(query->path), "again.hw") ? "again.hw" : "again-2.hw";

	/* The page's times are on the clock of the process that it draws. */
	json_object_set_new(recording, "window_command", verdict_command(lead->query, false));
	json_object_set_new(recording, "reproduce",
			    json_pack("[{ss so} o {ss so}]", "purpose",
				      "Print this verdict from the recording.", "command",
				      verdict_command(query, true), repeat_command(root, later),
				      "purpose", "After a change, compare the two runs.", "command",
				      compare_command(query, later)));
}
