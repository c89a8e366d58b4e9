#include "traffic.h"

#include <math.h>

#include "draw.h"
#include "run.h"

size_t traffic_due_evenly(struct traffic *traffic, double per_run)
{
	double progress = run_progress();

	traffic->owed += (progress - traffic->progress) * per_run;
	traffic->progress = progress;

	size_t due = (size_t)traffic->owed;

	traffic->owed -= (double)due;
	return due;
}

size_t traffic_due(struct traffic *traffic, double per_run)
{
	/* It wanders, but is pulled back, so that the total stays near what was asked for. */
	traffic->mood = fmax(-1, fmin(1, 0.95 * traffic->mood + draw_real(-0.2, 0.2)));
	return traffic_due_evenly(traffic, per_run * (1 + traffic->mood));
}
