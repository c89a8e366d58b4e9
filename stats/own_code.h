/* stats/own_code.h: tells a program's own code from its dependencies'. */
#pragma once
#include "stats/sites.h"

/* The innermost call in the program's own code, from a site outwards; or NULL. */
const struct hw_call *hw_own_call_of(const struct hw_attribution *attribution,
				     const struct hw_site *site);
/* The dependency's outermost call beneath that one, with a name if any has. NULL if the site is the
 * program's own. */
const struct hw_call *hw_entry_call_of(const struct hw_attribution *attribution,
				       const struct hw_site *site);
