#include "stats/verdict/lifetime.h"

#include <math.h>

#include "stats/verdict/parameters.h"

/* Each lifetime that is tried is shorter by this factor, down to a thousandth of the first. */
#define TRIAL_FACTOR 1.1
#define TRIALS 72

/* The squares that are left by the best line through live bytes against those younger than this. */
static double misfit(const struct hw_series *series, double lifetime)
{
	const double *time = series->seconds;
	double seconds = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

	for (size_t point = series->warm + 1, birth = 0; point < series->count; point++) {
		double born = time[point] - lifetime, step = time[point] - time[point - 1];

		while (birth + 1 < point && time[birth + 1] <= born)
			birth++;

		double way =
			fmax(born - time[birth], 0) / fmax(time[birth + 1] - time[birth], 1e-9);
		double young = hw_series_made_between(series, birth, point) -
			       way * hw_series_made_between(series, birth, birth + 1);
		seconds += step;
		x += step * young;
		y += step * series->bytes[point];
		xx += step * young * young;
		xy += step * young * series->bytes[point];
		yy += step * series->bytes[point] * series->bytes[point];
	}
	xx -= x * x / seconds;
	xy -= x * y / seconds;
	yy -= y * y / seconds;

	/* The rest of what the account makes dies much sooner. */
	double share = fmin(fmax(xy / fmax(xx, 1), 0), 1);
	return yy - 2 * share * xy + share * share * xx;
}

double hw_fit_lifetime(const struct hw_series *series)
{
	size_t last = series->count - 1;
	double window = series->seconds[last] - series->seconds[0], best = INFINITY;

	/* A few points fit anything, and so do a few frees. */
	if (last < series->warm + HW_LEAST_SNAPSHOTS ||
	    series->freed_bytes[last] - series->freed_bytes[series->warm] < series->bytes[last] / 4)
		return INFINITY;

	double least = HW_BOUNDED_MISFIT * misfit(series, window);
	for (int trial = 0; trial < TRIALS; trial++) {
		double lifetime = HW_LONGEST_LIFE_SHARE * window / pow(TRIAL_FACTOR, trial);
		double squares = misfit(series, lifetime);

		if (squares < least) {
			least = squares;
			best = lifetime;
		}
	}
	return best;
}
