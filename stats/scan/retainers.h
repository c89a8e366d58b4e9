/* stats/scan/retainers.h: a scan's links, as chains from a variable to the sites that it holds. */
#pragma once
#include "stats/scan/scans.h"
#include "stats/sites.h"
#include "stats/verdict/mappings.h"

#define HW_RETAINERS 5
#define HW_CHAIN_STEPS 8

/* All of one site's blocks that a root holds. */
struct hw_step {
	const struct hw_call *call; /* NULL if it has no stack, or is out of focus */
	struct hw_amount amount;
	bool direct; /* the step before points to it; else some are left out between them */
};

struct hw_retainer {
	enum hw_root root;
	const struct hw_call *name; /* its variable, or the call that mapped it; or NULL */
	enum hw_runtime runtime;    /* whose heap the mapping is */
	struct hw_amount held;      /* of the sites that were asked about */
	double retained_bytes;      /* of every site */
	struct hw_step steps[HW_CHAIN_STEPS];
	size_t step_count; /* at least 1; the last is the site of which it holds most */
};

struct hw_retainers {
	struct hw_retainer all[HW_RETAINERS]; /* most held first */
	size_t count;
	struct hw_retainer lost; /* the way from a lost block to them; no steps if there is none */
};

struct hw_links;

/* NULL if there is no memory. Free it with free. */
struct hw_links *hw_links_read(const struct hw_profile *profile, const struct hw_scan *scan);
/* Of these sites; or, with NULL, of all. */
void hw_retainers_find(struct hw_retainers *retainers, struct hw_links *links,
		       const struct hw_site *sites, size_t site_count);
