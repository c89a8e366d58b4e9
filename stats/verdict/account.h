/*
 * stats/verdict/account.h: why an account of live bytes grew. A leak, a rising load and a filling
 * cache can draw the same curve, so the ages of its blocks decide, where they are known.
 */
#pragma once
#include "stats/verdict/finding.h"

struct hw_account {
	const struct hw_series *series;
	const struct hw_ages *ages; /* NULL if there are none */
	double oldest_seconds;      /* the age of its oldest block; 0 if it is not known */
	double survey_seconds;      /* when that was */
	bool is_buffers;            /* most of it is one block, or blocks that realloc made */
	bool blocks_enlarge;        /* they are no more than at the warm-up, but twice the size */
};

struct hw_growth {
	enum hw_cause cause; /* a leak, a cache, the workload, or healthy */
	enum hw_kind kind;
	struct hw_trend trend;
	double kept_bytes; /* since the warm-up, whether or not they stand out from the noise */
	bool aged;         /* its ages could be judged */
	double first_rate, last_rate; /* of the work, if the load is the cause */
};

/* A cache that had filled before this leak was judged. */
struct hw_growth hw_cache_beside(const struct hw_trend *leak, enum hw_kind kind, double bytes);
void hw_account_judge(const struct hw_account *account, double least_bytes,
		      struct hw_growth *growth);
