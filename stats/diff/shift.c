#include "stats/diff/shift.h"

#include <math.h>

#include "stats/diff/match.h"
#include "stats/diff/sites.h"

#define MOST_PARTS (HW_HEALTHY * HW_FINDING_SITES)

struct part {
	struct hw_place place;
	const struct hw_site_change *change;
	double amount;
};

struct parts {
	struct part list[MOST_PARTS];
	size_t count;
};

static double weight_of(const struct hw_finding *finding, enum hw_cause cause)
{
	if (cause == HW_CAUSES)
		return finding->growing ? finding->bytes_per_second : 0;
	return finding->cause == cause;
}

static void add_parts(const struct hw_diff *diff, enum hw_side side,
		      const struct hw_finding *finding, double amount, struct parts *parts)
{
	double named = 0;

	for (size_t i = 0; i < finding->site_count; i++)
		named += finding->sites[i].weight;
	if (named <= 0)
		parts->list[parts->count++] = (struct part){ { finding, NULL }, NULL, amount };
	for (size_t i = 0; named > 0 && i < finding->site_count; i++) {
		const struct hw_site *site = &finding->sites[i];

		parts->list[parts->count++] = (struct part){ { finding, site },
							     hw_diff_site(diff, side, site),
							     amount * site->weight / named };
	}
}

/* Shares `total` out among the findings, and each one's share among its sites. */
static void divide(const struct hw_diff *diff, enum hw_side side, enum hw_cause cause, double total,
		   struct parts *parts)
{
	const struct hw_verdict *verdict = diff->runs[side].verdict;
	double sum = 0;

	parts->count = 0;
	for (size_t i = 0; i < verdict->finding_count; i++)
		sum += weight_of(&verdict->findings[i], cause);
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (weight_of(&verdict->findings[i], cause) > 0)
			add_parts(diff, side, &verdict->findings[i],
				  total * weight_of(&verdict->findings[i], cause) / sum, parts);
}

/* Where either has no site or no name, nothing shows that they differ but their cause and heap. */
static bool may_be_one_place(const struct part *one, const struct part *other)
{
	if (one->place.finding->cause != other->place.finding->cause ||
	    hw_finding_is_managed(one->place.finding) !=
		    hw_finding_is_managed(other->place.finding))
		return false;
	if (!one->place.site || !other->place.site)
		return true;
	if (one->change && one->change == other->change)
		return true;

	const struct hw_call *call = one->place.site->call, *other_call = other->place.site->call;
	return !call || !other_call || !call->function || !other_call->function ||
	       strcmp(call->function, other_call->function) == 0;
}

static const struct part *greatest_of(const struct parts *parts, double *sum)
{
	const struct part *greatest = NULL;

	for (const struct part *part = parts->list; part < parts->list + parts->count; part++) {
		/* A verdict may name another site for the same bytes. Then neither's figures move.
		 */
		if (!part->change || part->place.finding->cause == HW_CHURN ||
		    hw_change_sure(&part->change->live) != 0 ||
		    hw_change_sure(&part->change->pinned) != 0)
			*sum += part->amount;
		greatest = !greatest || part->amount > greatest->amount ? part : greatest;
	}
	return greatest;
}

/* A tail call, or inlining without debug information, gives a function's blocks to its caller. */
static bool is_caller(const struct hw_diff_run *run, const struct hw_site *site,
		      const struct hw_site *other)
{
	return site && other && other->call && other->call->function &&
	       strcmp(hw_site_caller(run, site), other->call->function) == 0;
}

struct hw_shift hw_shift_of(const struct hw_diff *diff, enum hw_cause cause,
			    const double totals[HW_SIDES])
{
	struct parts before, after;
	struct hw_shift shift = { .left = 0 };

	divide(diff, HW_BEFORE, cause, totals[HW_BEFORE], &before);
	divide(diff, HW_AFTER, cause, totals[HW_AFTER], &after);
	for (struct part *one = before.list; one < before.list + before.count; one++)
		for (struct part *other = after.list; other < after.list + after.count; other++) {
			double stayed =
				may_be_one_place(one, other) ? fmin(one->amount, other->amount) : 0;

			one->amount -= stayed;
			other->amount -= stayed;
		}

	const struct part *from = greatest_of(&before, &shift.left),
			  *to = greatest_of(&after, &shift.arrived);
	shift.from = from ? from->place : shift.from;
	shift.to = to ? to->place : shift.to;
	shift.renamed = from && to && from->change && to->change && from->change->twin &&
			from->change->twin == to->change->sites[HW_AFTER];
	shift.inlined = is_caller(&diff->runs[HW_AFTER], shift.to.site, shift.from.site) ||
			is_caller(&diff->runs[HW_BEFORE], shift.from.site, shift.to.site);
	return shift;
}
