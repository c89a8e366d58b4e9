#include "stats/verdict/working_time.h"

#include <math.h>

#include "stats/verdict/parameters.h"

double hw_share_of_step(const double *clock, size_t from, size_t to, size_t point)
{
	return clock && clock[to] > clock[from]
		       ? (clock[point] - clock[point - 1]) / (clock[to] - clock[from])
		       : 1;
}

/* A process that serves from a full cache may allocate nothing, but it does not merely poll. */
static bool computes_on(const struct hw_series *series, size_t first, size_t last)
{
	const double *time = series->seconds, *cpu = series->cpu_seconds;
	size_t end = series->count - 1;

	return cpu && hw_pace_after(time, cpu, first, last, end) > HW_SUSTAINED_RATIO &&
	       cpu[end] - cpu[last] > (time[end] - time[last]) * HW_IDLE_SHARE / 2;
}

void hw_working_time(const struct hw_series *series, const double *floor, size_t first, size_t last,
		     double *working)
{
	const double *time = series->seconds, *work = series->work, *cpu = series->cpu_seconds;
	double seconds = time[last] - time[first];
	size_t end = series->count - 1;
	bool computes = computes_on(series, first, last);
	/* CPU time alone cannot tell a pause in the load from a load that is complete. */
	bool has_slackened = (!work || work[end] <= work[first]) && cpu &&
			     hw_pace_after(time, cpu, first, last, end) < HW_EPISODE_RATE_SHARE;

	working[0] = 0;
	for (size_t point = 1; point < series->count; point++) {
		double step = time[point] - time[point - 1], worked = step;

		/* A script may work through a pause in its rise, and free nothing that is seen. */
		if (work && work[last] > work[first] && !computes)
			worked = fmax(hw_share_of_step(work, first, last, point),
				      series->is_swept && point <= last
					      ? hw_share_of_step(cpu, first, last, point)
					      : 0) *
				 seconds / HW_IDLE_SHARE;
		else if (has_slackened && point > last)
			worked = step * HW_EPISODE_RATE_SHARE;
		/* A rise is work too, whatever is freed meanwhile. */
		if (point <= last)
			worked =
				fmax(worked, hw_share_of_step(floor, first, last, point) * seconds);
		working[point] = working[point - 1] + fmax(fmin(worked, step), 0);
	}
}

/* Timers and polling also free blocks and take CPU time, so a fall in either leaves a doubt. */
bool hw_may_have_idled(const struct hw_series *series, size_t first, size_t last)
{
	const double *time = series->seconds, *work = series->work, *cpu = series->cpu_seconds;
	size_t end = series->count - 1;

	if (!cpu || cpu[end] <= cpu[first])
		return false;
	return work ? fmin(hw_pace_after(time, work, first, last, end),
			   hw_pace_after(time, cpu, first, last, end)) < HW_EPISODE_RATE_SHARE
		    : !computes_on(series, first, last);
}
