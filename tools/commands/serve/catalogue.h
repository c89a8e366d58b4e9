/* tools/commands/serve/catalogue.h: the recordings that are served, each with what was last read
 * from it. */
#pragma once
#include <jansson.h>
#include <sys/stat.h>

#include "tools/commands/export/metrics.h"
#include "tools/relatives.h"
#include "tools/worker.h"

#define HW_JOB_LIMIT_SECONDS 120

struct hw_entry {
	char *path;
	char id[17]; /* what a request calls it: a hash of the path */

	/* Once it has been tried, it has either a problem or the other two. */
	char *problem;
	char *metrics;   /* from hw_metrics_measure */
	json_t *summary; /* the verdict's `process`, with a few of its other fields */

	struct stat status; /* as it was last seen to change */
	struct hw_kin kin;
	bool is_member; /* another entry judges its family, so it is read alone */
	enum hw_locks locks;
	bool was_locked, stale, busy, dropped;
	double rested_seconds; /* it is not read again before then */
};

struct hw_catalogue {
	const struct hw_query *query;
	size_t most; /* the others, which were written longest ago, are omitted */

	struct hw_entry **entries; /* by path */
	size_t count, omitted_count;
	struct hw_pool pool; /* for the caller to advance */
	json_t *warned;
};

/* Call it once `most` is set. */
void hw_catalogue_begin(struct hw_catalogue *catalogue, const struct hw_query *query);
/* Looks for recordings again, and begins to read those that have changed. */
void hw_catalogue_refresh(struct hw_catalogue *catalogue);

/* How to read it. */
static inline struct hw_query hw_entry_query(const struct hw_catalogue *catalogue,
					     const struct hw_entry *entry)
{
	struct hw_query query = *catalogue->query;

	query.path = entry->path;
	query.path_count = 1;
	query.locks = entry->locks;
	return query;
}

static inline bool hw_entry_is_active(const struct hw_entry *entry)
{
	return json_is_true(json_object_get(entry->summary, "active"));
}
