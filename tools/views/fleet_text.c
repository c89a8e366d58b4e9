#include <math.h>
#include <sys/param.h>

#include "tools/views/fleet.h"
#include "tools/views/text.h"

#define MOST_SENTENCES 8
#define MOST_NAME_COLUMNS 40
#define LEDGER_NAME_COLUMNS 17
#define LEDGER_COLUMNS 15
/* Of a group's size: a term that is below it in every group gets no row. */
#define LEAST_TERM_SHARE 0.02

static void print_sentences(struct hw_page *page, json_t *sentences)
{
	size_t count = json_array_size(sentences);

	for (size_t i = 0; i < MIN(count, MOST_SENTENCES); i++)
		hw_print_wrapped(page, 0, "%s", json_string_value(json_array_get(sentences, i)));
	if (count > MOST_SENTENCES)
		hw_print_wrapped(page, 0, "--json has %zu more such lines.",
				 count - MOST_SENTENCES);
}

/* The most common first. */
static void print_verdicts(struct hw_page *page, json_t *verdicts, const char *common)
{
	const char *cause;
	json_t *count;

	hw_print(page, hw_style_of_cause(common), "%s", common);
	if (json_object_size(verdicts) > 1)
		hw_print(page, HW_PLAIN, " %.0f", hw_number_in(verdicts, common));
	json_object_foreach(verdicts, cause, count)
	{
		if (strcmp(cause, common) != 0)
			hw_print(page, HW_PLAIN, ", %s %.0f", cause, json_number_value(count));
	}
}

static void print_row(struct hw_page *page, json_t *group, int name_columns)
{
	double instances = hw_number_in(group, "instances"),
	       compared = hw_number_in(group, "compared");

	hw_print(page, HW_BOLD, "%s", hw_text_in(group, "name"));
	hw_print_up_to(page, name_columns);
	hw_print(page, HW_PLAIN, " %10.0f %10s %10s %14s  ", instances,
		 HW_SECONDS_IN(group, "median_age_seconds"), HW_BYTES_IN(group, "rss_bytes"),
		 hw_says(group, "trend", "changing")
			 ? HW_RATE(hw_number_in(group, "bytes_per_second"))
			 : hw_text_in(group, "trend"));
	print_verdicts(page, hw_at(group, "verdicts"), hw_text_in(group, "verdict"));
	if (compared == 0)
		hw_print(page, HW_FAINT, " (too young to compare)");
	else if (compared < instances)
		hw_print(page, HW_FAINT, " (%.0f too young)", instances - compared);
	hw_print_newline(page);
}

static void print_table(struct hw_page *page, json_t *groups, const char *heading)
{
	size_t columns = strlen(heading);
	json_t *group;

	for (size_t i = 0; (group = json_array_get(groups, i)); i++)
		columns = MAX(columns, strlen(hw_text_in(group, "name")));
	columns = MIN(columns, MOST_NAME_COLUMNS);
	hw_print(page, HW_BOLD, "\n%s", heading);
	hw_print_up_to(page, (int)columns);
	hw_print(page, HW_BOLD, " %10s %10s %10s %14s  verdict\n", "instances", "age", "resident",
		 "growth");
	for (size_t i = 0; (group = json_array_get(groups, i)); i++)
		print_row(page, group, (int)columns);
}

/* One past the last term stands for what a server's processes share. */
static double term_bytes(json_t *group, unsigned term)
{
	return term < HW_TERMS ? hw_number_in(hw_at(group, "ledger"), hw_term_names[term])
			       : -hw_number_in(group, "shared_bytes");
}

static void print_ledgers(struct hw_page *page, json_t *groups)
{
	size_t count = MIN(json_array_size(groups),
			   (size_t)(page->width - LEDGER_NAME_COLUMNS) / (LEDGER_COLUMNS + 1));
	json_t *group;

	hw_print(page, HW_BOLD, "\n%-*s", LEDGER_NAME_COLUMNS, "ledger");
	for (size_t i = 0; i < count; i++)
		hw_print(page, HW_BOLD, " %*.*s", LEDGER_COLUMNS, LEDGER_COLUMNS,
			 hw_text_in(json_array_get(groups, i), "name"));
	hw_print_newline(page);
	for (unsigned term = 0; term <= HW_TERMS; term++) {
		bool matters = false;

		for (size_t i = 0; i < count && (group = json_array_get(groups, i)); i++)
			matters |= fabs(term_bytes(group, term)) >
				   LEAST_TERM_SHARE * hw_number_in(group, "rss_bytes");
		if (!matters)
			continue;
		hw_print(page, HW_PLAIN, "%-*s", LEDGER_NAME_COLUMNS,
			 term < HW_TERMS ? hw_term_names[term] : "shared pages");
		for (size_t i = 0; i < count; i++)
			hw_print(page, HW_PLAIN, " %*s", LEDGER_COLUMNS,
				 HW_BYTES(term_bytes(json_array_get(groups, i), term)));
		hw_print_newline(page);
	}
}

void hw_print_fleet(json_t *fleet)
{
	struct hw_page page = hw_page_on(stdout);

	print_sentences(&page, hw_at(fleet, "summary"));
	print_table(&page, hw_at(fleet, "groups"),
		    hw_says(fleet, "by", "age") ? "ages" : hw_text_in(fleet, "by"));
	print_ledgers(&page, hw_at(fleet, "groups"));
	hw_print_newline(&page);
	print_sentences(&page, hw_at(fleet, "notes"));
}
