#include "stats/churn/churn.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/churn/activity.h"
#include "stats/churn/pattern.h"

const char *const hw_grouping_names[HW_GROUPINGS] = { "site", "function", "file", "module",
						      "label" };

/* A group's buckets stand together in `order`, by call site. */
struct run {
	size_t first, past;
	double allocated_bytes;
};

struct work {
	struct hw_churn *churn;
	const struct hw_profile *profile;
	uint32_t *order;
	struct run *runs;
	struct hw_activity *members; /* by bucket */
};

static double sum_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

/* Lifetimes are written less often than counts, so a short window may have to do with the run's. */
static double lifetime_shares(const struct hw_profile *profile, size_t bucket,
			      double shares[HW_LIFETIMES])
{
	const double *within = profile->buckets[bucket].lifetime_bytes;
	bool has_own = sum_of(within, HW_LIFETIMES) > 0;

	for (size_t i = 0; i < HW_LIFETIMES; i++)
		shares[i] =
			has_own ? fmax(within[i], 0) : (double)profile->end.lifetimes[bucket][i];

	double total = sum_of(shares, HW_LIFETIMES);
	for (size_t i = 0; i < HW_LIFETIMES; i++)
		shares[i] /= fmax(total, 1);
	return total;
}

double hw_short_lived_share(const struct hw_profile *profile, size_t id)
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	double shares[HW_LIFETIMES];

	if (lifetime_shares(profile, id, shares) > 0)
		return sum_of(shares, HW_SHORT_LIFETIMES);
	/* Little's law: the mean life is the number alive over the rate of deaths. */
	return bucket->live_blocks * hw_profile_seconds(profile) < bucket->frees;
}

/* For the groupings that go by a text. NULL if it has none. */
static const char *text_of(const struct work *work, uint32_t bucket)
{
	const struct hw_recording *recording = work->profile->recording;
	const struct hw_call *call =
		work->profile->attribution->call_of_stack[recording->buckets[bucket].stack];

	if (work->churn->grouping == HW_GROUP_BY_LABEL)
		return hw_recording_label(recording, recording->buckets[bucket].label);
	if (!call)
		return NULL;
	if (work->churn->grouping == HW_GROUP_BY_FILE && call->file)
		return call->file;
	return call->module;
}

static int compare_call_sites(const struct work *work, uint32_t one, uint32_t other)
{
	return HW_ORDER(hw_profile_call_site_of(work->profile, one),
			hw_profile_call_site_of(work->profile, other));
}

static int compare_groups(const struct work *work, uint32_t one, uint32_t other)
{
	if (work->churn->grouping == HW_GROUP_BY_SITE)
		return compare_call_sites(work, one, other);
	if (work->churn->grouping == HW_GROUP_BY_FUNCTION)
		return HW_ORDER(hw_profile_site_of(work->profile, one),
				hw_profile_site_of(work->profile, other));
	return strcmp(text_of(work, one) ?: "", text_of(work, other) ?: "");
}

static int compare_buckets(const void *a, const void *b, void *work)
{
	uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;

	return compare_groups(work, one, other) ?: compare_call_sites(work, one, other);
}

static int compare_runs(const void *a, const void *b)
{
	const struct run *one = a, *other = b;

	return HW_ORDER(other->allocated_bytes, one->allocated_bytes);
}

/* The run from `first` of buckets that compare equal. */
static struct run run_from(const struct work *work, size_t first, size_t past,
			   int (*compare)(const struct work *, uint32_t, uint32_t))
{
	struct run run = { first, first, 0 };

	while (run.past < past && compare(work, work->order[first], work->order[run.past]) == 0)
		run.allocated_bytes +=
			work->profile->buckets[work->order[run.past++]].allocated_bytes;
	return run;
}

static void find_groups(struct work *work)
{
	const struct hw_profile *profile = work->profile;
	struct hw_churn *churn = work->churn;
	size_t count = 0;

	for (size_t i = 0; i < profile->bucket_count; i++)
		if (profile->buckets[profile->buckets_in_order[i]].allocated_bytes >= 1)
			work->order[count++] = profile->buckets_in_order[i];
	qsort_r(work->order, count, sizeof *work->order, compare_buckets, work);
	for (size_t next = 0; next < count; churn->all_group_count++) {
		work->runs[churn->all_group_count] = run_from(work, next, count, compare_groups);
		churn->allocated_bytes += work->runs[churn->all_group_count].allocated_bytes;
		next = work->runs[churn->all_group_count].past;
	}
	qsort(work->runs, churn->all_group_count, sizeof *work->runs, compare_runs);
}

static double short_lived_bytes(const struct work *work, uint32_t id)
{
	const struct hw_bucket_profile *bucket = &work->profile->buckets[id];
	double share = hw_short_lived_share(work->profile, id);
	/* What a tear-down frees had survived, however young it was. */
	double torn_down = fmax(work->members[id].held_bytes - bucket->live_bytes, 0);
	double freed = fmin(bucket->freed_bytes * share, bucket->freed_bytes - torn_down);
	/* Where blocks turn over and none is old, those still alive will go the way of the others.
	 */
	bool turns_over = bucket->oldest_age_seconds < 1.2 &&
			  bucket->freed_bytes - torn_down > bucket->live_bytes;

	return fmax(fmin(freed + (turns_over ? share * bucket->live_bytes : 0),
			 bucket->allocated_bytes),
		    0);
}

static void add_to_habit(const struct work *work, uint32_t id, struct hw_habit *habit)
{
	const struct hw_recorded_bucket *recorded = &work->profile->recording->buckets[id];
	const struct hw_bucket_profile *bucket = &work->profile->buckets[id];
	double shares[HW_LIFETIMES], least_life_seconds = 0;

	lifetime_shares(work->profile, id, shares);
	for (size_t i = 1; i < HW_SHORT_LIFETIMES; i++)
		least_life_seconds += shares[i] * (double)hw_lifetime_bounds_ns[i - 1] / 1e9;
	habit->allocated_bytes += bucket->allocated_bytes;
	habit->allocations += bucket->allocations;
	habit->short_lived_bytes += short_lived_bytes(work, id);
	habit->fleeting_bytes += shares[0] * bucket->freed_bytes;
	habit->resized_bytes += recorded->resized ? bucket->allocated_bytes : 0;
	habit->managed_bytes +=
		recorded->memory_kind == HW_MEMORY_MANAGED ? bucket->allocated_bytes : 0;
	habit->class_allocations[recorded->size_class] += bucket->allocations;
	/* Sparse samples are rarely alive at a snapshot, but their lifetimes set a floor. */
	habit->mean_live_blocks +=
		fmax(work->members[id].mean_live_blocks,
		     least_life_seconds * work->members[id].busy_bytes_per_second * bucket->frees /
			     bucket->allocated_bytes);
}

static double weigh_allocated(const struct hw_profile *profile, size_t bucket, const void *context)
{
	(void)context;
	return profile->buckets[bucket].allocated_bytes;
}

static void describe_heaviest_line(const struct work *work, const struct run *whole,
				   struct hw_churn_group *group)
{
	const struct hw_profile *profile = work->profile;
	struct hw_habit habit = {
		.threads = fmax((double)profile->end.gauges[HW_GAUGE_THREAD_COUNT] - 1, 1)
	};
	struct run heaviest = { 0, 0, 0 };

	for (size_t next = whole->first; next < whole->past;) {
		struct run line = run_from(work, next, whole->past, compare_call_sites);

		heaviest = line.allocated_bytes > heaviest.allocated_bytes ? line : heaviest;
		next = line.past;
	}
	for (size_t i = heaviest.first; i < heaviest.past; i++)
		add_to_habit(work, work->order[i], &habit);
	hw_site_of_buckets(profile, &(struct hw_ranking){ weigh_allocated, .is_whole = true },
			   work->order + heaviest.first, heaviest.past - heaviest.first,
			   &group->site);
	hw_pattern_find(group, &habit);
}

static void describe(const struct work *work, const struct run *run, struct hw_churn_group *group)
{
	double sampled_bytes = 0;

	for (size_t i = run->first; i < run->past; i++) {
		const struct hw_bucket_profile *bucket = &work->profile->buckets[work->order[i]];
		double shares[HW_LIFETIMES];

		lifetime_shares(work->profile, work->order[i], shares);
		for (size_t lifetime = 0; lifetime < HW_LIFETIMES; lifetime++)
			group->lifetime_bytes[lifetime] += shares[lifetime] * bucket->freed_bytes;
		group->allocations += bucket->allocations;
		group->freed_bytes += bucket->freed_bytes;
		sampled_bytes += work->members[work->order[i]].all_bytes;
		group->short_lived_bytes += short_lived_bytes(work, work->order[i]);
	}
	group->allocated_bytes = run->allocated_bytes;
	/* The total is calibrated, and the rates must add up to it. */
	for (size_t i = 0; i < work->churn->rate_count; i++)
		group->bytes_per_second[i] *= group->allocated_bytes / fmax(sampled_bytes, 1);
	group->surviving_bytes = group->allocated_bytes - group->short_lived_bytes;
	group->share = group->allocated_bytes / work->churn->allocated_bytes;
	describe_heaviest_line(work, run, group);
	group->key = text_of(work, work->order[run->first]);
}

static int describe_groups(struct work *work, const struct hw_snapshot *held, size_t most)
{
	struct hw_churn *churn = work->churn;

	churn->groups = calloc(MIN(churn->all_group_count, most) + 1, sizeof *churn->groups);
	if (!churn->groups)
		return -ENOMEM;
	churn->group_count = MIN(churn->all_group_count, most);
	for (size_t group = 0; group < churn->group_count; group++)
		for (size_t i = work->runs[group].first; i < work->runs[group].past; i++)
			work->members[work->order[i]].group = &churn->groups[group];

	int error = hw_activity_follow(work->members, churn, work->profile, held);
	for (size_t group = 0; group < churn->all_group_count && !error; group++) {
		for (size_t i = work->runs[group].first; i < work->runs[group].past; i++) {
			churn->allocations += work->profile->buckets[work->order[i]].allocations;
			churn->short_lived_bytes += short_lived_bytes(work, work->order[i]);
		}
		if (group < churn->group_count)
			describe(work, &work->runs[group], &churn->groups[group]);
	}
	return error;
}

int hw_churn_build(struct hw_churn *churn, const struct hw_profile *profile,
		   const struct hw_snapshot *held, enum hw_churn_grouping grouping, size_t most)
{
	struct work work = {
		.churn = churn,
		.profile = profile,
		.order = calloc(profile->bucket_count + 1, sizeof *work.order),
		.runs = calloc(profile->bucket_count + 1, sizeof *work.runs),
		.members = calloc(profile->recording->bucket_count + 1, sizeof *work.members),
	};
	int error = work.order && work.runs && work.members ? 0 : -ENOMEM;

	*churn = (struct hw_churn){
		.grouping = grouping,
		.seconds = fmax(hw_profile_seconds(profile), 1e-6),
		.operations = hw_profile_last(profile)->operations - profile->snapshots->operations,
	};
	if (!error) {
		find_groups(&work);
		error = describe_groups(&work, held, most)
				?: hw_sawtooth_find(&churn->sawtooth, profile);
	}
	free(work.order);
	free(work.runs);
	free(work.members);
	return error;
}
