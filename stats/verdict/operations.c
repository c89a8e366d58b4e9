/* What the program's own count of operations adds: whether growth follows them, or the clock. */
#include <math.h>

#include "stats/verdict/inquiry.h"

struct line {
	double slope, unexplained;
};

/* Least squares, from the end of the warm-up. */
static struct line fit_to(const struct hw_series *series, const double *x)
{
	double count = (double)(series->count - series->warm), mean_x = 0, mean_y = 0, xx = 0,
	       xy = 0, yy = 0;

	for (size_t i = series->warm; i < series->count; i++) {
		mean_x += x[i] / count;
		mean_y += series->bytes[i] / count;
	}
	for (size_t i = series->warm; i < series->count; i++) {
		xx += pow(x[i] - mean_x, 2);
		xy += (x[i] - mean_x) * (series->bytes[i] - mean_y);
		yy += pow(series->bytes[i] - mean_y, 2);
	}
	/* No fit counts as better than sampling noise allows. */
	return xx > 0 && yy > 0 ? (struct line){ xy / xx, fmax(1 - xy * xy / xx / yy, 0.002) }
				: (struct line){ 0, 1 };
}

void hw_pace_by_operations(const struct hw_profile *profile, const struct hw_series *series,
			   struct hw_finding *leak)
{
	double operations[HW_MAX_POINTS];
	size_t last = series->count - 1;

	for (size_t i = 0; i <= last; i++)
		operations[i] = profile->points[i]->operations;
	if (operations[last] <= operations[series->warm])
		return;

	struct line by_work = fit_to(series, operations),
		    by_clock = fit_to(series, series->seconds);
	if (HW_STANDARD_ERRORS * by_clock.unexplained < by_work.unexplained) {
		leak->live.pacer = HW_PACER_CLOCK;
		return;
	}
	if (HW_STANDARD_ERRORS * by_work.unexplained < by_clock.unexplained)
		leak->live.pacer = HW_PACER_OPERATIONS;
	leak->bytes_per_operation =
		by_work.unexplained < HW_MATERIAL_SHARE && by_work.slope > 0
			? by_work.slope
			: leak->bytes / (operations[last] - operations[series->warm]);
}
