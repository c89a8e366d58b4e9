#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "stats/units.h"
#include "tools/views/json.h"
#include "tools/views/text.h"

#define ROWS 20
#define BAR_CELLS 16

static void print_json(const struct hw_timeline *timeline)
{
	hw_json_list_begin("snapshots");
	for (size_t i = 0; i < timeline->count; i++) {
		const struct hw_moment *moment = &timeline->moments[i];

		hw_json_list_add(json_pack("{so sI so}", "seconds",
					   hw_json_real(moment->seconds, 6), "rss_bytes",
					   (json_int_t)moment->rss_bytes, "ledger",
					   hw_json_ledger(moment->ledger)),
				 i);
	}
	hw_json_list_end();
}

static void print_csv(const struct hw_timeline *timeline)
{
	fputs("seconds,rss_bytes", stdout);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		printf(",%s", hw_term_names[term]);
	for (const struct hw_moment *moment = timeline->moments;
	     moment < timeline->moments + timeline->count; moment++) {
		printf("\n%.6f,%" PRId64, moment->seconds, moment->rss_bytes);
		for (enum hw_term term = 0; term < HW_TERMS; term++)
			printf(",%" PRId64, moment->ledger[term]);
	}
	putchar('\n');
}

static void print_row(struct hw_page *page, const struct hw_moment *moment, double most_bytes)
{
	const int64_t *ledger = moment->ledger;
	int64_t outside = ledger[HW_STACKS] + ledger[HW_OTHER_ANONYMOUS] + ledger[HW_FILES],
		dirty = ledger[HW_DIRTY] + ledger[HW_MUZZY];

	hw_print(page, HW_PLAIN, "%9s %9s %10s %9s %9s %10s ", HW_SECONDS(moment->seconds),
		 HW_BYTES(ledger[HW_LIVE]), HW_BYTES(ledger[HW_SLAB_WASTE]), HW_BYTES(dirty),
		 HW_BYTES(outside),
		 HW_BYTES(moment->rss_bytes - ledger[HW_LIVE] - ledger[HW_SLAB_WASTE] - dirty -
			  outside));
	hw_print(page, HW_BOLD, "%9s ", HW_BYTES(moment->rss_bytes));
	hw_print_bar(page, HW_CYAN, (double)moment->rss_bytes / most_bytes,
		     MAX(MIN(page->width - page->column - 1, BAR_CELLS), 4));
	hw_print_newline(page);
}

/* The first snapshot, the last, and the highest of each stretch of time between them. */
static void print_table(const struct hw_timeline *timeline)
{
	const struct hw_moment *first = timeline->moments, *last = first + timeline->count - 1,
			       *moment;
	struct hw_page page = hw_page_on(stdout);
	double most_bytes = 1,
	       step = timeline->count > ROWS ? (last->seconds - first->seconds) / (ROWS - 2) : 0;

	for (moment = first; moment <= last; moment++)
		most_bytes = fmax(most_bytes, (double)moment->rss_bytes);
	hw_print(&page, HW_BOLD, "%9s %9s %10s %9s %9s %10s %9s", "time", "live", "slab_waste",
		 "dirty", "non-heap", "the rest", "RSS");
	hw_print_newline(&page);
	print_row(&page, first, most_bytes);
	moment = first + 1;
	for (int row = 1; moment < last; row++) {
		const struct hw_moment *highest = NULL;

		for (; moment < last &&
		       (step > 0 ? moment->seconds <= first->seconds + row * step : !highest);
		     moment++)
			highest = !highest || moment->rss_bytes >= highest->rss_bytes ? moment
										      : highest;
		if (highest)
			print_row(&page, highest, most_bytes);
	}
	if (last > first)
		print_row(&page, last, most_bytes);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_analysis analysis;
	static struct hw_query query;
	const char *csv = NULL;
	const struct hw_own_option own[] = { { "csv", false, &csv }, { 0 } };

	hw_query_parse(&query, command, argc, argv, own);
	if (csv && query.json)
		hw_die("give either --json or --csv, not both");
	if (query.focus.count > 0)
		hw_warn("warning: the timeline is of the whole process, so --focus does not narrow "
			"it");

	hw_analysis_read(&analysis, &query);
	hw_analysis_build_timeline(&analysis, SIZE_MAX);
	(csv ? print_csv : query.json ? print_json : print_table)(&analysis.timeline);
	return hw_finish_output(0);
}

const struct hw_command hw_timeline_command = {
	.name = "timeline",
	.summary = "Show RSS over time, by the ledger's terms",
	.usage = "[OPTION...] FILE",
	.options = "      --csv            print every snapshot as CSV\n",
	.run = run,
};
