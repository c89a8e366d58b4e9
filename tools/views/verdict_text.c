#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/mappings.h"
#include "tools/views/site_text.h"
#include "tools/views/verdict.h"
#include "tools/words/words.h"

#define BAR_CELLS 16
#define CHART_START 46
#define CHART_LABEL_COLUMNS 11
#define MOST_CHART_COLUMNS 40
#define LEAST_ROWS 5
#define TOP_SITES 3
#define TOP_MAPPINGS 3
#define TOP_PROCESSES 5

static bool says(json_t *object, const char *name, const char *text)
{
	return strcmp(hw_text_in(object, name), text) == 0;
}

/* Of the verdict or of a finding, whose class is under `key`. */
static void print_headline(struct hw_page *page, json_t *object, const char *key, int indent)
{
	bool inconclusive = says(object, key, "inconclusive");

	hw_print(page,
		 says(object, key, "healthy") ? HW_GREEN
		 : says(object, key, "leak")  ? HW_RED
		 : inconclusive               ? HW_BOLD
					      : HW_YELLOW,
		 "%s", hw_text_in(object, key));
	if (!inconclusive)
		hw_print(page, HW_PLAIN, " (%s confidence)", hw_text_in(object, "confidence"));
	hw_print_wrapped(page, indent, ": %s", hw_text_in(object, "summary"));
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
			  json_t *document)
{
	json_t *process = json_object_get(document, "process");
	bool windowed = analysis->timeline.snapshots[analysis->timeline.count - 1].number + 1 <
			analysis->file.recording.snapshot_count;

	hw_print(page, HW_BOLD, "RSS %s", HW_BYTES_IN(document, "rss_bytes"));
	hw_print_wrapped(page, 2, " (peak %s, %svirtual %s) in %.40s, %s",
			 HW_BYTES_IN(document, "peak_rss_bytes"),
			 hw_number_in(document, "pss_bytes") > 0
				 ? hw_sentence("PSS %s, ", HW_BYTES_IN(document, "pss_bytes")).text
				 : "",
			 HW_BYTES_IN(document, "virtual_bytes"),
			 *hw_text_in(process, "program") ? hw_text_in(process, "program")
							 : "the program",
			 windowed                                         ? "at the window's end"
			 : hw_number_in(process, "kill_signal")           ? "killed"
			 : says(document, "ended", "cut")                 ? "cut off"
			 : says(document, "ended", "running")             ? "still running"
			 : hw_number_in(document, "teardown_seconds") > 0 ? "before its tear-down"
									  : "at exit");
}

static void print_lines(struct hw_page *page, const char *label, json_t *lines, size_t most)
{
	for (size_t i = 0; i < MIN(json_array_size(lines), most); i++)
		hw_print_paragraph(page, i == 0 ? label : "",
				   json_string_value(json_array_get(lines, i)));
}

static void print_peak(struct hw_page *page, json_t *document)
{
	json_t *peak = json_object_get(document, "peak"), *maker = json_object_get(peak, "made_of");
	json_t *mapping = json_object_get(maker, "mapping"),
	       *site = json_array_get(json_object_get(peak, "sites"), 0);

	if (!json_is_true(json_object_get(peak, "passed")) ||
	    (says(document, "shape", "spike") && says(document, "verdict", "workload")))
		return;
	hw_print_label(page, "Peak");
	hw_print(page, HW_PLAIN, "%s at %s", HW_BYTES_IN(document, "peak_rss_bytes"),
		 HW_SECONDS(hw_number_in(peak, "seconds")));
	if (json_is_object(maker))
		hw_print(page, HW_PLAIN, ", with %s ", HW_BYTES_IN(maker, "bytes"));
	if (json_is_object(mapping)) {
		hw_print(page, HW_PLAIN, "outside the heap, %s ",
			 *hw_text_in(mapping, "name") ? "in" : "from");
		hw_print_mapping(page, mapping);
	} else if (says(maker, "term", "live") &&
		   hw_number_in(site, "bytes") == hw_number_in(maker, "bytes")) {
		hw_print(page, HW_PLAIN, "from ");
		hw_print_site_of(page, site);
	} else {
		if (json_is_object(maker))
			hw_print(page, HW_PLAIN, "in the ledger's %s", hw_text_in(maker, "term"));
		hw_print_newline(page);
	}
}

static double pid_of(json_t *object)
{
	return hw_number_in(json_object_get(object, "process"), "pid");
}

static void print_findings(struct hw_page *page, json_t *document)
{
	json_t *findings = json_object_get(document, "findings"),
	       *first = json_array_get(findings, 0);
	bool leads = says(first, "class", hw_text_in(document, "verdict"));
	size_t count = 0;

	/* The other processes' are in the list of them. */
	while (count < json_array_size(findings) &&
	       pid_of(json_array_get(findings, count)) == pid_of(document))
		count++;
	if (leads)
		hw_print_sites(page, says(first, "class", "churn") ? "Flow" : "Where",
			       json_object_get(first, "sites"), TOP_SITES);
	else
		hw_print_sites(page, "Holds", json_object_get(document, "holders"), TOP_SITES);
	hw_print_scans(page, document);
	print_lines(page, "Why", json_object_get(document, "evidence"),
		    !leads      ? 0
		    : count > 1 ? 3
				: SIZE_MAX);
	print_lines(page, "Next", json_object_get(document, "advice"),
		    leads && count > 1 ? 1 : SIZE_MAX);
	for (size_t i = leads; i < count; i++) {
		json_t *finding = json_array_get(findings, i);

		hw_print_label(page, "Also");
		print_headline(page, finding, "class", HW_LABEL_COLUMNS);
		hw_print_sites(page, "", json_object_get(finding, "sites"), 1);
		print_lines(page, "", json_object_get(finding, "advice"), 1);
	}
}

static void print_mappings(struct hw_page *page, json_t *document)
{
	json_t *mappings = json_object_get(document, "mappings");

	for (size_t i = 0; !says(document, "verdict", "non-heap") && i < TOP_MAPPINGS; i++) {
		json_t *mapping = json_array_get(mappings, i);

		if (hw_number_in(mapping, "resident_bytes") <
		    fmax(6 * HW_MIB, 0.15 * hw_number_in(document, "rss_bytes")))
			return;
		hw_print_label(page, i == 0 ? "Maps" : "");
		hw_print(page, HW_PLAIN, "%-9s %s: ", HW_BYTES_IN(mapping, "resident_bytes"),
			 hw_text_in(mapping, "kind"));
		hw_print_mapping(page, mapping);
	}
}

static void print_family(struct hw_page *page, json_t *processes)
{
	size_t count = json_array_size(processes);

	for (size_t i = 0; count > 1 && i < MIN(count, TOP_PROCESSES); i++) {
		json_t *process = json_array_get(processes, i);
		double rate = hw_number_in(process, "bytes_per_second");

		hw_print_label(page, i == 0 ? "Family" : "");
		hw_print(page, HW_PLAIN, "%-9s %-13s %-12s %.20s",
			 HW_BYTES_IN(process, "rss_bytes"), hw_text_in(process, "verdict"),
			 rate > 0 ? hw_sentence("+%s", HW_RATE(rate)).text : "",
			 hw_text_in(process, "program"));
		hw_print(page, HW_CYAN, "  %s", hw_text_in(process, "recording"));
		hw_print_newline(page);
	}
	if (count > TOP_PROCESSES)
		hw_print_paragraph(page, "",
				   hw_sentence("and %s more, which --json lists",
					       HW_COUNT(count - TOP_PROCESSES))
					   .text);
}

void hw_print_verdict(FILE *out, const struct hw_analysis *analysis)
{
	const struct hw_analysis *lead = analysis->family.lead;
	struct hw_page page = hw_page_on(out);
	json_t *document = hw_json_lead_verdict(analysis);
	const char *limit = hw_text_in(json_object_get(document, "limit"), "summary"),
		   *container = hw_text_in(json_object_get(document, "container"), "summary");
	bool resident = hw_number_in(document, "rss_bytes") > 0;

	print_headline(&page, document, "verdict", 0);
	if (resident) {
		hw_print_newline(&page);
		print_process(&page, lead, document);
		print_ledger(&page, &lead->profile, lead->verdict.end);
	}
	hw_print_newline(&page);
	print_findings(&page, document);
	print_mappings(&page, document);
	hw_print_paragraph(&page, "V8",
			   hw_text_in(json_object_get(document, "javascript"), "summary"));
	print_peak(&page, document);
	print_family(&page, json_object_get(document, "processes"));
	if (*limit || *container)
		hw_print_paragraph(&page, "Limit",
				   hw_sentence("%s%s%s", *limit ? limit : "None.",
					       *container ? " " : "", container)
					   .text);
	print_lines(&page, "Note", json_object_get(document, "notes"), SIZE_MAX);
	if (resident)
		hw_print_paragraph(
			&page, "Cost",
			hw_sentence("%.2f%% of CPU time and %s, for %s samples.",
				    hw_number_in(document, "overhead_percent"),
				    HW_BYTES_IN(json_object_get(document, "ledger"), "profiler"),
				    HW_COUNT(hw_number_in(json_object_get(document, "sampling"),
							  "samples")))
				.text);
	json_decref(document);
}
