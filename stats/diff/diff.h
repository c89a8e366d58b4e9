/* stats/diff/diff.h: what changed from one run to another, and what became of the problem. */
#pragma once
#include "stats/verdict/family.h"

/* Everything that comes in pairs is indexed by this. */
enum hw_side {
	HW_BEFORE,
	HW_AFTER,
	HW_SIDES
};

struct hw_diff_run {
	const struct hw_profile *profile;
	const struct hw_verdict *verdict;
	struct hw_family_size family; /* may be empty for a process that has no relatives */
	double others_share;          /* of its growth, that relatives add at the same site */
};

/* What makes two runs comparable. */
enum hw_basis {
	HW_BASIS_OPERATIONS, /* both counted them */
	HW_BASIS_WHOLE_RUNS, /* both did the same work, at whatever speed */
	HW_BASIS_AGE,
	HW_BASES
};

/* The ledger's terms come first, as hw_term. */
enum hw_measure {
	HW_MEASURE_RSS = HW_TERMS,
	HW_MEASURE_PEAK,
	HW_MEASURE_GROWTH, /* bytes per second; the fair figures are at the first run's pace */
	HW_MEASURE_CPU,    /* seconds */
	HW_MEASURE_ALLOCATIONS,
	HW_MEASURES
};

enum hw_outcome {
	HW_OUTCOME_GONE,
	HW_OUTCOME_SMALLER,
	HW_OUTCOME_MOVED,
	HW_OUTCOME_UNCHANGED,
	HW_OUTCOME_WORSE,
	HW_OUTCOME_NEW,
	HW_OUTCOME_INCONCLUSIVE,
	HW_OUTCOMES
};

/* As they stand in JSON. */
extern const char *const hw_basis_names[HW_BASES];
extern const char *const hw_outcome_names[HW_OUTCOMES];
const char *hw_measure_name(unsigned measure);

struct hw_change {
	double measured[HW_SIDES]; /* at each window's end */
	double fair[HW_SIDES];     /* after equal work, and averaged if it swings */
	double error;              /* two runs of one program may differ by this much */
};

static inline double hw_change_measured(const struct hw_change *change)
{
	return change->measured[HW_AFTER] - change->measured[HW_BEFORE];
}

static inline double hw_change_fair(const struct hw_change *change)
{
	return change->fair[HW_AFTER] - change->fair[HW_BEFORE];
}

/* The fair change, or 0 if it is within the error. */
static inline double hw_change_sure(const struct hw_change *change)
{
	double fair = hw_change_fair(change);

	return fair > change->error || -fair > change->error ? fair : 0;
}

struct hw_class_change {
	double size;
	struct hw_change live, waste;
};

struct hw_site_change {
	const struct hw_site *sites[HW_SIDES]; /* NULL in a run that lacks it */
	struct hw_change live, pinned;
	/* For a site that only one run has: its double in the other, if it looks renamed. */
	const struct hw_site *twin;
};

/* A site in a finding, or the finding itself where it names none. */
struct hw_place {
	const struct hw_finding *finding;
	const struct hw_site *site;
};

struct hw_shift {
	double left, arrived;     /* summed over the places that lost, and those that gained */
	struct hw_place from, to; /* the greatest of each; with no finding if there is none */
	bool renamed;             /* `to` looks like `from` under a new name */
	bool inlined;             /* one of them calls the other */
};

enum hw_judged {
	HW_JUDGED_NOTHING,
	HW_JUDGED_RSS,
	HW_JUDGED_LEVEL,
	HW_JUDGED_GROWTH
};

/* What became of the first run's problem, or else of RSS. */
struct hw_judgement {
	enum hw_judged of;
	enum hw_outcome outcome; /* by `size` alone; the diff's weighs the rest too */
	const struct hw_finding *finding,
		*plateau; /* the problem; the cache that replaced its growth */
	struct hw_change size;
	struct hw_shift
		shift; /* `from` is where the problem was, and `to` where it rose or is left */

	/* A level fell in terms of the ledger, and some of that may have entered another. */
	bool left_ledger, only_displaced;
	enum hw_term riser;
	double displaced_bytes;
};

/* What a reader must know to trust the comparison. */
struct hw_caveats {
	double shared_seconds;
	double pace_factor; /* after over before, in the basis's own terms; 1 unless it is notable
			     */
	bool saved_slab_waste, allocators_differ;
	bool unmatched[HW_SIDES]; /* its main site has no name, and the builds differ */
};

struct hw_diff {
	struct hw_diff_run runs[HW_SIDES];
	enum hw_basis basis;
	double operations[HW_SIDES];  /* 0 without a counter */
	double operations_per_second; /* of the first run, on HW_BASIS_OPERATIONS */

	enum hw_outcome outcome;
	enum hw_cause problem; /* what the outcome is of; HW_HEALTHY for RSS as a whole */
	double removed_share;  /* of the problem, up to 1; negative if it grew */
	struct hw_judgement judgement;
	const struct hw_finding *arrival; /* a problem that only the second run has */
	bool lost_its_bound;              /* that is the first run's cache, as a leak */
	struct hw_caveats caveats;

	struct hw_change measures[HW_MEASURES];
	struct hw_change family_bytes, family_peak;

	/* Sure changes first, and the largest first among them. */
	struct hw_class_change classes[HW_CLASSES];
	struct hw_site_change *sites;
	size_t class_count, site_count;

	struct hw_site *site_lists[HW_SIDES]; /* what `sites` points into */
	struct hw_agreed_profile
		*agreed[HW_SIDES]; /* what they are of, if not the runs' own profiles */
};

/* What the runs point to must outlive the diff. Returns 0 or -ENOMEM; free it either way. */
int hw_diff_build(struct hw_diff *diff, const struct hw_diff_run runs[HW_SIDES]);
void hw_diff_free(struct hw_diff *diff);

/* False if the process did not allocate through the library, so that its figures mean nothing. */
static inline bool hw_diff_run_was_recorded(const struct hw_diff_run *run)
{
	return run->profile->recording->facts[HW_FACT_BYPASSED] == HW_BYPASS_NONE &&
	       !hw_profile_is_opaque(run->profile);
}

static inline bool hw_diff_has_family(const struct hw_diff *diff)
{
	return diff->runs[HW_BEFORE].family.count > 1 || diff->runs[HW_AFTER].family.count > 1;
}

/* The work is shared among another number of processes, so that one's size says little. */
static inline bool hw_diff_is_regrouped(const struct hw_diff *diff)
{
	return diff->runs[HW_BEFORE].family.present_count !=
	       diff->runs[HW_AFTER].family.present_count;
}

/* What surely changed in the families and shows in no pair: their bytes, their peak, or NULL. */
const struct hw_change *hw_diff_family_change(const struct hw_diff *diff);
