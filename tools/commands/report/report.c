#include <stdlib.h>

#include "tools/commands/report/document.h"
#include "tools/commands/report/output.h"
#include "tools/options.h"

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

static const char *named_format;

static int run(struct hw_query *query)
{
	const char *output = query->output;
	char *bytes;
	size_t count;

	if (named_format && query->json)
		hw_die("give either --json or --format, not both");
	if (output ? !*output : !named_format && !query->json)
		hw_die("report needs a file to write: heapwhy report -o OUT.html %s", query->path);
	output = output ?: "-";
	hw_output_check(output, query);
	enum format format =
		query->json    ? JSON
		: named_format ? hw_choose("--format", named_format, spellings, SPELLINGS) % FORMATS
			       : format_of_name(output);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	writers[format](out, hw_report_document(query));
	hw_close_memory(out);
	hw_output_write(output, bytes, count);
	free(bytes);
	return 0;
}

static const struct hw_option options[] = {
	{ HW_OPTION_OUTPUT("a .html, .md or .json file, or - for standard output") },
	{ "--format", "FORMAT", hw_take_text, &named_format,
	  .help = "%s, whatever the file is named", HW_CHOICES(spellings, FORMATS) },
	{ HW_OPTION_LIMIT },
	{ HW_OPTION_ALONE },
	{ 0 },
};

const struct hw_command hw_report_command = {
	.name = "report",
	.summary = "Write the investigation as one page, or as Markdown for a ticket",
	.usage = "[OPTION...] -o OUT.html FILE...",
	.details = "A FILE is a recording; a later one, to compare with it; or what `heapwhy tune "
		   "--json` printed.",
	.operands = HW_READS_MANY,
	.options = options,
	.run = run,
};
