/* tools/views/verdict.h: the verdict's document, and the text that is drawn from it. */
#pragma once
#include "tools/views/json.h"
#include "tools/views/text.h"

/* The family's verdict and findings, with the figures of the analysis's own process. */
json_t *hw_json_verdict(const struct hw_analysis *root);
/* The same, with the figures and the findings of one member. */
json_t *hw_json_member_verdict(const struct hw_analysis *root, const struct hw_analysis *member);

static inline json_t *hw_json_lead_verdict(const struct hw_analysis *root)
{
	return hw_json_member_verdict(root, root->family.lead);
}

/* One process's. */
json_t *hw_json_findings(const struct hw_analysis *analysis);

/* At even steps of time: the most RSS within each step, and the live bytes at its end. */
json_t *hw_json_history(const struct hw_profile *profile, int points);
/* The bounds of what was judged, and that history if there are snapshots enough for a chart. */
json_t *hw_json_window(const struct hw_analysis *analysis, int points);

/* Parts of the document. The first adds what a scan found to the first leak. */
void hw_json_add_holding(json_t *leak, const struct hw_analysis *analysis);
json_t *hw_json_scans(const struct hw_analysis *analysis);
json_t *hw_json_managed_heaps(const struct hw_managed *managed, enum hw_runtime runtime);

void hw_print_verdict(FILE *out, const struct hw_analysis *analysis);
/* Where the memory is, with no judgement. */
void hw_print_first_look(FILE *out, const struct hw_analysis *root);
/* The verdict's `sizes`; and the first few of its `mappings` that have so many bytes. */
void hw_print_sizes(struct hw_page *page, json_t *sizes);
void hw_print_mappings(struct hw_page *page, json_t *mappings, double least_bytes);
void hw_print_scans(struct hw_page *page, json_t *document);
/* Of a verdict or of a finding. */
void hw_print_headline(struct hw_page *page, json_t *object, int indent);
/* Begins the line of one of a verdict's `processes`. */
void hw_print_member(struct hw_page *page, json_t *process, bool is_first);

struct hw_ledger_layout {
	int rows; /* 0 for a row for each term that matters */
	int bar_cells;
	int chart_columns;     /* at most; 0 for as many as fit */
	const char *from, *to; /* the ends of a time axis, or NULL for none */
};

/* Of RSS. A smaller term is not worth a row. */
#define HW_LEAST_TERM_SHARE 0.02

/* The ledger's bars, and beside them RSS over time, unless the history is NULL. */
void hw_print_ledger(struct hw_page *page, json_t *verdict, json_t *history,
		     struct hw_ledger_layout layout);
