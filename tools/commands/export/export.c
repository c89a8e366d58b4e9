#include <stdlib.h>
#include <unistd.h>

#include "tools/commands/export/metrics.h"
#include "tools/commands/export/pprof.h"
#include "tools/commands/report/output.h"

enum format {
	PPROF,
	FOLDED,
	OPENMETRICS,
	FORMATS
};

static const char *const format_names[FORMATS] = { "pprof", "folded", "openmetrics" };
static const char *const value_words[HW_VALUES] = { "allocations", "allocated", "blocks", "live",
						    "pinned" };

/* As typed. */
struct options {
	const char *format, *output, *by, *wrappers, *limit, *top;
};

/* pprof's own names for the values do too. */
static enum hw_value parse_value(const char *word)
{
	for (enum hw_value value = 0; value < HW_VALUES; value++)
		if (strcasecmp(word, hw_value_names[value]) == 0)
			return value;
	return (enum hw_value)hw_choose("--by", word, value_words, HW_VALUES);
}

static enum format check_options(const struct options *options, const struct hw_query *query)
{
	if (query->json)
		hw_die("export has no JSON; see `heapwhy sites --json`");
	if (!options->format)
		hw_die("export needs --format: pprof, folded or openmetrics");

	enum format format =
		(enum format)hw_choose("--format", options->format, format_names, FORMATS);
	if (format == OPENMETRICS && (options->by || options->wrappers))
		hw_die("--by and --wrappers are for --format pprof and folded");
	if (format != OPENMETRICS && (options->limit || options->top))
		hw_die("--limit and --top are for --format openmetrics");
	if (format == PPROF && !options->output && isatty(STDOUT_FILENO))
		hw_die("a pprof profile is binary; give -o FILE, or a pipe");
	return format;
}

static void write_metrics(FILE *out, struct hw_analysis *analysis, const struct hw_query *query,
			  const struct options *options)
{
	static struct hw_verdict verdict;
	struct hw_metrics_options chosen = hw_metrics_options_of(options->limit, options->top);
	char *bytes;
	size_t count;
	FILE *measured = hw_need(open_memstream(&bytes, &count));

	hw_metrics_measure(measured, analysis, &verdict, query, &chosen);
	if (fclose(measured) != 0)
		hw_die("out of memory");
	hw_metrics_print(out, (const char *[]){ bytes }, 1);
	fputs("# EOF\n", out);
	free(bytes);
}

static void write_stacks(FILE *out, struct hw_analysis *analysis, const struct hw_query *query,
			 const struct options *options, enum format format)
{
	enum hw_value value = options->by ? parse_value(options->by) : HW_VALUE_LIVE;

	hw_analysis_read(analysis, query);
	hw_analysis_build_profile(analysis, false);
	if (format == FOLDED) {
		hw_folded_write(out, analysis, value, options->wrappers);
	} else {
		struct hw_pprof *pprof = hw_pprof_new(value, options->wrappers);

		hw_pprof_add(pprof, analysis);
		hw_pprof_write(out, pprof);
	}
	if (analysis->teardown_seconds > 0)
		hw_warn("this is after the program's tear-down; `--to %.3fs` exports what it held "
			"before",
			analysis->before_teardown->seconds + 0.0005);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_analysis analysis;
	static struct hw_query query;
	struct options options = { .format = NULL };
	const struct hw_own_option own[] = { { "format", true, &options.format },
					     { "output", true, &options.output },
					     { "by", true, &options.by },
					     { "wrappers", false, &options.wrappers },
					     { "limit", true, &options.limit },
					     { "top", true, &options.top },
					     { 0 } };
	char *bytes;
	size_t count;

	hw_query_parse(&query, command, argc, argv, own);
	enum format format = check_options(&options, &query);
	hw_output_check(options.output ?: "-", &query);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	if (format == OPENMETRICS)
		write_metrics(out, &analysis, &query, &options);
	else
		write_stacks(out, &analysis, &query, &options, format);
	if (fclose(out) != 0)
		hw_die("out of memory");
	if (analysis.attribution.focused && analysis.attribution.site_count == 0)
		hw_die("no stack matches --focus");
	hw_output_write(options.output ?: "-", bytes, count);
	free(bytes);
	return hw_finish_output(0);
}

const struct hw_command hw_export_command = {
	.name = "export",
	.summary = "Write a recording for pprof, a flame graph tool or Prometheus",
	.usage = "--format pprof|folded|openmetrics [OPTION...] FILE",
	.options = "      --format FORMAT  pprof, folded or openmetrics\n"
		   "  -o, --output FILE    write there, and not to standard output\n"
		   "      --by VALUE       what folded counts and pprof shows first: live (the "
		   "default),\n"
		   "                       blocks, allocated, allocations or pinned\n"
		   "      --wrappers       keep the allocation wrappers below each "
		   "site\n" HW_METRICS_OPTIONS,
	.has_no_json = true,
	.run = run,
};
