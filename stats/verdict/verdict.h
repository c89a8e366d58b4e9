/* stats/verdict/verdict.h: why the process's memory is what it is, at the end of a window. */
#pragma once
#include "stats/sites.h"
#include "stats/verdict/outside.h"
#include "stats/verdict/retention.h"
#include "stats/verdict/script.h"
#include "stats/verdict/trend.h"

enum hw_cause {
	HW_LEAK,
	HW_CACHE,
	HW_WORKLOAD,
	HW_FRAGMENTATION,
	HW_ALLOCATOR,
	HW_NON_HEAP,
	HW_CHURN,
	HW_HEALTHY,
	HW_INCONCLUSIVE,
	HW_CAUSES
};

extern const char *const hw_cause_names[HW_CAUSES];
extern const char *const hw_shape_names[HW_SHAPES];
extern const char *const hw_confidence_names[HW_HIGH + 1];

#define HW_FINDING_SITES 10
#define HW_MAX_LINES 12
#define HW_LINE_BYTES 640

/* Sentences. They may quote names from the recording, which views must treat as such. */
struct hw_lines {
	size_t count;
	char text[HW_MAX_LINES][HW_LINE_BYTES];
};

#define HW_FINDING_LABELS 5

struct hw_label_part {
	const char *name;
	double share; /* of the finding */
};

struct hw_finding {
	enum hw_cause cause;
	enum hw_shape shape;
	enum hw_confidence confidence;
	bool growing;
	double bytes, bytes_per_second;
	double resident_bytes_per_second; /* what it is sure to add to RSS */
	double bytes_per_operation; /* 0 unless it grows or flows, and operations were counted */
	double cpu_seconds;         /* that churn costs; 0 if it was not estimated */
	struct hw_label_part labels[HW_FINDING_LABELS]; /* largest first */
	size_t label_count;
	char summary[HW_LINE_BYTES];
	struct hw_lines evidence, advice;
	struct hw_site sites[HW_FINDING_SITES]; /* a site's weight is its part in the finding */
	size_t site_count;
};

/* What a peak that has passed was made of. */
enum hw_peak_maker {
	HW_PEAK_UNSEEN,
	HW_PEAK_SITE, /* the first of its sites */
	HW_PEAK_MAPPING,
	HW_PEAK_TERM
};

struct hw_peak {
	double rss_bytes, seconds;
	bool notable; /* well above the RSS at the end */
	struct hw_site sites[HW_FINDING_SITES];
	size_t site_count;
	enum hw_peak_maker maker;
	double maker_bytes;
	enum hw_term term;
	struct hw_mapping mapping;
};

struct hw_container {
	bool known;
	double usage_bytes, page_cache_bytes, kernel_bytes, other_bytes;
	double oom_kills;
};

struct hw_limit {
	double bytes; /* 0 if there is none */
	bool from_cgroup;
	double headroom_bytes;
	double seconds_left; /* negative if nothing is growing */
};

struct hw_verdict {
	enum hw_cause cause;
	enum hw_shape shape;
	enum hw_confidence confidence;
	char summary[HW_LINE_BYTES];
	struct hw_lines evidence,
		advice;            /* for `healthy` and `inconclusive`, which have no finding */
	struct hw_site holders[3]; /* of the most live bytes */
	size_t holder_count;
	struct hw_lines notes;

	struct hw_finding findings[HW_HEALTHY]; /* largest first */
	size_t finding_count;

	const struct hw_snapshot *end;
	double from_seconds, operations;
	double virtual_bytes, pss_bytes; /* PSS is 0 if it was not read */
	double overhead_percent, samples, mean_interval_bytes;
	double least_leak_bytes_per_second; /* a slower leak would have gone unseen */
	struct hw_peak peak;
	struct hw_container container;
	struct hw_limit limit;
	struct hw_outside outside;
	struct hw_retention retention;
	struct hw_script script;
};

/* `limit_bytes` replaces the cgroup's, unless it is 0. Returns 0 or -ENOMEM. */
int hw_verdict_reach(struct hw_verdict *verdict, const struct hw_profile *profile,
		     double limit_bytes);
/* Whether a gate on these classes, a bit for each, trips. */
bool hw_verdict_trips(const struct hw_verdict *verdict, unsigned classes);
