#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/units.h"
#include "tools/views/managed_heap.h"
#include "tools/views/mappings.h"
#include "tools/views/retention.h"
#include "tools/views/site_text.h"
#include "tools/views/verdict.h"

#define BAR_CELLS 16
#define CHART_START 46
#define CHART_LABEL_COLUMNS 11
#define MOST_CHART_COLUMNS 40
#define LEAST_ROWS 5
#define TOP_SITES 3

static enum hw_style style_of(enum hw_cause cause)
{
	if (cause == HW_HEALTHY)
		return HW_GREEN;
	return cause == HW_LEAK ? HW_RED : cause == HW_INCONCLUSIVE ? HW_BOLD : HW_YELLOW;
}

static void print_headline(struct hw_page *page, enum hw_cause cause, enum hw_confidence confidence,
			   const char *summary, int indent)
{
	hw_print(page, style_of(cause), "%s", hw_cause_names[cause]);
	if (cause != HW_INCONCLUSIVE)
		hw_print(page, HW_PLAIN, " (%s confidence)", hw_confidence_names[confidence]);
	hw_print_wrapped(page, indent, ": %s", summary);
}

static int compare_terms(const void *a, const void *b, void *ledger)
{
	int64_t one = llabs(((int64_t *)ledger)[*(const enum hw_term *)a]),
		other = llabs(((int64_t *)ledger)[*(const enum hw_term *)b]);

	return (one < other) - (one > other);
}

/* The most RSS in each column's stretch of time, and its live bytes, as shares of the most RSS. */
static double chart_heights(const struct hw_profile *profile, double *heights, double *live,
			    int columns)
{
	const struct hw_snapshot *snapshot = profile->snapshots, *last = hw_profile_last(profile);
	double start = snapshot->seconds, step = (last->seconds - start) / columns, most = 1;

	for (int column = 0; column < columns; column++) {
		double until = column + 1 == columns ? last->seconds : start + step * (column + 1);

		heights[column] = (double)snapshot->rss_bytes;
		for (bool fresh = false; snapshot < last && snapshot[1].seconds <= until;
		     fresh = true) {
			snapshot++;
			heights[column] =
				fmax(fresh ? heights[column] : 0, (double)snapshot->rss_bytes);
		}
		live[column] = (double)snapshot->ledger[HW_LIVE];
		most = fmax(most, heights[column]);
	}
	for (int column = 0; column < columns; column++) {
		heights[column] /= most;
		live[column] /= most;
	}
	return most;
}

static void print_term(struct hw_page *page, const char *name, double bytes, double scale)
{
	hw_print(page, HW_PLAIN, "  %-15s %10s ", name, HW_BYTES(bytes));
	if (bytes > 0)
		hw_print_bar(page, HW_CYAN, bytes / scale, BAR_CELLS);
}

/* The ledger's bars, and beside them RSS over time. */
static void print_ledger(struct hw_page *page, const struct hw_profile *profile,
			 const struct hw_snapshot *end)
{
	enum hw_term terms[HW_TERMS];
	double heights[MOST_CHART_COLUMNS], live[MOST_CHART_COLUMNS], rest = (double)end->rss_bytes;
	int shown = 0,
	    columns = MIN(page->width - CHART_START - CHART_LABEL_COLUMNS - 1, MOST_CHART_COLUMNS);

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		terms[term] = term;
	qsort_r(terms, HW_TERMS, sizeof *terms, compare_terms, (void *)end->ledger);
	while (shown < HW_TERMS &&
	       (shown < LEAST_ROWS - 1 || llabs(end->ledger[terms[shown]]) >= end->rss_bytes / 50))
		rest -= (double)end->ledger[terms[shown++]];

	double scale = fmax((double)end->rss_bytes, (double)llabs(end->ledger[terms[0]]));
	bool charted = columns >= 10 && profile->snapshot_count > 2;
	double most = charted ? chart_heights(profile, heights, live, columns) : 0;
	for (int row = 0; row <= shown; row++) {
		print_term(page, row < shown ? hw_term_names[terms[row]] : "all the rest",
			   row < shown ? (double)end->ledger[terms[row]] : rest, scale);
		if (charted)
			hw_print_up_to(page, CHART_START);
		if (charted && row < shown) {
			hw_print(page, HW_FAINT, "%9s %s",
				 row == 0           ? HW_BYTES(most)
				 : row == shown - 1 ? "0"
				 : row == 1         ? (page->unicode ? "   ▒ RSS " : ": RSS ")
				 : row == 2         ? (page->unicode ? "   █ live" : "# live")
						    : "",
				 page->unicode ? "│" : "|");
			hw_print_chart_row(page, heights, live, columns, shown - 1 - row, shown);
		} else if (charted) {
			struct hw_words start = hw_seconds_in_words(
				profile->snapshots->number ? profile->snapshots->seconds : 0);

			hw_print(page, HW_FAINT, "%*s%s%*s", CHART_LABEL_COLUMNS, "", start.text,
				 columns - (int)strlen(start.text), HW_SECONDS(end->seconds));
		}
		hw_print_newline(page);
	}
}

static void print_process(struct hw_page *page, const struct hw_analysis *analysis,
			  const struct hw_verdict *verdict)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const char *ending = hw_recording_file_ending(&analysis->file);
	char pss[64] = "";

	if (verdict->pss_bytes > 0)
		snprintf(pss, sizeof pss, "PSS %s, ", HW_BYTES(verdict->pss_bytes));
	hw_print(page, HW_BOLD, "RSS %s", HW_BYTES(verdict->end->rss_bytes));
	hw_print_wrapped(page, 2, " (peak %s, %svirtual %s) in %.40s, %s",
			 HW_BYTES(verdict->peak.rss_bytes), pss, HW_BYTES(verdict->virtual_bytes),
			 recording->program ?: "the program",
			 analysis->timeline.snapshots[analysis->timeline.count - 1].number + 1 <
					 recording->snapshot_count
				 ? "at the window's end"
			 : recording->facts[HW_FACT_KILL_SIGNAL] ? "killed"
			 : *ending == 'c'                        ? "cut off"
			 : *ending == 'r'                        ? "still running"
			 : analysis->teardown_seconds > 0        ? "before its tear-down"
								 : "at exit");
}

static void print_lines(struct hw_page *page, const char *label, const struct hw_lines *lines,
			size_t most)
{
	for (size_t i = 0; i < MIN(lines->count, most); i++) {
		hw_print_label(page, i == 0 ? label : "");
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s", lines->text[i]);
	}
}

static void print_sites(struct hw_page *page, const struct hw_analysis *analysis, const char *label,
			const struct hw_site *sites, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		hw_print_label(page, i == 0 ? label : "");
		hw_print(page, HW_PLAIN, "%-9s ", HW_BYTES(sites[i].weight));
		hw_print_site(page, analysis, &sites[i]);
	}
}

static void print_limit(struct hw_page *page, const struct hw_verdict *verdict)
{
	const struct hw_limit *limit = &verdict->limit;
	const struct hw_container *container = &verdict->container;
	char room[256] = "", usage[256] = "";

	if (limit->bytes > 0 && limit->headroom_bytes <= 0)
		snprintf(room, sizeof room, "%s%s, already reached. ", HW_BYTES(limit->bytes),
			 limit->from_cgroup ? " (cgroup)" : "");
	else if (limit->bytes > 0)
		snprintf(room, sizeof room, "%s%s, with %s of headroom%s%s%s. ",
			 HW_BYTES(limit->bytes), limit->from_cgroup ? " (cgroup)" : "",
			 HW_BYTES(limit->headroom_bytes), limit->seconds_left < 0 ? "" : ": ",
			 limit->seconds_left < 0 ? "" : HW_SECONDS(limit->seconds_left),
			 limit->seconds_left < 0 ? "" : " left at this rate");
	if (container->known)
		snprintf(usage, sizeof usage,
			 "%sThe cgroup uses %s: page cache %s, kernel %s, other processes %s.",
			 *room ? "" : "None. ", HW_BYTES(container->usage_bytes),
			 HW_BYTES(container->page_cache_bytes), HW_BYTES(container->kernel_bytes),
			 HW_BYTES(container->other_bytes));
	if (*room || *usage) {
		hw_print_label(page, "Limit");
		hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s%s", room, usage);
	}
}

static void print_peak(struct hw_page *page, const struct hw_analysis *analysis,
		       const struct hw_peak *peak)
{
	hw_print_label(page, "Peak");
	hw_print(page, HW_PLAIN, "%s at %s", HW_BYTES(peak->rss_bytes), HW_SECONDS(peak->seconds));
	if (peak->maker == HW_PEAK_SITE) {
		hw_print(page, HW_PLAIN, ", with %s from ", HW_BYTES(peak->maker_bytes));
		hw_print_site(page, analysis, peak->sites);
	} else if (peak->maker == HW_PEAK_MAPPING) {
		hw_print(page, HW_PLAIN, ", with %s outside the heap, %s ",
			 HW_BYTES(peak->maker_bytes), peak->mapping.name ? "in" : "from");
		hw_print_mapping(page, analysis, &peak->mapping);
	} else {
		if (peak->maker == HW_PEAK_TERM)
			hw_print(page, HW_PLAIN, ", with %s in the ledger's %s",
				 HW_BYTES(peak->maker_bytes), hw_term_names[peak->term]);
		hw_print_newline(page);
	}
}

static void print_findings(struct hw_page *page, const struct hw_analysis *analysis,
			   const struct hw_verdict *verdict)
{
	const struct hw_finding *first = verdict->findings;
	bool alone = verdict->finding_count == 1;

	print_sites(page, analysis, first->cause == HW_CHURN ? "Flow" : "Where", first->sites,
		    MIN(first->site_count, TOP_SITES));
	hw_print_retention(page, analysis, verdict);
	print_lines(page, "Why", &first->evidence, alone ? HW_MAX_LINES : 3);
	print_lines(page, "Next", &first->advice, alone ? HW_MAX_LINES : 1);
	for (const struct hw_finding *finding = first + 1; finding < first + verdict->finding_count;
	     finding++) {
		hw_print_label(page, "Also");
		print_headline(page, finding->cause, finding->confidence, finding->summary,
			       HW_LABEL_COLUMNS);
		print_sites(page, analysis, "", finding->sites, MIN(finding->site_count, 1));
		print_lines(page, "", &finding->advice, 1);
	}
}

void hw_print_verdict(FILE *out, const struct hw_analysis *analysis,
		      const struct hw_verdict *verdict)
{
	struct hw_page page = hw_page_on(out);
	const struct hw_peak *peak = &verdict->peak;

	print_headline(&page, verdict->cause, verdict->confidence, verdict->summary, 0);
	if (verdict->end->rss_bytes > 0) {
		hw_print_newline(&page);
		print_process(&page, analysis, verdict);
		print_ledger(&page, &analysis->profile, verdict->end);
	}
	hw_print_newline(&page);
	if (verdict->finding_count > 0) {
		print_findings(&page, analysis, verdict);
	} else {
		print_sites(&page, analysis, "Holds", verdict->holders, verdict->holder_count);
		hw_print_retention(&page, analysis, verdict);
		print_lines(&page, "Next", &verdict->advice, HW_MAX_LINES);
	}
	hw_print_outside(&page, analysis, verdict);
	hw_print_script(&page, analysis, verdict);
	if (peak->notable && (verdict->shape != HW_SPIKE || verdict->cause != HW_WORKLOAD))
		print_peak(&page, analysis, peak);
	print_limit(&page, verdict);
	print_lines(&page, "Note", &verdict->notes, HW_MAX_LINES);
	if (verdict->end->rss_bytes > 0) {
		hw_print_label(&page, "Cost");
		hw_print_wrapped(
			&page, HW_LABEL_COLUMNS, "%.2f%% of CPU time and %s, for %s samples.",
			verdict->overhead_percent, HW_BYTES(verdict->end->ledger[HW_PROFILER]),
			HW_COUNT(verdict->samples));
	}
}
