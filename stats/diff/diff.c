#include "stats/diff/diff.h"

#include <math.h>
#include <stdlib.h>

#include "stats/diff/level.h"
#include "stats/diff/outcome.h"
#include "stats/diff/sites.h"
#include "stats/diff/wrappers.h"
#include "stats/units.h"

#define RATE_SHARE 0.1
#define CPU_SHARE 0.15
#define LEAST_CPU_SECONDS 0.05
#define BUSY_SHARE 0.1
#define CPU_SPEED_NOISE 1.25
#define ALLOCATIONS_SHARE 0.05
/* Thread caches hold blocks that jemalloc counts as in use, and which those are is chance. */
#define LEAST_CLASS_BYTES (128 * HW_KIB)

const char *const hw_basis_names[HW_BASES] = { "operations", "whole_runs", "age" };
const char *const hw_outcome_names[HW_OUTCOMES] = { "gone",  "smaller", "moved",       "unchanged",
						    "worse", "new",     "inconclusive" };

const char *hw_measure_name(unsigned measure)
{
	static const char *const others[] = { "rss", "peak", "growth", "cpu", "allocations" };

	return measure < HW_TERMS ? hw_term_names[measure] : others[measure - HW_TERMS];
}

/* The most RSS so far, at each point. */
static void peak_series(const struct hw_profile *profile, struct hw_series *series)
{
	const struct hw_snapshot *first = profile->snapshots, *snapshot = first;
	double older_mark = first->number ? first->peak_rss_bytes : 0, peak = 0;

	hw_profile_series(profile, series);
	for (size_t point = 0; point < series->count; point++) {
		for (; snapshot <= profile->points[point]; snapshot++)
			peak = fmax(fmax(peak, (double)snapshot->rss_bytes),
				    snapshot->peak_rss_bytes > older_mark ? snapshot->peak_rss_bytes
									  : 0);
		series->bytes[point] = peak;
	}
}

static struct hw_change compare_peaks(const struct hw_diff *diff, const struct hw_pace *pace)
{
	struct hw_pace whole = *pace;
	struct hw_series series[HW_SIDES];
	double dirty_bytes = INFINITY;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_profile *profile = pace->sides[side].profile;

		peak_series(profile, &series[side]);
		/* A peak that has passed is not what a longer run would have grown to. */
		if (diff->runs[side].verdict->peak.notable && !hw_diff_run_grows(&diff->runs[side]))
			whole.sides[side].equal_seconds = whole.sides[side].active_seconds;
		dirty_bytes = fmin(dirty_bytes, (double)profile->peak_snapshot->ledger[HW_DIRTY]);
	}
	/* How many dirty pages a peak carries depends on when they were last purged. */
	struct hw_change peak = hw_level_compare(
		&whole, series,
		(struct hw_leeway){ .bytes = HW_MIB + dirty_bytes / 2, .share = 0.04 });
	peak.error = fmax(peak.error, diff->measures[HW_MEASURE_RSS].error);
	return peak;
}

/* A program that runs flat out for a set time allocates as much as the machine lets it. */
static double starvation_doubt(const struct hw_pace *pace, const struct hw_change *cpu,
			       enum hw_side busier)
{
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		if (pace->basis != HW_BASIS_AGE ||
		    cpu->measured[side] <
			    BUSY_SHARE * hw_profile_seconds(pace->sides[side].profile))
			return 0;
	return 1 - 1 / fmin(CPU_SPEED_NOISE * fmax(cpu->fair[busier] / cpu->fair[!busier], 1), 2);
}

static void compare_totals(struct hw_diff *diff, const struct hw_pace *pace)
{
	struct hw_change *cpu = &diff->measures[HW_MEASURE_CPU],
			 *allocations = &diff->measures[HW_MEASURE_ALLOCATIONS];
	struct hw_series times[HW_SIDES], counts[HW_SIDES];
	double sampling = 0;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_profile *profile = diff->runs[side].profile;

		hw_profile_series(profile, &times[side]);
		hw_profile_series(profile, &counts[side]);
		for (size_t point = 0; point < profile->point_count; point++) {
			times[side].bytes[point] = fmax(profile->points[point]->cpu_seconds, 0);
			counts[side].bytes[point] = profile->points[point]->flow.allocations;
		}
	}
	*cpu = hw_pace_compare_totals(pace, times);
	cpu->error = LEAST_CPU_SECONDS + (CPU_SHARE + hw_pace_doubt(pace, hw_change_fair(cpu))) *
						 fmin(cpu->fair[HW_BEFORE], cpu->fair[HW_AFTER]);
	*allocations = hw_pace_compare_totals(pace, counts);
	/* One sample of the smallest blocks stands for many, so counts err more than bytes. */
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		if (!diff->runs[side].profile->recording->facts[HW_FACT_EXACT])
			sampling += allocations->fair[side] *
				    diff->runs[side].verdict->mean_interval_bytes / 16;
	allocations->error =
		100 + 3 * sqrt(sampling) +
		(ALLOCATIONS_SHARE + hw_pace_doubt(pace, hw_change_fair(allocations))) *
			fmin(allocations->fair[HW_BEFORE], allocations->fair[HW_AFTER]);

	enum hw_side busier = hw_change_fair(allocations) > 0 ? HW_AFTER : HW_BEFORE;
	allocations->error += starvation_doubt(pace, cpu, busier) * allocations->fair[busier];
}

/* In bytes per second, with the relatives that share it; or per operation. */
static double growth_of(const struct hw_diff_run *run, bool per_operation)
{
	const struct hw_verdict *verdict = run->verdict;
	double rate = 0;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		if (finding->growing && !hw_finding_is_bounded(finding))
			rate += per_operation ? finding->bytes_per_operation
					      : finding->bytes_per_second;
	return per_operation ? rate : rate * (1 + run->others_share);
}

static bool grows_in_own_rss(const struct hw_diff_run *run)
{
	const struct hw_verdict *verdict = run->verdict;

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++)
		if (finding->growing && finding->kind >= HW_COPY_ON_WRITE &&
		    finding->kind <= HW_PAGE_CACHE)
			return false;
	return run->others_share == 0;
}

/*
 * One verdict may find growth where the other finds a plateau, as when the first run was too short
 * to reach it. A difference in rate that ought to show in memory, and does not, is no difference.
 */
static bool is_belied(const struct hw_diff *diff, const struct hw_pace *pace, double change)
{
	const struct hw_change *rss = &diff->measures[HW_MEASURE_RSS];
	const struct hw_finding *arrival = hw_diff_growth_in(&diff->runs[HW_AFTER]);
	double shared_share = 1;

	/* Growth that began late had less of the shared time to show in, or none. */
	if (change > 0 && arrival)
		shared_share -= arrival->trend.from_seconds / pace->sides[HW_AFTER].equal_seconds;

	double expected_bytes = fabs(change) * pace->sides[HW_BEFORE].equal_seconds * shared_share;

	/* Copies come in bursts, so their sum is known better than their rate. */
	if (fabs(change) <= fabs(hw_copying_rate(diff->runs[HW_AFTER].verdict) -
				 hw_copying_rate(diff->runs[HW_BEFORE].verdict)) *
				    (1 + RATE_SHARE))
		return hw_diff_has_family(diff) && hw_change_sure(&diff->family_bytes) == 0;
	return grows_in_own_rss(&diff->runs[HW_BEFORE]) &&
	       grows_in_own_rss(&diff->runs[HW_AFTER]) && expected_bytes > 2 * rss->error &&
	       hw_change_sure(rss) == 0 && hw_change_sure(&diff->measures[HW_LIVE]) == 0;
}

/* The fastest that a run without growth leaves open. A doubtful plateau may be a leak's pause. */
static double unseen_growth(const struct hw_verdict *verdict)
{
	const struct hw_finding *plateau = hw_verdict_finding(verdict, HW_CACHE);

	return verdict->least_leak_bytes_per_second +
	       (plateau && plateau->confidence == HW_LOW
			? plateau->trend.growth_bytes /
				  fmax(plateau->trend.until_seconds - plateau->trend.from_seconds,
				       verdict->seconds / 2)
			: 0);
}

static void compare_growth(struct hw_diff *diff, const struct hw_pace *pace)
{
	struct hw_change *growth = &diff->measures[HW_MEASURE_GROWTH];
	const struct hw_pace_side *paces = pace->sides;
	double unseen = 0;

	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		const struct hw_verdict *verdict = diff->runs[side].verdict;
		double scale =
			paces[HW_BEFORE].progress_per_second / paces[side].progress_per_second;

		growth->measured[side] = growth_of(&diff->runs[side], false);
		growth->fair[side] =
			pace->basis == HW_BASIS_OPERATIONS && verdict->operations > 0
				? growth_of(&diff->runs[side], true) * diff->operations_per_second
				: growth->measured[side] * scale;
		unseen = fmax(unseen, scale * (growth->measured[side] > 0
						       ? verdict->least_leak_bytes_per_second / 2
						       : unseen_growth(verdict)));
	}

	double change = hw_change_fair(growth);
	enum hw_side slower = change > 0 ? HW_BEFORE : HW_AFTER;
	growth->error = unseen + RATE_SHARE * growth->fair[slower] +
			(paces[HW_BEFORE].unsteadiness + paces[HW_AFTER].unsteadiness) *
				growth->fair[slower] +
			hw_pace_doubt(pace, change) * growth->fair[!slower];
	if (diff->runs[slower].verdict->cause == HW_INCONCLUSIVE || is_belied(diff, pace, change))
		growth->error = fmax(growth->error, fabs(change));
}

static int compare_class_changes(const void *a, const void *b)
{
	const struct hw_class_change *one = a, *other = b;

	return hw_change_order(&one->live, &one->waste, &other->live, &other->waste);
}

static void compare_classes(struct hw_diff *diff, const struct hw_pace *pace)
{
	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++) {
		struct hw_class_change *change = &diff->classes[diff->class_count];
		struct hw_series series[HW_SIDES];
		double waste[HW_SIDES], held = 0;

		for (enum hw_side side = 0; side < HW_SIDES; side++) {
			const struct hw_profile *profile = diff->runs[side].profile;

			hw_profile_class_series(profile, size_class, &series[side]);
			waste[side] = hw_ledger_class_waste(HW_FIGURES(&profile->end), size_class);
			held += series[side].bytes[series[side].count - 1] + waste[side];
		}
		if (held == 0)
			continue;
		change->size = (double)hw_class_bytes(size_class);
		change->live = hw_level_compare(
			pace, series,
			(struct hw_leeway){ .bytes = LEAST_CLASS_BYTES, .share = 0.05 });
		change->waste = hw_level_compare_part(&diff->measures[HW_SLAB_WASTE], waste);
		change->waste.error += LEAST_CLASS_BYTES;
		diff->class_count++;
	}
	qsort(diff->classes, diff->class_count, sizeof *diff->classes, compare_class_changes);
}

int hw_diff_build(struct hw_diff *diff, const struct hw_diff_run runs[HW_SIDES])
{
	struct hw_change *measures = diff->measures;
	struct hw_pace pace;

	*diff = (struct hw_diff){ .runs = { runs[HW_BEFORE], runs[HW_AFTER] } };
	hw_pace_measure(&pace, runs);
	diff->basis = pace.basis;
	memcpy(diff->operations, pace.operations, sizeof diff->operations);
	if (pace.basis == HW_BASIS_OPERATIONS)
		diff->operations_per_second = pace.sides[HW_BEFORE].progress_per_second;

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		measures[term] = hw_level_compare_terms(&pace, 1u << term);
	measures[HW_MEASURE_RSS] = hw_level_compare_terms(&pace, (1u << HW_TERMS) - 1);
	measures[HW_MEASURE_PEAK] = compare_peaks(diff, &pace);
	compare_totals(diff, &pace);
	hw_diff_compare_families(diff, &pace);
	compare_growth(diff, &pace);
	compare_classes(diff, &pace);

	int error = hw_diff_compare_sites(diff, &pace);
	if (!error) {
		hw_diff_judge(diff, &pace);
		diff->caveats = hw_diff_caveats(diff, &pace);
	}
	return error;
}

void hw_diff_free(struct hw_diff *diff)
{
	free(diff->sites);
	for (enum hw_side side = 0; side < HW_SIDES; side++) {
		free(diff->site_lists[side]);
		hw_agreed_profile_free(diff->agreed[side]);
	}
}
