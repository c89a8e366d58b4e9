#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/format/process.h"
#include "tools/views/mappings.h"
#include "tools/views/site_text.h"
#include "tools/views/verdict.h"
#include "tools/words/words.h"

#define BAR_CELLS 16
#define CHART_COLUMNS 40
#define TOP_SITES 3
#define TOP_MAPPINGS 3
#define TOP_PROCESSES 5
#define TOP_EVIDENCE 6
#define NOTABLE_SHARE 0.05
/* The cost is shown when a run that is long enough to be held to `overhead` is far past its
 * default. */
#define NOTABLE_COST_PERCENT 3
#define SETTLED_SECONDS 10
#define UNWRAPPED_COLUMNS 4000

static void print_ledger(struct hw_page *page, json_t *document)
{
	hw_print_ledger(page, document,
			hw_has(document, "window.history") ? hw_at(document, "window.history")
							   : NULL,
			(struct hw_ledger_layout){
				.bar_cells = BAR_CELLS,
				.chart_columns = CHART_COLUMNS,
				.from = HW_SECONDS(hw_number_in(document, "window.from_seconds")),
				.to = HW_SECONDS(hw_number_in(document, "window.to_seconds")) });
}

static void print_process(struct hw_page *page, json_t *document)
{
	json_t *process = hw_at(document, "process");
	bool windowed = json_is_true(hw_at(document, "window.ends_early"));
	int signal = (int)fmin(hw_number_in(process, "kill_signal"), NSIG);
	double rss_bytes = hw_number_in(document, "rss_bytes"),
	       pss_bytes = hw_number_in(document, "pss_bytes");

	hw_print(page, HW_BOLD, "RSS %s", HW_BYTES(rss_bytes));
	if (hw_number_in(document, "peak_rss_bytes") > (1 + NOTABLE_SHARE) * rss_bytes)
		hw_print(page, HW_PLAIN, " (peak %s)", HW_BYTES_IN(document, "peak_rss_bytes"));
	/* A process with relatives shares its pages with them. */
	if (pss_bytes > 0 && json_array_size(hw_at(document, "processes")) > 1 &&
	    pss_bytes < rss_bytes / 2)
		hw_print(page, HW_PLAIN, " (PSS %s)", HW_BYTES(pss_bytes));
	hw_print_wrapped(page, 2, " in %.40s, %s",
			 *hw_text_in(process, "program") ? hw_text_in(process, "program")
							 : "the program",
			 windowed ? "at the window's end"
			 : signal ? hw_signal_is_orderly(signal) ? "stopped by a signal" : "killed"
			 : hw_says(document, "ended", "cut")              ? "cut off"
			 : hw_says(document, "ended", "running")          ? "still running"
			 : hw_number_in(document, "teardown_seconds") > 0 ? "just before its exit"
									  : "at exit");
}

static const char *words_for(const char *key)
{
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		if (strcmp(key, hw_term_names[term]) == 0)
			return hw_term_words[term];
	return key;
}

static void print_peak(struct hw_page *page, json_t *document)
{
	json_t *peak = hw_at(document, "peak"), *maker = hw_at(peak, "made_of");
	json_t *mapping = hw_at(maker, "mapping"), *site = json_array_get(hw_at(peak, "sites"), 0);

	if (!hw_has(peak, "passed") ||
	    (hw_says(document, "verdict", "workload") && hw_says(maker, "term", "live")))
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
	} else if (hw_says(maker, "term", "live") &&
		   hw_number_in(site, "bytes") == hw_number_in(maker, "bytes")) {
		hw_print(page, HW_PLAIN, "from ");
		hw_print_site_of(page, site);
	} else {
		if (json_is_object(maker))
			hw_print(page, HW_PLAIN, "under \"%s\"",
				 words_for(hw_text_in(maker, "term")));
		hw_print_newline(page);
	}
}

void hw_print_sizes(struct hw_page *page, json_t *sizes)
{
	for (size_t i = 0; i < json_array_size(sizes); i++) {
		json_t *size = json_array_get(sizes, i);

		hw_print_label(page, i == 0 ? "Sizes" : "");
		hw_print(page, HW_PLAIN, "%-9s in %s block%s of about %s",
			 HW_BYTES_IN(size, "live_bytes"), HW_COUNT_IN(size, "live_blocks"),
			 hw_plural(hw_number_in(size, "live_blocks")),
			 HW_BYTES_IN(size, "block_bytes"));
		if (hw_number_in(size, "growth_bytes") > 0)
			hw_print(page, HW_BOLD, ", up by %s", HW_BYTES_IN(size, "growth_bytes"));
		hw_print_newline(page);
	}
}

static double pid_of(json_t *object)
{
	return hw_number_in(object, "process.pid");
}

/* NULL where the verdict has no finding. */
static json_t *leading_finding(json_t *document)
{
	json_t *first = json_array_get(hw_at(document, "findings"), 0);

	return hw_says(first, "class", hw_text_in(document, "verdict")) ? first : NULL;
}

/* A site's part is a rate in churn, and an increase in what grew. */
static void print_part(struct hw_page *page, const char *label, json_t *finding, size_t place)
{
	json_t *site = json_array_get(hw_at(finding, "sites"), place);
	double bytes = hw_number_in(site, "bytes");
	bool grew = hw_says(finding, "class", "leak") || hw_says(finding, "class", "cache") ||
		    hw_says(finding, "kind", "rising-load") ||
		    (hw_says(finding, "class", "non-heap") &&
		     hw_number_in(finding, "bytes_per_second") > 0);

	if (!site)
		return;
	hw_print_weighed_site(page, label,
			      hw_says(finding, "class", "churn")
				      ? HW_RATE(hw_number_in(finding, "bytes_per_second") * bytes /
						hw_number_in(finding, "bytes"))
				      : hw_words("%s%s", grew ? "+" : "", HW_BYTES(bytes)).text,
			      site);
}

/* What happened, where, and what to do. In a log or a pipe, each is one line. */
static void print_answer(struct hw_page *page, json_t *document)
{
	struct hw_page wide = *page;

	wide.width = isatty(fileno(page->out)) ? page->width : UNWRAPPED_COLUMNS;
	hw_print_headline(&wide, document, 0);
	print_part(&wide, "Where", leading_finding(document), 0);
	hw_print_lines(&wide, "Next", hw_at(document, "advice"), 1);
}

static void print_findings(struct hw_page *page, json_t *document)
{
	json_t *findings = hw_at(document, "findings"), *lead = leading_finding(document),
	       *sites = hw_at(lead, "sites"), *advice = hw_at(document, "advice");
	size_t count = 0;

	/* The other processes' are in the list of them. */
	while (count < json_array_size(findings) &&
	       pid_of(json_array_get(findings, count)) == pid_of(document))
		count++;
	hw_print_lines(page, "Why", hw_at(document, "evidence"),
		       !lead       ? 0
		       : count > 1 ? 2
				   : TOP_EVIDENCE);
	for (size_t i = 1; i < MIN(json_array_size(sites), TOP_SITES); i++)
		if (hw_number_in(json_array_get(sites, i), "bytes") >=
		    NOTABLE_SHARE * hw_number_in(lead, "bytes"))
			print_part(page, i == 1 ? "Others" : "", lead, i);
	if (!lead)
		hw_print_sites(page, "Holds", hw_at(document, "holders"), TOP_SITES);
	hw_print_sizes(page, hw_at(document, "sizes"));
	hw_print_scans(page, document);
	for (size_t i = 1; i < json_array_size(advice) && (!lead || count == 1); i++)
		hw_print_paragraph(page, i == 1 ? "Tips" : "",
				   json_string_value(json_array_get(advice, i)));
	for (size_t i = lead != NULL; i < count; i++) {
		json_t *finding = json_array_get(findings, i);

		hw_print_label(page, "Also");
		hw_print_headline(page, finding, HW_LABEL_COLUMNS);
		if (hw_says(finding, "confidence", "low"))
			continue;
		print_part(page, "", finding, 0);
		hw_print_lines(page, "", hw_at(finding, "advice"), 1);
	}
}

void hw_print_mappings(struct hw_page *page, json_t *mappings, double least_bytes)
{
	for (size_t i = 0; i < TOP_MAPPINGS; i++) {
		json_t *mapping = json_array_get(mappings, i);

		if (hw_number_in(mapping, "resident_bytes") < least_bytes)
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

		hw_print_member(page, process, i == 0);
		hw_print(page, HW_CYAN, "  %s\n", hw_text_in(process, "recording"));
	}
	if (count > TOP_PROCESSES)
		hw_print_paragraph(page, "",
				   hw_sentence("and %s more, which --json lists",
					       HW_COUNT(count - TOP_PROCESSES))
					   .text);
}

/* The cgroup's figures matter where it is not this process that fills it. */
static void print_limit(struct hw_page *page, json_t *document)
{
	json_t *limit = hw_at(document, "limit");
	double others_bytes = hw_number_in(document, "container.usage_bytes") -
			      hw_number_in(document, "rss_bytes");

	hw_print_paragraph(page, "Limit", hw_text_in(limit, "summary"));
	if (hw_says(limit, "source", "cgroup") &&
	    others_bytes > 2 * NOTABLE_SHARE * hw_number_in(limit, "bytes"))
		hw_print_paragraph(page, "", hw_text_in(document, "container.summary"));
}

/* A runtime's heap has a row in the ledger, and the findings tell of mappings that grow. */
static void print_surroundings(struct hw_page *page, json_t *document)
{
	if (leading_finding(document) && !hw_says(document, "verdict", "churn"))
		return;
	hw_print_paragraph(page, "V8", hw_text_in(document, "javascript.summary"));
	hw_print_paragraph(page, "Java", hw_text_in(document, "java.summary"));
	if (!json_is_object(hw_at(document, "javascript")) &&
	    !json_is_object(hw_at(document, "java")))
		hw_print_mappings(page, hw_at(document, "mappings"),
				  fmax(6 * HW_MIB, 0.15 * hw_number_in(document, "rss_bytes")));
}

static void print_cost(struct hw_page *page, json_t *document)
{
	struct hw_words bytes = hw_bytes_in_words(hw_number_in(document, "ledger.profiler") +
						  hw_number_in(document, "recorder_bytes"));

	hw_print_label(page, "Cost");
	hw_print(page, HW_PLAIN, "%.2f%% of CPU time and %s, ",
		 hw_number_in(document, "overhead_percent"), bytes.text);
	if (hw_says(document, "sampling.mode", "watched"))
		hw_print(page, HW_PLAIN, "all outside the process.\n");
	else
		hw_print(page, HW_PLAIN, "for %s samples.\n",
			 HW_COUNT_IN(document, "sampling.samples"));
}

void hw_print_verdict(FILE *out, const struct hw_analysis *analysis)
{
	struct hw_page page = hw_page_on(out);
	json_t *document = hw_json_lead_verdict(analysis);
	double rss_bytes = hw_number_in(document, "rss_bytes");

	hw_set(document, "window", hw_json_window(analysis->family.lead, CHART_COLUMNS));
	print_answer(&page, document);
	hw_print_lines(&page, "Note", hw_at(document, "notes"), SIZE_MAX);
	print_limit(&page, document);
	if (rss_bytes > 0) {
		hw_print_newline(&page);
		print_process(&page, document);
		print_ledger(&page, document);
	}
	if (leading_finding(document) || json_array_size(hw_at(document, "holders")) > 0)
		hw_print_newline(&page);
	print_findings(&page, document);
	print_surroundings(&page, document);
	print_peak(&page, document);
	print_family(&page, hw_at(document, "processes"));
	if (hw_number_in(document, "seconds") >= SETTLED_SECONDS &&
	    hw_number_in(document, "overhead_percent") > NOTABLE_COST_PERCENT)
		print_cost(&page, document);
	json_decref(document);
}

static int compare_rss(const void *a, const void *b)
{
	return HW_ORDER(hw_number_in(*(json_t *const *)b, "rss_bytes"),
			hw_number_in(*(json_t *const *)a, "rss_bytes"));
}

static void print_largest(struct hw_page *page, json_t *processes)
{
	size_t count = json_array_size(processes);
	json_t **largest = hw_need(calloc(count + 1, sizeof(json_t *)));

	for (size_t i = 0; i < count; i++)
		largest[i] = json_array_get(processes, i);
	qsort(largest, count, sizeof(json_t *), compare_rss);
	for (size_t i = 0; count > 1 && i < MIN(count, TOP_PROCESSES); i++) {
		hw_print_label(page, i == 0 ? "Family" : "");
		hw_print(page, HW_PLAIN, "%-9s %7.0f  %.40s\n",
			 HW_BYTES_IN(largest[i], "rss_bytes"), hw_number_in(largest[i], "pid"),
			 hw_text_in(largest[i], "program"));
	}
	if (count > TOP_PROCESSES)
		hw_print_paragraph(
			page, "", hw_sentence("and %s more", HW_COUNT(count - TOP_PROCESSES)).text);
	free(largest);
}

void hw_print_first_look(FILE *out, const struct hw_analysis *root)
{
	struct hw_page page = hw_page_on(out);
	json_t *document = hw_json_member_verdict(root, root);

	print_process(&page, document);
	hw_print_ledger(&page, document, NULL, (struct hw_ledger_layout){ .bar_cells = BAR_CELLS });
	hw_print_newline(&page);
	hw_print_sizes(&page, hw_at(document, "sizes"));
	hw_print_mappings(&page, hw_at(document, "mappings"),
			  fmax(hw_number_in(document, "rss_bytes") / 200, 1));
	print_largest(&page, hw_at(document, "processes"));
	print_limit(&page, document);
	hw_print_lines(&page, "Note", hw_at(document, "notes"), SIZE_MAX);
	json_decref(document);
}
