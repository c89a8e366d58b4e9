/* Copy-on-write: a shared page becomes a private one, which costs a page and leaves RSS as it was.
 */
#include <math.h>

#include "stats/verdict/inquiry.h"

static double anonymous_bytes(const struct hw_snapshot *snapshot)
{
	return (double)(snapshot->rss_bytes - snapshot->ledger[HW_FILES]);
}

/* Neither a shared page that was given back nor a new private one is a copy. */
static double copied_between(const struct hw_snapshot *earlier, const struct hw_snapshot *later)
{
	double added = fmax(anonymous_bytes(later) - anonymous_bytes(earlier), 0);

	return fmax(fmin(earlier->shared_bytes - later->shared_bytes,
			 later->private_bytes - earlier->private_bytes - added),
		    0);
}

const struct hw_snapshot *hw_census_of(const struct hw_snapshot *first,
				       const struct hw_snapshot *snapshot)
{
	while (snapshot > first && snapshot[-1].census == snapshot->census)
		snapshot--;
	return snapshot;
}

/* On an even grid, with straight lines from one census to the next. */
static void follow(const struct hw_snapshot *from, const struct hw_snapshot *to,
		   struct hw_trend *trend)
{
	double seconds[HW_MAX_POINTS];
	struct hw_series series = { .count = HW_MAX_POINTS / 2, .seconds = seconds };
	const struct hw_snapshot *before = from, *after = from;

	for (size_t point = 0; point < series.count; point++) {
		seconds[point] = from->seconds + (to->seconds - from->seconds) * (double)point /
							 (double)(series.count - 1);
		while (after < to && after->seconds <= seconds[point])
			for (before = after; after < to && after->census == before->census;)
				after++;

		double low = copied_between(from, before), high = copied_between(from, after);
		series.bytes[point] = low + (high - low) * (seconds[point] - before->seconds) /
						    fmax(after->seconds - before->seconds, 1e-6);
	}
	hw_trend_of(&series, HW_MATERIAL_BYTES / 2, trend);
}

void hw_copying_of(const struct hw_snapshot *snapshots, size_t count, struct hw_copying *copying)
{
	const struct hw_snapshot *end = &snapshots[count - 1], *last = end;

	*copying = (struct hw_copying){ .known = false };
	while (last > snapshots && last->shared_bytes == 0)
		last--;
	/* Relatives may end a little sooner than the process does. */
	if (last->shared_bytes == 0 ||
	    end->seconds - last->seconds >
		    HW_LEAST_EPISODE_SHARE * (end->seconds - snapshots->seconds))
		return;
	last = hw_census_of(snapshots, last);

	/* Each fork shares everything afresh. */
	const struct hw_snapshot *most = last;
	for (const struct hw_snapshot *at = last; at > snapshots && at[-1].shared_bytes > 0; at--)
		if (at[-1].shared_bytes >= most->shared_bytes)
			most = at - 1;
	*copying = (struct hw_copying){ .known = true,
					.private_bytes = last->private_bytes,
					.shared_bytes = last->shared_bytes,
					.copied_bytes = copied_between(most, last),
					.seconds = last->seconds - most->seconds };
	copying->notable = copying->copied_bytes >=
			   fmax(HW_MATERIAL_BYTES, HW_MATERIAL_SHARE * (double)end->rss_bytes);
	copying->released_bytes = most->shared_bytes - last->shared_bytes - copying->copied_bytes;
	copying->gradual = last > most;
	for (const struct hw_snapshot *at = most; at < last; at++)
		copying->gradual &=
			at[0].shared_bytes - at[1].shared_bytes < 0.9 * copying->copied_bytes;
	if (copying->copied_bytes >= HW_MATERIAL_BYTES / 2)
		follow(most, last, &copying->trend);
}

static void add_lasting(struct hw_workers *family, const struct hw_copying *copying, bool is_worker)
{
	enum hw_floor floor = copying->trend.floor;
	double bytes =
		floor == HW_FLOOR_LEVEL || floor == HW_FLOOR_UNSETTLED ? 0 : copying->copied_bytes;
	double rate = floor == HW_FLOOR_RISING ? copying->trend.bytes_per_second : 0;

	if (is_worker) {
		family->lasting_bytes += bytes;
		family->bytes_per_second += rate;
		family->released_bytes = fmax(family->released_bytes, copying->released_bytes);
		return;
	}
	/* With more workers, a page that the parent gives back is still shared among them. */
	if (family->workers == 1)
		family->lasting_bytes -= copying->released_bytes;
	/* And a page that the parent writes is too, so only the parent sees that copy. */
	if (copying->gradual && bytes - family->released_bytes > family->lasting_bytes) {
		family->lasting_bytes = bytes - family->released_bytes;
		family->bytes_per_second = rate;
	}
	family->shared_bytes = family->workers ? family->shared_bytes : copying->shared_bytes;
	/* Every forked worker copies some pages as it settles in. */
	family->is_finding =
		family->lasting_bytes >=
		fmax(HW_LEVEL_MAPPED_BYTES,
		     HW_MATERIAL_SHARE * (family->private_bytes + family->shared_bytes));
}

void hw_workers_add(struct hw_workers *family, const struct hw_copying *copying, bool is_worker)
{
	if (!copying->known)
		return;
	family->workers += is_worker;
	family->private_bytes += copying->private_bytes;
	family->shared_bytes = fmax(family->shared_bytes, is_worker ? copying->shared_bytes : 0);
	/* A page that every worker has copied is left to the parent alone, and that is no copy. */
	family->copied_bytes = is_worker ? family->copied_bytes + copying->copied_bytes
					 : fmax(family->copied_bytes,
						copying->copied_bytes - family->released_bytes);
	family->seconds = fmax(family->seconds, copying->seconds);
	add_lasting(family, copying, is_worker);
}

/* A parent answers for its whole family's copies, and a worker that is judged alone for its own. */
int hw_find_copying(struct hw_inquiry *inquiry)
{
	const struct hw_outside *outside = &inquiry->verdict->outside;
	const struct hw_workers *family = &outside->family;
	struct hw_trend trend = outside->copying.trend;
	double bytes = outside->copying.copied_bytes;

	if (family->is_finding) {
		bytes = family->lasting_bytes;
		trend = (struct hw_trend){
			.floor = family->bytes_per_second > 0 ? HW_FLOOR_RISING : HW_FLOOR_SETTLED,
			.growth_bytes = bytes,
			/* Workers that replaced one another did not all copy at once. */
			.bytes_per_second =
				fmin(family->bytes_per_second, 2 * bytes / fmax(family->seconds, 1))
		};
	} else if (inquiry->setting->is_relative ||
		   !inquiry->profile->recording->facts[HW_FACT_FORKED] ||
		   !outside->copying.notable || trend.floor == HW_FLOOR_UNSETTLED) {
		return 0;
	}

	struct hw_finding finding =
		hw_finding_of(inquiry, HW_NON_HEAP, HW_COPY_ON_WRITE, bytes, &trend);
	/* It is sampled, and a relative that lets go of a page looks the same. */
	finding.confidence = HW_MEDIUM;
	hw_finding_add(inquiry, &finding);
	return 0;
}

double hw_copying_rate(const struct hw_verdict *verdict)
{
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].kind == HW_COPY_ON_WRITE)
			return verdict->findings[i].bytes_per_second;
	return 0;
}
