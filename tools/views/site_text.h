/* tools/views/site_text.h: a site on one line. */
#pragma once
#include "stats/sites.h"
#include "tools/analysis.h"
#include "tools/views/text.h"

/* Its function and place, and as many of its callers as the line has room for. Ends the line. */
void hw_print_site(struct hw_page *page, const struct hw_analysis *analysis,
		   const struct hw_site *site);
/* Its whole stack, a call to a line. */
void hw_print_stack(struct hw_page *page, const struct hw_analysis *analysis,
		    const struct hw_site *site, int indent);
