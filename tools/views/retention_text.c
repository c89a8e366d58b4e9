#include "tools/views/retention.h"

#include <sys/param.h>

#include "stats/units.h"
#include "tools/views/site_text.h"

#define TOP_RETAINERS 3
#define TOP_LOST_SITES 3
#define AMOUNT_COLUMNS 10

static void print_retainers(struct hw_page *page, const struct hw_recording *recording,
			    const struct hw_retainers *retainers, double least_bytes)
{
	for (size_t i = 0; i < MIN(retainers->count, TOP_RETAINERS) &&
			   retainers->all[i].held.bytes >= least_bytes;
	     i++) {
		hw_print_label(page, i == 0 ? "Held" : "");
		hw_print(page, HW_PLAIN, "%-9s ", HW_BYTES(retainers->all[i].held.bytes));
		hw_print_wrapped(page, HW_LABEL_COLUMNS + AMOUNT_COLUMNS, "%s",
				 hw_retainer_in_words(recording, &retainers->all[i],
						      page->unicode ? "→" : "->")
					 .text);
	}
}

static void print_lost_sites(struct hw_page *page, const struct hw_analysis *analysis,
			     const struct hw_scan_findings *findings)
{
	for (size_t i = 0; i < MIN(findings->lost_site_count, TOP_LOST_SITES); i++) {
		hw_print_label(page, i == 0 ? "Lost" : "");
		hw_print(page, HW_PLAIN, "%-9s ", HW_BYTES(findings->lost_sites[i].weight));
		hw_print_site(page, analysis, &findings->lost_sites[i]);
	}
}

static void print_totals(struct hw_page *page, const char *label, const struct hw_scan *scan)
{
	const struct hw_amount *totals = scan->totals;
	const char *reason = hw_scan_outcome_reasons[scan->outcome];
	struct hw_words when = scan->occasion == HW_SCAN_AT_EXIT
				       ? (struct hw_words){ "exit" }
				       : hw_seconds_in_words(scan->seconds);
	double lost_blocks = hw_unreached_blocks(totals);
	char indirect[80] = "", doubt[120] = "";

	if (scan->doubtful.blocks > 0)
		snprintf(doubt, sizeof doubt,
			 " A sleeping thread's registers may hold the other %s.",
			 HW_BYTES(scan->doubtful.bytes));
	if (totals[HW_INDIRECTLY_LOST].blocks > 0)
		snprintf(indirect, sizeof indirect, " (%s of it indirectly)",
			 HW_BYTES(totals[HW_INDIRECTLY_LOST].bytes));
	hw_print_label(page, label);
	if (!hw_scan_has_figures(scan))
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "None was made at %s: %s.", when.text,
				 reason);
	else if (reason)
		hw_print_wrapped(
			page, HW_LABEL_COLUMNS,
			"At %s, %s was reachable. Whether the other %s was lost is not known: %s.",
			when.text, HW_BYTES(totals[HW_REACHABLE].bytes),
			HW_BYTES(hw_unreached_bytes(totals)), reason);
	else if (lost_blocks == 0)
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "At %s, all %s was reachable.", when.text,
				 HW_BYTES(totals[HW_REACHABLE].bytes));
	else
		hw_print_wrapped(page, HW_LABEL_COLUMNS,
				 "At %s, %s was reachable, and %s in %s block%s was lost%s.%s",
				 when.text, HW_BYTES(totals[HW_REACHABLE].bytes),
				 HW_BYTES(hw_unreached_bytes(totals)), HW_COUNT(lost_blocks),
				 lost_blocks == 1 ? "" : "s", indirect, doubt);
}

void hw_print_retention(struct hw_page *page, const struct hw_analysis *analysis,
			const struct hw_verdict *verdict)
{
	const struct hw_retention *retention = &verdict->retention;
	const struct hw_scan_findings *latest = &retention->latest, *at_exit = &retention->at_exit;
	const struct hw_scan_findings *shown = retention->leak.known ? &retention->judge : latest;

	if (!retention->known)
		return;
	if (retention->leak.known && verdict->cause == HW_LEAK)
		print_retainers(page, &analysis->file.recording, &retention->leak.retainers, 0);
	else
		print_retainers(page, &analysis->file.recording, &shown->retainers,
				(double)verdict->end->rss_bytes / 50);
	print_lost_sites(page, analysis,
			 shown->lost_site_count || retention->leak.known ? shown : at_exit);
	print_totals(page, "Scan", &shown->scan);
	if (at_exit->known && shown->scan.occasion != HW_SCAN_AT_EXIT)
		print_totals(page, "", &at_exit->scan);
	hw_print_label(page, "");
	if (retention->count == 1)
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "It paused the program for %s.",
				 HW_SECONDS(retention->pause_seconds));
	else
		hw_print_wrapped(page, HW_LABEL_COLUMNS,
				 "%s scans paused the program for %s in all, and %s at most.",
				 HW_COUNT(retention->count), HW_SECONDS(retention->pause_seconds),
				 HW_SECONDS(retention->longest_pause_seconds));
}
