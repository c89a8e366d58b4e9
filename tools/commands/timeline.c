#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/stretch.h"
#include "tools/options.h"
#include "tools/views/json.h"

#define ROWS 20
#define BAR_CELLS 16
#define MARKS_BETWEEN_ROWS 3

static void print_json(const struct hw_recording *recording, const struct hw_timeline *timeline)
{
	struct hw_list list = { &hw_asked, .name = "snapshots" };

	hw_list_begin(&list);
	for (size_t i = 0; i < timeline->count; i++)
		hw_list_add(&list, hw_json_snapshot(recording, timeline, i));
	hw_list_end(&list, timeline->count, "marks", hw_json_marks(recording, timeline));
}

/* Some spreadsheets also split at a semicolon, so no part of the cell may begin as a formula. */
static void print_csv_marks(const struct hw_mark *first, const struct hw_mark *past)
{
	bool at_start = true;

	for (const struct hw_mark *mark = first; mark < past; mark++) {
		char *name = hw_format("%s", mark->name);

		hw_text_make_safe(name);
		fputs(mark == first ? "\"" : " | ", stdout);
		for (const char *at = name; *at; at++) {
			if (at_start && strchr("=+-@", *at))
				putchar('\'');
			if (*at == '"')
				putchar('"');
			putchar(*at);
			at_start = strchr(",;", *at) || (at_start && strchr(" \"", *at));
		}
		free(name);
	}
	if (first < past)
		putchar('"');
}

static void print_csv_number(double value, int decimals)
{
	if (!isnan(value))
		printf("%.*f", decimals, value);
	putchar(',');
}

static void print_csv(const struct hw_recording *recording, const struct hw_timeline *timeline)
{
	fputs("seconds,rss_bytes", stdout);
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		printf(",%s", hw_term_names[term]);
	puts(",allocated_bytes_per_second,freed_bytes_per_second,allocations_per_second,frees_per_"
	     "second,operations_per_second,surviving_bytes,marks");
	for (size_t i = 0; i < timeline->count; i++) {
		const struct hw_snapshot *snapshot = &timeline->snapshots[i];
		struct hw_stretch stretch =
			hw_stretch_between(timeline, i ? snapshot - 1 : NULL, snapshot);

		printf("%.6f,%" PRId64 ",", snapshot->seconds, snapshot->rss_bytes);
		for (enum hw_term term = 0; term < HW_TERMS; term++)
			printf("%" PRId64 ",", snapshot->ledger[term]);
		print_csv_number(stretch.rates.allocated_bytes, 0);
		print_csv_number(stretch.rates.freed_bytes, 0);
		print_csv_number(stretch.rates.allocations, 0);
		print_csv_number(stretch.rates.frees, 0);
		print_csv_number(stretch.operations_per_second, 3);
		print_csv_number(stretch.surviving_bytes, 0);
		if (stretch.first_mark < snapshot->marks_past)
			print_csv_marks(recording->marks + stretch.first_mark,
					recording->marks + snapshot->marks_past);
		putchar('\n');
	}
}

struct table {
	struct hw_page page;
	const struct hw_recording *recording;
	const struct hw_timeline *timeline;
	const struct hw_snapshot *above; /* the last row printed */
	double most_bytes;
};

/* Rows of a short run are less than a tenth of a second apart. */
static struct hw_words time_of(double seconds)
{
	return seconds < 10 ? hw_words("%.3f s", seconds) : hw_seconds_in_words(seconds);
}

static void print_marks(struct table *table, size_t first, size_t past)
{
	for (size_t i = first; i < MIN(past, first + MARKS_BETWEEN_ROWS); i++) {
		hw_print(&table->page, HW_YELLOW, "%7s  mark: %s",
			 time_of(table->recording->marks[i].seconds).text,
			 table->recording->marks[i].name);
		if (i + 1 < past && i + 1 == first + MARKS_BETWEEN_ROWS)
			hw_print(&table->page, HW_FAINT, ", and %zu more", past - i - 1);
		hw_print_newline(&table->page);
	}
}

static void print_row(struct table *table, const struct hw_snapshot *snapshot)
{
	struct hw_page *page = &table->page;
	struct hw_stretch stretch = hw_stretch_between(table->timeline, table->above, snapshot);
	const int64_t *ledger = snapshot->ledger;
	int64_t outside = ledger[HW_STACKS] + ledger[HW_OTHER_ANONYMOUS] + ledger[HW_FILES],
		dirty = ledger[HW_DIRTY] + ledger[HW_MUZZY];

	print_marks(table, stretch.first_mark, snapshot->marks_past);
	hw_print(page, HW_PLAIN, "%7s %8s %10s %8s %8s %9s ", time_of(snapshot->seconds).text,
		 HW_BYTES(ledger[HW_LIVE]), HW_BYTES(ledger[HW_SLAB_WASTE]), HW_BYTES(dirty),
		 HW_BYTES(outside),
		 HW_BYTES(snapshot->rss_bytes - ledger[HW_LIVE] - ledger[HW_SLAB_WASTE] - dirty -
			  outside));
	hw_print(page, HW_BOLD, "%8s ", HW_BYTES(snapshot->rss_bytes));
	hw_print(page, HW_PLAIN, "%8s %8s %8s ", HW_BYTES(stretch.rates.allocated_bytes),
		 HW_BYTES(stretch.rates.freed_bytes),
		 isnan(stretch.surviving_bytes) ? "-" : HW_BYTES(stretch.surviving_bytes));
	hw_print_bar(page, HW_CYAN, (double)snapshot->rss_bytes / table->most_bytes,
		     MAX(MIN(page->width - page->column - 1, BAR_CELLS), 4));
	hw_print_newline(page);
	table->above = snapshot;
}

/* The first snapshot, the last, and the highest of each stretch of time between them. */
static void print_table(const struct hw_recording *recording, const struct hw_timeline *timeline)
{
	const struct hw_snapshot *first = timeline->snapshots, *last = first + timeline->count - 1,
				 *snapshot;
	struct table table = { hw_page_on(stdout), recording, timeline, NULL, 1 };
	double step = timeline->count > ROWS ? (last->seconds - first->seconds) / (ROWS - 2) : 0;

	for (snapshot = first; snapshot <= last; snapshot++)
		table.most_bytes = fmax(table.most_bytes, (double)snapshot->rss_bytes);
	hw_print(&table.page, HW_BOLD, "%7s %8s %10s %8s %8s %9s %8s %8s %8s %8s\n", "time", "live",
		 "slab_waste", "dirty", "non-heap", "the rest", "RSS", "alloc/s", "freed/s",
		 "survives");
	print_row(&table, first);
	snapshot = first + 1;
	for (int row = 1; snapshot < last; row++) {
		const struct hw_snapshot *highest = NULL;

		for (; snapshot < last &&
		       (step > 0 ? snapshot->seconds <= first->seconds + row * step : !highest);
		     snapshot++)
			highest = !highest || snapshot->rss_bytes >= highest->rss_bytes ? snapshot
											: highest;
		if (highest)
			print_row(&table, highest);
	}
	if (last > first)
		print_row(&table, last);
	hw_print(&table.page, HW_FAINT,
		 "survives: of what was allocated since the row above, what is still live at the "
		 "end.\n");
}

static bool csv;

static int run(struct hw_query *query)
{
	static struct hw_analysis analysis;

	if (csv && query->json)
		hw_die("give either --json or --csv, not both");
	if (query->focus.count > 0)
		hw_warn("warning: the timeline is of the whole process, so --focus does not narrow "
			"it");

	query->alone |= csv;
	hw_analysis_require_view(&analysis, query, HW_DEPTH_EVERY_SNAPSHOT);
	(csv           ? print_csv
	 : query->json ? print_json
		       : print_table)(&analysis.file.recording, &analysis.timeline);
	return hw_finish_output(0);
}

static const struct hw_option options[] = {
	{ "--csv", NULL, hw_take_flag, &csv, .help = "print every snapshot as CSV" },
	{ HW_OPTION_ALONE },
	{ 0 },
};

const struct hw_command hw_timeline_command = {
	.name = "timeline",
	.summary = "Show RSS over time, by the ledger's terms, with allocation rates and marks",
	.usage = "[OPTION...] FILE",
	.operands = HW_READS_ONE,
	.options = options,
	.run = run,
};
