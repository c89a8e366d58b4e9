/* tools/views/top/panes.h: the parts of a picture as text, the same for the screen and for a pipe.
 */
#pragma once
#include "tools/commands/top/picture.h"
#include "tools/views/text.h"

/* One line: the process, and whether it still runs. */
void hw_top_print_title(struct hw_page *page, json_t *picture);
/* The verdict, RSS and the limit, then the ledger's largest terms in so many rows. */
void hw_top_print_overview(struct hw_page *page, json_t *picture, int ledger_rows);
/* A heading, then a line for each site. */
void hw_top_print_sites(struct hw_page *page, json_t *picture, enum hw_top_order order);
void hw_top_print_stack(struct hw_page *page, json_t *site);
/* Every finding, with its evidence and advice. */
void hw_top_print_findings(struct hw_page *page, json_t *picture);
