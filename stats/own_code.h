/* stats/own_code.h: tells a program's own code from its dependencies'. */
#pragma once
#include "stats/sites.h"

/* The innermost call in the program's own code, from a site outwards; or NULL. */
const struct hw_call *hw_own_call_of(const struct hw_attribution *attribution,
				     const struct hw_site *site);
