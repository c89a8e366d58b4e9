/* tools/commands/export/pprof.h: one or more analyses as a gzipped pprof profile. It is never
 * freed. */
#pragma once
#include "tools/commands/export/samples.h"

struct hw_pprof;

struct hw_pprof_shape {
	enum hw_value first, last; /* the values that it holds */
	enum hw_value shown_first;
	bool with_wrappers;
	/* It is one of a series: it is dated now, and its allocations are counters. */
	bool is_scraped;
};

struct hw_pprof *hw_pprof_new(const struct hw_pprof_shape *shape);
/* Copies all that it needs, so the analysis may then be freed. */
void hw_pprof_add(struct hw_pprof *pprof, const struct hw_analysis *analysis);
void hw_pprof_write(FILE *out, struct hw_pprof *pprof);
