/* What the scans found, from the verdict's document. */
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/site_text.h"
#include "tools/views/verdict.h"
#include "tools/words/words.h"

#define TOP_RETAINERS 3
#define TOP_LOST_SITES 3
#define AMOUNT_COLUMNS 10

static void print_retainers(struct hw_page *page, json_t *retainers, double least_bytes)
{
	for (size_t i = 0; i < MIN(json_array_size(retainers), TOP_RETAINERS); i++) {
		json_t *retainer = json_array_get(retainers, i);

		if (hw_number_in(retainer, "bytes") < least_bytes)
			return;

		char *chain = hw_format("%s", hw_text_in(retainer, "summary"));
		for (char *arrow; !page->unicode && (arrow = strstr(chain, "→"));)
			memmove(mempcpy(arrow, "->", 2), arrow + 3, strlen(arrow + 3) + 1);
		hw_print_label(page, i == 0 ? "Held" : "");
		hw_print(page, HW_PLAIN, "%-9s ", HW_BYTES_IN(retainer, "bytes"));
		hw_print_wrapped(page, HW_LABEL_COLUMNS + AMOUNT_COLUMNS, "%s", chain);
		free(chain);
	}
}

void hw_print_scans(struct hw_page *page, json_t *document)
{
	json_t *latest = json_object_get(document, "scan"),
	       *at_exit = json_object_get(latest, "at_exit");
	json_t *first = json_array_get(json_object_get(document, "findings"), 0);
	bool of_leak = json_is_boolean(json_object_get(first, "reachable"));
	json_t *shown = of_leak ? json_object_get(first, "scan") : latest;
	json_t *lost_sites = json_object_get(shown, "lost_sites");

	if (!json_is_object(latest))
		return;
	print_retainers(page, json_object_get(of_leak ? first : shown, "retainers"),
			of_leak ? 0 : hw_number_in(document, "rss_bytes") / 50);
	/* A runtime loses a few blocks of its own, which are nothing beside a leak that is held. */
	if (!of_leak || hw_number_in(first, "lost_bytes") > 0)
		hw_print_sites(page, "Lost",
			       json_array_size(lost_sites) || of_leak
				       ? lost_sites
				       : json_object_get(at_exit, "lost_sites"),
			       TOP_LOST_SITES);
	/* The leak's own lines have said what its scan found. */
	if (!of_leak) {
		hw_print_paragraph(page, "Scan", hw_text_in(shown, "summary"));
		if (strcmp(hw_text_in(shown, "occasion"), "exit") != 0)
			hw_print_paragraph(page, "", hw_text_in(at_exit, "summary"));
	}
	hw_print_paragraph(page, of_leak ? "Scan" : "", hw_text_in(latest, "pause_summary"));
}
