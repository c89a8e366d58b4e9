/*
 * Until a full collection, garbage and a leak look the same. That holds for malloc's blocks too,
 * where an object owns them. So in Node.js the rules judge series from which garbage is taken out.
 */
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/rules.h"

/* How much of the window, at least, shows what share of the last rise will survive. */
#define TELLING_SHARE 0.1
/* And how much shows a call site's part in the latest growth. */
#define RECENT_SHARE 0.3
#define TORRENT_TURNS 4

/* The points from one full collection to the next. */
struct cycle {
	size_t first, past;
	double rise_bytes, kept_bytes, tooth_bytes;
};

static size_t find_cycles(const struct hw_script *script, const struct hw_series *series,
			  struct cycle *cycles)
{
	size_t count = 0;

	for (size_t point = series->warm; point < series->count; point++) {
		if (count == 0 || script->collected[point])
			cycles[count++] = (struct cycle){ .first = point };
		cycles[count - 1].past = point + 1;
	}
	return count;
}

/* What a minor collection freed was garbage too. Snapshots miss the bottom of such teeth. */
static void level_teeth(struct hw_series *series, struct cycle *cycle)
{
	double *y = series->bytes, tooth_bytes = 0;

	for (size_t point = cycle->past - 1; point-- > cycle->first;) {
		tooth_bytes = fmax(tooth_bytes, y[point] - y[point + 1]);
		y[point] = fmin(y[point], y[point + 1]);
	}
	for (size_t point = cycle->first; point < cycle->past; point++)
		series->variance[point] +=
			pow(tooth_bytes / (double)(cycle->past - cycle->first + 1), 2);
	cycle->rise_bytes = y[cycle->past - 1] - y[cycle->first];
	cycle->tooth_bytes = tooth_bytes;
}

static void scale_rise(struct hw_series *series, const struct cycle *cycle, double share)
{
	double *y = series->bytes;

	for (size_t point = cycle->first + 1; point < cycle->past; point++)
		y[point] = y[cycle->first] + share * (y[point] - y[cycle->first]);
}

/* Under teeth that dwarf it, the shape of a rise cannot be seen, and is taken to be straight. */
static void straighten(struct hw_series *series, const struct cycle *cycle,
		       const struct cycle *model)
{
	const double *t = series->seconds;
	double pace = fmax(model->kept_bytes, 0) / fmax(t[model->past] - t[model->first], 1e-6);

	if (cycle->tooth_bytes <= 2 * fabs(model->kept_bytes))
		return;
	for (size_t point = cycle->first + 1; point < cycle->past; point++)
		series->bytes[point] =
			series->bytes[cycle->first] +
			fmin(pace * (t[point] - t[cycle->first]), 2 * fmax(model->kept_bytes, 0));
}

/* The deepest fall of a series whose bytes turn over many times; otherwise 0. */
static double tooth_of_torrent(const struct hw_series *series)
{
	size_t last = series->count - 1;
	double most_bytes = 0, tooth_bytes = 0;

	for (size_t point = series->warm; point <= last; point++) {
		most_bytes = fmax(most_bytes, series->bytes[point]);
		tooth_bytes = fmax(tooth_bytes, most_bytes - series->bytes[point]);
	}
	return series->freed_bytes[last] - series->freed_bytes[series->warm] >
			       TORRENT_TURNS * most_bytes
		       ? tooth_bytes
		       : 0;
}

/* Snapshots meet such teeth at any height, and a few bottoms may rise in a row by chance. */
static void follow_bottoms(struct hw_series *series, double tooth_bytes)
{
	const double *t = series->seconds;
	double reach_seconds = TELLING_SHARE * (t[series->count - 1] - t[0]);

	for (size_t point = series->count; point-- > 0;) {
		for (size_t earlier = point;
		     earlier-- > series->warm && t[point] - t[earlier] <= reach_seconds;)
			series->bytes[point] = fmin(series->bytes[point], series->bytes[earlier]);
		series->variance[point] += pow(tooth_bytes / 5, 2);
	}
}

/* Negative if nothing rose before the last cycle. */
static double latest_share(const struct hw_series *series, const struct cycle *cycles, size_t last)
{
	const double *t = series->seconds;
	double rise = 0, kept = 0, least_seconds = TELLING_SHARE * (t[series->count - 1] - t[0]);

	for (size_t i = last; i-- > 0;) {
		rise += cycles[i].rise_bytes;
		kept += cycles[i].kept_bytes;
		if (rise > 0 && t[cycles[last].first] - t[cycles[i].first] >= least_seconds)
			break;
	}
	return rise > 0 && rise >= cycles[last].rise_bytes / 20 ? fmin(fmax(kept / rise, 0), 1)
								: -1;
}

double hw_script_sweep(const struct hw_script *script, struct hw_series *series, bool trusted)
{
	struct cycle cycles[HW_MAX_POINTS];
	size_t count = find_cycles(script, series, cycles);
	double *y = series->bytes;

	if (count == 0)
		return 0;

	double tooth_bytes = tooth_of_torrent(series);
	if (tooth_bytes > 0)
		follow_bottoms(series, tooth_bytes);
	for (struct cycle *cycle = cycles; cycle < cycles + count; cycle++)
		level_teeth(series, cycle);
	for (struct cycle *cycle = cycles; cycle + 1 < cycles + count; cycle++) {
		cycle->kept_bytes = y[cycle->past] - y[cycle->first];
		cycle->rise_bytes = fmax(cycle->rise_bytes, cycle->kept_bytes);
		if (cycle->kept_bytes < cycle->rise_bytes)
			scale_rise(series, cycle,
				   fmax(cycle->kept_bytes, 0) / fmax(cycle->rise_bytes, 1));
		straighten(series, cycle, cycle);
	}

	double share = latest_share(series, cycles, count - 1);
	scale_rise(series, &cycles[count - 1], share >= 0 ? share : trusted);
	if (count > 1)
		straighten(series, &cycles[count - 1], &cycles[count - 2]);
	return share >= 0 || trusted ? 0 : fmax(cycles[count - 1].rise_bytes - tooth_bytes, 0);
}

double hw_script_sweep_heaps(const struct hw_script *script, struct hw_series *heaps)
{
	memcpy(heaps->bytes, script->heap_bytes, sizeof heaps->bytes);

	double unproven_bytes = hw_script_sweep(script, heaps, false);
	/* One heap's bottom is known at each full collection, but for what was in flight just then.
	 */
	double highest = 0, fall = 0;
	for (size_t point = heaps->warm; point < heaps->count; point++) {
		highest = script->collected[point] ? fmax(highest, script->heap_bytes[point])
						   : highest;
		fall = script->collected[point] ? fmax(fall, highest - script->heap_bytes[point])
						: fall;
	}
	for (size_t point = 0; script->heaps == 1 && point < heaps->count; point++)
		heaps->variance[point] = pow(fall / 4, 2);
	return unproven_bytes;
}

static double share_of_rise(const struct hw_series *part, const struct hw_series *whole,
			    size_t from, size_t to)
{
	double rise = whole->bytes[to] - whole->bytes[from];

	return rise > 0 ? fmax(part->bytes[to] - part->bytes[from], 0) / rise : 0;
}

/* Readings may be seconds apart. Between them, and since the last, a call site rises as the heaps
 * do. */
static void fill_in(const struct hw_script *script, const struct hw_series *heaps,
		    struct hw_series *series)
{
	const double *t = series->seconds, *whole = heaps->bytes;
	double *y = series->bytes;

	for (size_t from = series->warm, to; from + 1 < series->count; from = to) {
		for (to = from + 1; to < series->count && !script->read[to] && y[to] == y[from];)
			to++;

		bool last = to == series->count;
		size_t before =
			hw_series_point_at(series, t[from] - RECENT_SHARE * (t[from] - t[0]));
		double share = last ? fmin(share_of_rise(series, heaps, before, from), 1)
				    : share_of_rise(series, heaps, from, to);
		for (size_t point = from + 1; point < to; point++)
			y[point] = fmin(y[from] + share * fmax(whole[point] - whole[from], 0),
					last ? INFINITY : fmax(y[to], y[from]));
	}
}

/* Then its dips are the estimate's noise, and no garbage. */
static bool frees_next_to_nothing(const struct hw_series *series)
{
	size_t last = series->count - 1;

	return series->freed_bytes[last] - series->freed_bytes[series->warm] <
	       (series->bytes[last] - series->bytes[series->warm]) / 20;
}

uint8_t *hw_script_holdings(const struct hw_profile *profile)
{
	uint8_t *holdings = calloc(profile->attribution->call_site_count + 1, sizeof *holdings);

	for (size_t i = 0; holdings && i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_recorded_bucket *bucket = &profile->recording->buckets[id];

		if (hw_call_is_script(profile->recording,
				      profile->attribution->call_of_stack[bucket->stack]))
			holdings[hw_profile_call_site_of(profile, id)] |=
				bucket->memory_kind == HW_MEMORY_MANAGED ? HW_HOLDS_OBJECTS
									 : HW_HOLDS_BUFFERS;
	}
	return holdings;
}

struct hw_call_site_series *hw_script_sweep_call_sites(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_script *script = &inquiry->verdict->script;
	struct hw_call_site_series *call_sites =
		calloc(profile->call_site_count + 1, sizeof *call_sites);
	uint8_t *holdings = hw_script_holdings(profile);
	struct hw_series heaps;

	if (!call_sites || !holdings) {
		free(call_sites);
		free(holdings);
		return NULL;
	}
	hw_profile_series(profile, &heaps);
	hw_script_sweep_heaps(script, &heaps);
	for (size_t i = 0; i < profile->call_site_count; i++) {
		call_sites[i] = profile->call_sites[i];
		double unproven_bytes = hw_script_sweep(script, &call_sites[i].series,
							!holdings[call_sites[i].call_site]);
		if (unproven_bytes == 0 && frees_next_to_nothing(&profile->call_sites[i].series))
			call_sites[i] = profile->call_sites[i];
		if (holdings[call_sites[i].call_site] == HW_HOLDS_OBJECTS)
			fill_in(script, &heaps, &call_sites[i].series);
	}
	free(holdings);
	return call_sites;
}

double hw_script_sweep_total(const struct hw_script *script, struct hw_series *total)
{
	struct hw_series heaps = { .count = total->count,
				   .warm = total->warm,
				   .seconds = total->seconds };
	double unproven_bytes =
		hw_script_sweep_heaps(script, &heaps) +
		hw_script_sweep(script, total, script->external_rise_bytes < HW_MIB);

	hw_series_add(total, &heaps, 1);
	return unproven_bytes;
}
