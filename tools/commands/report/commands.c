/* The commands that a reader of a report can paste into a shell. */
#include <math.h>
#include <stdlib.h>

#include "tools/commands/report/document.h"
#include "tools/words/words.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./"

struct line {
	FILE *out;
	char *text;
	size_t length;
};

static FILE *begin(struct line *line, const char *words)
{
	line->out = hw_need(open_memstream(&line->text, &line->length));
	fputs(words, line->out);
	return line->out;
}

static json_t *finish(struct line *line)
{
	fclose(line->out);
	json_t *text = hw_json_text(hw_need(line->text));
	free(line->text);
	return text;
}

static void add_quoted(FILE *out, const char *word)
{
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	fputc('\'', out);
}

static void add_word(FILE *out, const char *word)
{
	fputc(' ', out);
	add_quoted(out, word);
}

static void add_option(FILE *out, const char *option, const char *value)
{
	if (!value)
		return;
	add_word(out, option);
	add_word(out, value);
}

static void add_path(FILE *out, const char *path)
{
	char *word = hw_format("%s%s", *path == '-' && path[1] ? "./" : "", path);

	add_word(out, word);
	free(word);
}

static void add_filters(FILE *out, const struct hw_query *query)
{
	if (query->alone)
		add_word(out, "--alone");
	for (size_t i = 0; i < query->focus.count; i++)
		add_option(out, "--focus", query->focus.text[i]);
	for (size_t i = 0; i < query->skip.count; i++)
		add_option(out, "--skip", query->skip.text[i]);
	for (const char *const *directory = query->debug_directories; *directory; directory++)
		add_option(out, "--debug-dir", *directory);
}

static json_t *verdict_command(const struct hw_query *query, bool with_window)
{
	struct line line;
	FILE *out = begin(&line, "heapwhy verdict");

	if (fmod(query->limit_bytes, HW_MIB) != 0)
		fprintf(out, " --limit %.0f", query->limit_bytes);
	else if (query->limit_bytes > 0)
		fprintf(out, " --limit %.0fM", query->limit_bytes / HW_MIB);
	add_filters(out, query);
	add_path(out, query->path);
	add_option(out, "--from", with_window ? query->from : NULL);
	add_option(out, "--to", with_window ? query->to : NULL);
	return finish(&line);
}

static json_t *run_command(const struct hw_recording *recording, bool scanned, const char *output)
{
	struct line line;
	FILE *out = begin(&line, "heapwhy run");

	if (scanned || recording->facts[HW_FACT_EXACT])
		add_word(out, scanned ? "--scan" : "--exact");
	add_option(out, "--isolate", recording->isolated);
	for (size_t i = 0; i < recording->tag_count; i++) {
		char *setting = hw_format("tag.%s", recording->tags[i]);

		add_option(out, "--conf", setting);
		free(setting);
	}
	add_option(out, "-o", output);
	add_option(out, "--", recording->program ?: "PROGRAM");
	fputs(" ARGUMENTS", out);
	return finish(&line);
}

static json_t *compare_command(const struct hw_query *query, const char *later)
{
	struct line line;
	FILE *out = begin(&line, "heapwhy report -o compared.html");

	add_filters(out, query);
	add_path(out, query->path);
	add_path(out, later);
	return finish(&line);
}

void hw_report_add_commands(json_t *recording, const struct hw_analysis *root)
{
	const struct hw_analysis *lead = root->family.lead;
	const struct hw_query *query = root->query;
	const char *later = strcmp(basename(query->path), "again.hw") ? "again.hw" : "again-2.hw";

	/* The page's times are on the clock of the process that it draws. */
	json_object_set_new(recording, "window_command", verdict_command(lead->query, false));
	json_object_set_new(
		recording, "reproduce",
		json_pack("[{ss so} {ss so} {ss so}]", "purpose",
			  "Print this verdict from the recording.", "command",
			  verdict_command(query, true), "purpose",
			  "Record again, under the same load. A recording keeps no arguments, "
			  "environment or load, so add your own.",
			  "command",
			  run_command(&root->file.recording, lead->verdict.retention.known, later),
			  "purpose", "After a change, compare the two runs.", "command",
			  compare_command(query, later)));
}

json_t *hw_report_settings_line(const char *malloc_conf)
{
	struct line line;

	add_quoted(begin(&line, "MALLOC_CONF="), malloc_conf);
	return finish(&line);
}
