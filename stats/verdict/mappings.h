/* stats/verdict/mappings.h: whose the memory outside the heap is. */
#pragma once
#include "stats/sites.h"
#include "stats/verdict/trend.h"

#define HW_OUTSIDE_MAPPINGS 32

/* The mappings of one kind that share an owner and a name. Bytes are resident, at the last census.
 */
struct hw_mapping {
	enum hw_memory_kind memory_kind;
	const char *name;   /* a path, or something in brackets; NULL if there is none */
	const char *path;   /* the name, if it is a path */
	uint64_t address;   /* within a mapping that has neither owner nor path; else 0 */
	bool owned;         /* if not, the site's call only repeats the name */
	bool ended;         /* the stacks of threads that ended and were never joined */
	const char *module; /* that called mmap, if it is owned */
	enum hw_runtime runtime;
	bool has_pools;           /* of that runtime, which the ledger counts as heap */
	struct hw_site site;      /* its blocks are mappings or threads */
	double late_growth_bytes; /* in the second half of the window */
	double late_growth_count;
};

/* Pages that a process shared by fork, and has since come to have for itself. */
struct hw_copying {
	bool known; /* it shared pages with a relative at the window's end */
	bool notable;
	double private_bytes, shared_bytes;
	double copied_bytes, seconds;
	double released_bytes; /* shared pages that it gave back, which its relatives take for
				  copies */
	bool gradual;          /* over several censuses, which a relative's exit is not */
	struct hw_trend trend;
};

/* A forking server's processes together, at the end. */
struct hw_workers {
	size_t workers;
	double private_bytes; /* summed */
	double shared_bytes;  /* counted once */
	double copied_bytes, seconds;

	double lasting_bytes;    /* of the copies, those that have a trend and are no relative's
				    release */
	double released_bytes;   /* the most by one worker */
	double bytes_per_second; /* 0 once the copying has stopped */
	bool is_finding;         /* in the parent's verdict */
};

struct hw_outside {
	struct hw_mapping mappings[HW_OUTSIDE_MAPPINGS]; /* largest first */
	size_t mapping_count;
	struct hw_copying copying;
	struct hw_workers family; /* empty for a worker */
};

/* "anonymous", "stack", "file" or "shared". */
const char *hw_mapping_kind(const struct hw_mapping *mapping);
/* The term of the ledger that it is part of. */
enum hw_term hw_mapping_term(const struct hw_mapping *mapping);
/*
 * All that are in focus, largest first; NULL if there is no memory. The caller frees it. Unless
 * `by_name`, a site's mappings in one term are together, under the name of the largest.
 */
struct hw_mapping *hw_mappings_list(const struct hw_profile *profile, bool by_name, size_t *count);
/* The same, and then those that have nothing resident any more. */
struct hw_mapping *hw_mappings_ever(const struct hw_profile *profile, bool by_name, size_t *count);
/* The one that a bucket is part of, among some that were listed by name; or NULL. */
const struct hw_mapping *hw_mapping_with(const struct hw_profile *profile, size_t bucket,
					 const struct hw_mapping *mappings, size_t count);
/* The one of a term that has fallen furthest from its peak. False if the term has none. */
bool hw_mapping_most_fallen(const struct hw_profile *profile, enum hw_term term,
			    struct hw_mapping *fallen);

/* The moment of the census that a moment's figures are from. */
const struct hw_snapshot *hw_census_of(const struct hw_snapshot *first,
				       const struct hw_snapshot *snapshot);
void hw_copying_of(const struct hw_snapshot *snapshots, size_t count, struct hw_copying *copying);
/* Add the workers first, then the parent. */
void hw_workers_add(struct hw_workers *family, const struct hw_copying *copying, bool is_worker);
