/* The figures of the JavaScript heaps. */
#include <math.h>

#include "stats/verdict/rules.h"

/* Pages that V8 keeps for reuse or for its collector, and leaves out of its own figure. */
#define UNCOUNTED_BYTES (12 * HW_MIB)
#define UNCOUNTED_SHARE 0.15
/* V8's limit includes the young generation's room, which no retained object can use. */
#define YOUNG_RESERVE_BYTES (48 * HW_MIB)
#define FULL_SHARE 0.8
/* Bytecode, feedback and machine code, which V8 goes on making long after the start. */
#define WARM_UP_BYTES (3 * HW_MIB)

static void take_levels(struct hw_script *script, const uint64_t *gauges)
{
	script->heaps = (double)gauges[HW_GAUGE_MANAGED_HEAP_COUNT];
	script->used_bytes = (double)gauges[HW_GAUGE_MANAGED_USED];
	script->resident_bytes = (double)gauges[HW_GAUGE_MANAGED_RESIDENT];
	script->limit_bytes = (double)gauges[HW_GAUGE_MANAGED_LIMIT];
	script->retained_bytes = (double)gauges[HW_GAUGE_MANAGED_RETAINED];
	script->external_bytes = (double)gauges[HW_GAUGE_MANAGED_EXTERNAL];
	script->new_bytes = (double)gauges[HW_GAUGE_MANAGED_NEW_SPACE];
	script->old_bytes = (double)gauges[HW_GAUGE_MANAGED_OLD_SPACE];
	script->code_bytes = (double)gauges[HW_GAUGE_MANAGED_CODE_SPACE];
	script->large_bytes = (double)gauges[HW_GAUGE_MANAGED_LARGE_SPACE];
	script->longest_pause_seconds = (double)gauges[HW_GAUGE_MANAGED_LONGEST_PAUSE_US] / 1e6;
	script->longest_delay_seconds = (double)gauges[HW_GAUGE_MANAGED_LONGEST_DELAY_US] / 1e6;
}

static double since(const uint64_t *start, const uint64_t *end, enum hw_gauge gauge)
{
	return fmax((double)end[gauge] - (double)start[gauge], 0);
}

static void take_changes(struct hw_script *script, const uint64_t *start, const uint64_t *end,
			 double seconds)
{
	script->bytes_per_second = since(start, end, HW_GAUGE_MANAGED_ALLOCATED) / seconds;
	script->minor_count = since(start, end, HW_GAUGE_MANAGED_MINOR_COUNT);
	script->major_count = since(start, end, HW_GAUGE_MANAGED_MAJOR_COUNT);
	script->prompted_count = since(start, end, HW_GAUGE_MANAGED_PROMPTED_COUNT);
	script->minor_pause_seconds = since(start, end, HW_GAUGE_MANAGED_MINOR_PAUSE_US) / 1e6;
	script->major_pause_seconds = since(start, end, HW_GAUGE_MANAGED_MAJOR_PAUSE_US) / 1e6;
	script->pause_share =
		fmin((script->minor_pause_seconds + script->major_pause_seconds) / seconds, 1);
}

static void replay_points(const struct hw_profile *profile, struct hw_replay *replay,
			  uint64_t start[HW_GAUGES], struct hw_script *script)
{
	const uint64_t *gauges = replay->gauges;
	uint64_t collections = 0, allocated_bytes = 0;
	double collected_seconds = profile->point_seconds[0], external_bytes = INFINITY;

	for (size_t snapshot = 0, point = 0; point < profile->point_count; snapshot++) {
		hw_replay_next(replay);
		if (snapshot != profile->points[point]->number)
			continue;
		if (point == 0)
			memcpy(start, gauges, sizeof replay->gauges);
		else
			script->mean_delay_seconds +=
				(double)gauges[HW_GAUGE_MANAGED_MEAN_DELAY_US] / 1e6 *
				(replay->seconds - profile->point_seconds[point - 1]);

		bool collected = point > 0 && gauges[HW_GAUGE_MANAGED_MAJOR_COUNT] != collections;
		collections = gauges[HW_GAUGE_MANAGED_MAJOR_COUNT];
		collected_seconds = collected ? replay->seconds : collected_seconds;
		if (point >= profile->warm_point)
			external_bytes =
				fmin(external_bytes, (double)gauges[HW_GAUGE_MANAGED_EXTERNAL]);
		script->collected[point] = collected;
		script->read[point] =
			collected || gauges[HW_GAUGE_MANAGED_ALLOCATED] != allocated_bytes;
		allocated_bytes = gauges[HW_GAUGE_MANAGED_ALLOCATED];
		/* The bytes retained are of one moment only for one heap. */
		script->heap_bytes[point++] =
			(double)gauges[collected && gauges[HW_GAUGE_MANAGED_HEAP_COUNT] == 1
					       ? HW_GAUGE_MANAGED_RETAINED
					       : HW_GAUGE_MANAGED_USED];
	}
	script->unproven_seconds = replay->seconds - collected_seconds;
	script->external_rise_bytes = script->external_bytes - external_bytes;
}

static bool is_at_limit(const struct hw_profile *profile, const struct hw_script *script)
{
	return profile->recording->ending == HW_ENDED_CUT &&
	       hw_profile_last(profile)->number + 1 == profile->recording->snapshot_count &&
	       script->retained_bytes > FULL_SHARE * fmax(script->limit_bytes - YOUNG_RESERVE_BYTES,
							  script->limit_bytes / 3);
}

void hw_measure_script(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_script *script = &inquiry->verdict->script;
	double seconds = fmax(inquiry->seconds, 1e-3);
	uint64_t start[HW_GAUGES] = { 0 };
	struct hw_replay replay;

	if (!profile->end.gauges[HW_GAUGE_MANAGED_HEAP_COUNT])
		return;
	script->known = hw_replay_begin(&replay, profile->recording) == 0;
	if (script->known) {
		take_levels(script, profile->end.gauges);
		script->at_limit = is_at_limit(profile, script);
		replay_points(profile, &replay, start, script);
		take_changes(script, start, profile->end.gauges, seconds);
		script->mean_delay_seconds /= seconds;
	}
	hw_replay_free(&replay);
}

double hw_script_explained_bytes(const struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct hw_script *script = &inquiry->verdict->script;
	double resident_bytes = 0;

	/* The census and V8's figure are of different moments, between which the heap may shrink.
	 */
	for (size_t point = profile->point_count * 3 / 4; point < profile->point_count; point++)
		resident_bytes =
			fmax(resident_bytes, profile->points[point]->managed_resident_bytes);
	/* Nor does V8 answer while it copies a large table into one of twice the size. */
	resident_bytes += 2 * script->large_bytes;
	return fmin(resident_bytes * (1 + UNCOUNTED_SHARE) + script->heaps * UNCOUNTED_BYTES,
		    (double)inquiry->ledger[HW_OTHER_ANONYMOUS]);
}

double hw_least_growth_bytes(const struct hw_inquiry *inquiry)
{
	return fmax(hw_least_leak_bytes(inquiry),
		    inquiry->verdict->script.known ? WARM_UP_BYTES : 0);
}

bool hw_call_is_script(const struct hw_recording *recording, const struct hw_call *call)
{
	return call && recording->modules[recording->frames[call->frame].module].named;
}
