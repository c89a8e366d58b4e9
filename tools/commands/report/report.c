#include <stdlib.h>

#include "stats/format/quantity.h"
#include "tools/commands/report/document.h"
#include "tools/commands/report/output.h"

enum format {
	HTML,
	MARKDOWN,
	JSON,
	FORMATS
};

static void write_json(FILE *out, json_t *document)
{
	json_dumpf(document, out, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putc('\n', out);
}

static void (*const writers[FORMATS])(FILE *, json_t *) = { hw_report_write_page,
							    hw_report_write_markdown, write_json };

/* In the order of the formats, and then again. */
static const char *const spellings[] = { "html", "md", "json", "htm", "markdown" };
#define SPELLINGS (sizeof spellings / sizeof *spellings)

static enum format format_of_name(const char *path)
{
	const char *ending = strrchr(basename(path), '.');

	for (size_t i = 0; ending && i < SPELLINGS; i++)
		if (strcasecmp(ending + 1, spellings[i]) == 0)
			return i % FORMATS;
	if (ending)
		hw_die("-o %s: a report is a .html, .md or .json file; for another name, add "
		       "--format",
		       path);
	return HTML;
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_query query;
	const char *output = NULL, *named_format = NULL, *limit = NULL;
	const struct hw_own_option own[] = { { "output", true, &output },
					     { "format", true, &named_format },
					     { "limit", true, &limit },
					     { 0 } };
	double limit_bytes = 0;
	char *bytes;
	size_t count;

	hw_query_parse_many(&query, command, argc, argv, own);
	if (limit && (hw_parse_bytes(limit, &limit_bytes) != 0 || limit_bytes < 1))
		hw_die("--limit: \"%s\" is no size, such as 512M or 1.5GiB", limit);
	if (named_format && query.json)
		hw_die("give either --json or --format, not both");
	if (output ? !*output : !named_format && !query.json)
		hw_die("report needs a file to write: heapwhy report -o OUT.html %s", query.path);
	output = output ?: "-";
	hw_output_check(output, &query);
	enum format format =
		query.json     ? JSON
		: named_format ? hw_choose("--format", named_format, spellings, SPELLINGS) % FORMATS
			       : format_of_name(output);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	writers[format](out, hw_report_document(&query, limit_bytes));
	if (ferror(out) || fclose(out) != 0)
		hw_die("out of memory");
	hw_output_write(output, bytes, count);
	free(bytes);
	return 0;
}

const struct hw_command hw_report_command = {
	.name = "report",
	.summary = "Write the investigation as one page, or as Markdown for a ticket",
	.usage = "[OPTION...] -o OUT.html FILE...",
	.options =
		"  FILE...              a recording; later ones, to compare with it; or what\n"
		"                       `heapwhy tune --json` printed\n"
		"  -o, --output OUT     a .html, .md or .json file, or - for standard output\n"
		"      --format FORMAT  html, md or json, whatever OUT is named\n"
		"      --limit SIZE     the memory limit, such as 512M, in place of the cgroup's\n",
	.run = run,
};
