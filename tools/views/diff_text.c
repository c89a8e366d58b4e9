#include <math.h>

#include "tools/commands/diff/comparison.h"
#include "tools/views/site_text.h"

#define MOST_CLASSES 5
#define NAME_COLUMNS 18
#define FIGURE_COLUMNS 13

static const char *const measured_keys[HW_SIDES] = { "before", "after" };
static const char *const fair_keys[HW_SIDES] = { "fair_before", "fair_after" };

static enum hw_style style_of(json_t *diff)
{
	if (hw_says(diff, "outcome", "gone") || hw_says(diff, "outcome", "smaller"))
		return HW_GREEN;
	if (hw_says(diff, "outcome", "worse") || hw_says(diff, "outcome", "new"))
		return HW_RED;
	return hw_says(diff, "outcome", "moved") ? HW_YELLOW : HW_BOLD;
}

static void print_run(struct hw_page *page, const char *label, json_t *run)
{
	hw_print_label(page, label);
	hw_print(page, HW_BOLD, "%s", hw_text_in(run, "verdict"));
	if (!hw_says(run, "verdict", "inconclusive"))
		hw_print(page, HW_PLAIN, " (%s confidence)", hw_text_in(run, "confidence"));
	hw_print_wrapped(
		page, HW_LABEL_COLUMNS, " in %s, over %s%s: %s", hw_text_in(run, "recording"),
		HW_SECONDS_IN(run, "seconds"),
		hw_has(run, "operations")
			? hw_words(" and %s operations", HW_COUNT_IN(run, "operations")).text
			: "",
		hw_text_in(run, "summary"));
}

static bool is_adjusted(json_t *change, enum hw_side side)
{
	double measured = hw_number_in(change, measured_keys[side]);

	return fabs(hw_number_in(change, fair_keys[side]) - measured) > 0.02 * fabs(measured);
}

static void print_figures(struct hw_page *page, const char *name, unsigned measure, json_t *change)
{
	double fair = hw_number_in(change, "fair_change");

	hw_print(page, HW_PLAIN, "%-*s ", NAME_COLUMNS, name);
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		hw_print(page, HW_PLAIN, "%*s%c", FIGURE_COLUMNS - 1,
			 hw_measure_in_words(measure, hw_number_in(change, fair_keys[side])).text,
			 is_adjusted(change, side) ? '*' : ' ');
	hw_print(page,
		 !hw_has(change, "significant") ? HW_FAINT
		 : fair > 0                     ? HW_RED
						: HW_GREEN,
		 "%*s", FIGURE_COLUMNS, hw_measure_change_in_words(measure, fair).text);
}

/* The others are counted, and differ between runs only by chance. */
static const char *error_name(unsigned measure)
{
	return measure == HW_LIVE || measure == HW_ROUNDING || measure == HW_MEASURE_GROWTH ||
			       measure == HW_MEASURE_ALLOCATIONS
		       ? "sampling error"
		       : "noise";
}

static void print_row(struct hw_page *page, const char *name, unsigned measure, json_t *change)
{
	double fair = hw_number_in(change, "fair_change"),
	       percent = 100 * fair / fabs(hw_number_in(change, "fair_before"));
	const char *lead = "  * measured ";

	print_figures(page, name, measure, change);
	if (!hw_has(change, "significant") && fair != 0)
		hw_print(page, HW_FAINT, "  within %s", error_name(measure));
	else if (fair != 0 && percent < 1000)
		hw_print(page, HW_PLAIN, "  %+.0f%%",
			 percent > -100 ? fmax(percent, -99) : percent);
	for (enum hw_side side = 0; side < HW_SIDES && measure >= HW_TERMS; side++)
		if (is_adjusted(change, side)) {
			hw_print(page, HW_FAINT, "%s%s", lead,
				 hw_measure_in_words(measure,
						     hw_number_in(change, measured_keys[side]))
					 .text);
			lead = ", ";
		}
	hw_print_newline(page);
}

static void print_heading(struct hw_page *page, const char *name, const char *more)
{
	hw_print(page, HW_BOLD, "\n%-*s%*s%*s%*s%s\n", NAME_COLUMNS, name, FIGURE_COLUMNS, "before",
		 FIGURE_COLUMNS, "after", FIGURE_COLUMNS + 1, "change", more);
}

static void print_measures(struct hw_page *page, json_t *measures)
{
	static const char *const names[] = { "peak RSS", "growth", "CPU time", "allocations" };

	print_heading(page, "", "");
	print_row(page, "RSS", HW_MEASURE_RSS, hw_at(measures, "rss"));
	for (enum hw_term term = 0; term < HW_TERMS; term++) {
		json_t *change = hw_at(measures, hw_term_names[term]);

		if (hw_number_in(change, "before") != 0 || hw_number_in(change, "after") != 0)
			print_row(page, hw_words("  %s", hw_term_names[term]).text, term, change);
	}
	for (unsigned measure = HW_MEASURE_PEAK; measure < HW_MEASURES; measure++)
		print_row(page, names[measure - HW_MEASURE_PEAK], measure,
			  hw_at(measures, hw_measure_name(measure)));
}

static bool print_classes(struct hw_page *page, json_t *bins)
{
	static const char *const keys[] = { "live", "waste" };
	size_t rows = 0;

	for (size_t i = 0; i / 2 < MOST_CLASSES; i++) {
		json_t *bin = json_array_get(bins, i / 2), *change = hw_at(bin, keys[i % 2]);

		if (!hw_has(change, "significant"))
			continue;
		if (rows++ == 0)
			print_heading(page, "Size classes", "");
		print_row(page, hw_words("  %s %s", HW_BYTES_IN(bin, "size"), keys[i % 2]).text,
			  HW_LIVE, change);
	}
	return rows > 0;
}

static bool print_sites(struct hw_page *page, json_t *sites, size_t changed)
{
	static const char *const keys[] = { "live", "pinned" };
	struct hw_page wide = *page; /* a table's rows may wrap, where a paragraph's should not */
	json_t *site;

	if (changed > 0)
		print_heading(page, "Sites", "  site");
	wide.width += 24;
	for (size_t i = 0; i / 2 < changed && (site = json_array_get(sites, i / 2)); i++) {
		json_t *change = hw_at(site, keys[i % 2]);

		if (!hw_has(change, "significant"))
			continue;
		print_figures(&wide, hw_words("  %s", keys[i % 2]).text, HW_LIVE, change);
		hw_print(&wide, HW_PLAIN, "  ");
		hw_print_site_of(&wide, site);
	}
	hw_print_more(page, 2, changed, json_array_size(sites));
	return changed > 0;
}

void hw_print_diff(json_t *diff)
{
	struct hw_page page = hw_page_on(stdout);
	json_t *gate;

	hw_print(&page, style_of(diff), "%s", hw_text_in(diff, "outcome"));
	hw_print_wrapped(&page, 0, ": %s", hw_text_in(diff, "summary"));
	hw_print_newline(&page);
	print_run(&page, "Before", hw_at(diff, "runs.0"));
	print_run(&page, "After", hw_at(diff, "runs.1"));
	if (!hw_has(diff, "runs.0.recorded") || !hw_has(diff, "runs.1.recorded"))
		return;
	print_measures(&page, hw_at(diff, "measures"));
	if (json_is_object(hw_at(diff, "family"))) {
		print_row(&page, "family's memory", HW_MEASURE_RSS, hw_at(diff, "family.rss"));
		print_row(&page, "family's peak", HW_MEASURE_PEAK, hw_at(diff, "family.peak"));
	}

	bool classes = print_classes(&page, hw_at(diff, "bins")),
	     sites = print_sites(&page, hw_at(diff, "sites"),
				 (size_t)hw_number_in(diff, "changed_site_count"));
	hw_print(&page, HW_BOLD, "\nBasis");
	hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s %s", hw_text_in(diff, "method"),
			 hw_diff_legend(sites, classes));
	hw_print_lines(&page, "Note", hw_at(diff, "notes"), SIZE_MAX);
	for (size_t i = 0; (gate = json_array_get(hw_at(diff, "gates"), i)); i++) {
		bool tripped = hw_has(gate, "tripped");

		hw_print(&page, tripped ? HW_RED : HW_GREEN, tripped ? "FAIL" : "Pass");
		hw_print_wrapped(&page, HW_LABEL_COLUMNS, "%s", hw_text_in(gate, "summary"));
	}
}
