/* stats/tune/evidence.h: what one recorded run says that a setting could save. */
#pragma once
#include "stats/verdict/verdict.h"

/* Holds no pointer, so that it can be passed between processes. */
struct hw_tune_evidence {
	bool known;
	enum hw_allocator allocator;
	double rss_bytes, peak_bytes, live_bytes;
	/* Resident, at the end. Freed pages are those at the peak of RSS, if they were more. */
	double freed_page_bytes, thread_cache_bytes, metadata_bytes, slab_waste_bytes, pad_bytes,
		huge_page_bytes;
	double untrimmable_bytes; /* of the freed pages, on glibc */
	bool has_muzzy_pages, has_raised_threshold;
	double arenas; /* that threads can have used */
	double seconds;
	double teardown_share; /* of the run's time */
	enum hw_cause cause;
	bool leaks; /* the first finding is growth that no setting stops */
	bool has_own_malloc;
};

void hw_tune_evidence_gather(struct hw_tune_evidence *evidence, const struct hw_profile *profile,
			     const struct hw_verdict *verdict, double teardown_seconds);
/* The most that any setting could save. */
double hw_tune_evidence_waste_bytes(const struct hw_tune_evidence *evidence);
