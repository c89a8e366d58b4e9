/*
 * Whether what a collector leaves rose only because the load did. Its few collections fit any
 * lifetime, so it takes two other signs: little of the rise is old, and the rate rose as much.
 */
#include <math.h>
#include <sys/param.h>

#include "stats/verdict/audit.h"

/* An account with its garbage and without, and how much of it was old at the last collection. */
struct collected {
	const struct hw_series *whole, *swept;
	double kept_bytes;
};

static double mean_between(const struct hw_series *series, size_t from, size_t to)
{
	const double *time = series->seconds;
	double byte_seconds = 0;

	for (size_t point = from + 1; point <= to; point++)
		byte_seconds += (series->bytes[point - 1] + series->bytes[point]) / 2 *
				(time[point] - time[point - 1]);
	return byte_seconds / (time[to] - time[from]);
}

static double rate_between(const struct hw_series *series, size_t from, size_t to)
{
	return hw_series_made_between(series, from, to) /
	       (series->seconds[to] - series->seconds[from]);
}

/* Compares the first third of the time up to the last collection with the last third. */
static void allow_for_load(const struct hw_managed *managed, struct collected account,
			   struct hw_growth *growth)
{
	const struct hw_series *swept = account.swept;
	const double *time = swept->seconds;
	size_t warm = swept->warm,
	       last = hw_managed_collection_by(managed, swept, swept->count - 1);
	double third = (time[last] - time[warm]) / 3;
	size_t early = hw_series_point_at(swept, time[warm] + third),
	       late = hw_series_point_at(swept, time[last] - third);

	if (early <= warm || late >= last)
		return;

	double low = mean_between(swept, warm, early), high = mean_between(swept, late, last);
	double first_rate = rate_between(account.whole, warm, early),
	       last_rate = rate_between(account.whole, late, last);
	if (high - low < HW_EPISODE_RATE_SHARE * growth->trend.growth_bytes ||
	    account.kept_bytes > HW_EPISODE_RATE_SHARE * (high - low) ||
	    last_rate <= HW_LOAD_FACTOR * first_rate)
		return;

	/* A slight backlog under a rising load is young too, but outgrows its rate. */
	bool outgrows = high * first_rate >= HW_LOAD_FACTOR * low * last_rate;
	if (!outgrows || growth->cause == HW_LEAK)
		growth->trend.confidence = MIN(growth->trend.confidence, HW_MEDIUM);
	if (outgrows)
		return;
	growth->cause = HW_WORKLOAD;
	growth->kind = HW_RISING_LOAD;
	growth->first_rate = first_rate;
	growth->last_rate = last_rate;
}

void hw_audit_buffers_in_flight(const struct hw_managed *managed,
				const struct hw_call_site_series *own,
				const struct hw_series *swept, struct hw_growth *growth)
{
	const struct hw_ages *ages = &own->ages;
	double collected_seconds = swept->seconds[swept->count - 1] - managed->unproven_seconds;
	struct collected account = { &own->series, swept, 0 };

	for (unsigned age_class = 1; age_class < HW_CLASSES; age_class++) {
		double born_seconds = ages->seconds - hw_age_class_seconds(age_class - 1);

		if (born_seconds > HW_KEPT_FROM_SHARE * collected_seconds &&
		    born_seconds < HW_KEPT_UNTIL_SHARE * collected_seconds)
			account.kept_bytes += ages->live_bytes[age_class];
	}
	if (ages->seconds > 0)
		allow_for_load(managed, account, growth);
}

/* V8 inlines a function as it gets hot, which moves its objects to another site. So all are one. */
void hw_audit_objects_in_flight(const struct hw_audit *audit, const struct hw_audited_site *sites,
				struct hw_growth *growth)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	double kept_bytes = (double)profile->end.gauges[HW_GAUGE_MANAGED_KEPT];
	struct hw_series swept, whole;

	hw_profile_series(profile, &swept);
	whole = swept;
	for (size_t slot = 0; slot < profile->call_site_count; slot++) {
		const struct hw_series *own = &profile->call_sites[slot].series;
		double most_bytes = 0;

		for (size_t point = own->warm; point < own->count; point++)
			most_bytes = fmax(most_bytes, sites[slot].account.series->bytes[point]);
		/* Neither mere garbage nor what the start-up made. */
		if (!sites[slot].has_objects ||
		    most_bytes < HW_IDLE_SHARE * growth->trend.growth_bytes ||
		    hw_series_made_between(own, own->warm, own->count - 1) < most_bytes / 2)
			continue;
		hw_series_add(&swept, sites[slot].account.series, 1);
		hw_series_add(&whole, own, 1);
	}
	if (kept_bytes > 0)
		allow_for_load(&audit->inquiry->verdict->managed,
			       (struct collected){ &whole, &swept, kept_bytes }, growth);
}

/* No object's age is known, only that those which grow old do die. So it is not sure. */
void hw_audit_survivors_in_flight(const struct hw_audit *audit, const struct hw_series *swept,
				  struct hw_growth *growth)
{
	const struct hw_profile *profile = audit->inquiry->profile;
	struct hw_series made;

	hw_profile_series(profile, &made);
	for (size_t point = 0; point < made.count; point++)
		made.bytes[point] =
			(double)profile->point_gauges[point][HW_GAUGE_MANAGED_ALLOCATED];
	allow_for_load(&audit->inquiry->verdict->managed, (struct collected){ &made, swept, 0 },
		       growth);
	if (growth->cause == HW_WORKLOAD)
		growth->trend.confidence = HW_LOW;
}
