#include "tools/views/timeline.h"

#include "tools/options.h"

static bool csv;

/* Row by row, since a long recording has too many to hold. */
static void print_every_snapshot(const struct hw_analysis *analysis)
{
	const struct hw_timeline *timeline = &analysis->timeline;
	struct hw_list list = { analysis->query, .name = "snapshots" };

	if (csv)
		hw_print_csv_heading();
	else
		hw_list_begin(&list);
	for (size_t i = 0; i < timeline->count; i++) {
		const struct hw_snapshot *snapshot = &timeline->snapshots[i];
		json_t *row = hw_json_snapshot(analysis, i ? snapshot - 1 : NULL, snapshot);

		if (csv)
			hw_show(analysis->query, row, hw_print_csv_row);
		else
			hw_list_add(&list, row);
	}
	if (!csv)
		hw_list_end(&list, timeline->count, "marks",
			    hw_json_marks(&analysis->file.recording, timeline));
}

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
	if (csv || query->json)
		print_every_snapshot(&analysis);
	else
		hw_show(query, hw_json_outline(&analysis), hw_print_outline);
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
