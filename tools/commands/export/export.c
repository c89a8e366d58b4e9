#include <stdlib.h>
#include <unistd.h>

#include "tools/commands/export/metrics.h"
#include "tools/commands/export/pprof.h"
#include "tools/commands/report/output.h"
#include "tools/options.h"
#include "tools/relatives.h"

enum format {
	PPROF,
	FOLDED,
	OPENMETRICS,
	FORMATS
};

static const char *const format_names[FORMATS] = { "pprof", "folded", "openmetrics" };
static const char *const value_words[HW_VALUES] = { "allocations", "allocated", "blocks", "live",
						    "pinned" };

static size_t format = FORMATS;
static const char *by;
static bool wrappers;

/* pprof's own names for the values do too. */
static enum hw_value parse_value(const char *word)
{
	for (enum hw_value value = 0; value < HW_VALUES; value++)
		if (strcasecmp(word, hw_value_names[value]) == 0)
			return value;
	return (enum hw_value)hw_choose("--by", word, value_words, HW_VALUES);
}

static void check_options(const struct hw_query *query)
{
	if (format == FORMATS)
		hw_die("export needs --format: pprof, folded or openmetrics");
	if (format == OPENMETRICS && (by || wrappers))
		hw_die("--by and --wrappers are for --format pprof and folded");
	if (format != OPENMETRICS && (query->limit_bytes > 0 || query->top))
		hw_die("--limit and --top are for --format openmetrics");
	if (format == PPROF && !query->output && isatty(STDOUT_FILENO))
		hw_die("a pprof profile is binary; give -o FILE, or a pipe");
	hw_metrics_check(query);
}

static void write_metrics(FILE *out, struct hw_analysis *analysis, const struct hw_query *query)
{
	char *bytes;
	size_t count;
	FILE *measured = hw_need(open_memstream(&bytes, &count));

	hw_analysis_require(analysis, query, query->path, HW_DEPTH_VERDICT);
	hw_metrics_measure(measured, analysis);
	hw_close_memory(measured);
	hw_metrics_print(out, (const char *[]){ bytes }, 1);
	fputs("# EOF\n", out);
	free(bytes);
}

/* The other readers turn to a leaking worker, so an idle master's profile would mislead. */
static void mention_relatives(const struct hw_analysis *analysis, const char *path)
{
	struct hw_relatives_found found = hw_relatives_find(path, &analysis->file.recording);

	if (found.count > 0)
		hw_warn("this profile is of one process; each descendant has a recording of its "
			"own, such as %s",
			found.paths[0]);
	hw_relatives_free(&found);
}

static void write_stacks(FILE *out, struct hw_analysis *analysis, const struct hw_query *query)
{
	enum hw_value value = by ? parse_value(by) : HW_VALUE_LIVE;

	hw_analysis_require(analysis, query, query->path, HW_DEPTH_FINAL_PROFILE);
	if (format == FOLDED) {
		hw_folded_write(out, analysis, value, wrappers);
	} else {
		struct hw_pprof *pprof = hw_pprof_new(&(struct hw_pprof_shape){
			.last = HW_VALUES - 1, .shown_first = value, .with_wrappers = wrappers });

		hw_pprof_add(pprof, analysis);
		hw_pprof_write(out, pprof);
	}
	if (!query->alone)
		mention_relatives(analysis, query->path);
	if (analysis->teardown_seconds > 0)
		hw_warn("this is after the program's tear-down; `--to %.3fs` exports what it held "
			"before",
			analysis->before_teardown->seconds + 0.0005);
}

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;
	char *bytes;
	size_t count;

	check_options(query);
	hw_output_check(query->output ?: "-", query);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	if (format == OPENMETRICS)
		write_metrics(out, &analysis, query);
	else
		write_stacks(out, &analysis, query);
	hw_close_memory(out);
	if (query->focus.count > 0 &&
	    analysis.attribution.site_count + analysis.family.site_count == 0)
		hw_die("no stack matches --focus");
	hw_output_write(query->output ?: "-", bytes, count);
	free(bytes);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--format", "FORMAT", hw_take_choice, &format, .help = "%s",
	  HW_CHOICES(format_names, FORMATS) },
	{ HW_OPTION_OUTPUT("write there, and not to standard output") },
	{ "--by", "VALUE", hw_take_text, &by,
	  .help = "what folded counts and pprof shows first: %s; by default live",
	  HW_CHOICES(value_words, HW_VALUES) },
	{ "--wrappers", NULL, hw_take_flag, &wrappers,
	  .help = "keep the allocation wrappers below each site" },
	{ HW_OPTION_LIMIT },
	{ HW_OPTION_ALONE },
	{ HW_OPTION_METRIC_SITES },
	{ "--json", .take = hw_take_refusal,
	  .to = "export has no JSON; see `heapwhy sites --json`" },
	{ 0 },
};

const struct hw_command hw_export_command = {
	.name = "export",
	.summary = "Write a recording for pprof, a flame graph tool or Prometheus",
	.usage = "--format pprof|folded|openmetrics [OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
