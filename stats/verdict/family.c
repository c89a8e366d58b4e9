#include "stats/verdict/family.h"

#include <math.h>
#include <stdlib.h>

#include "stats/verdict/parameters.h"

static uint64_t signature_of(const struct hw_profile *profile, const struct hw_finding *finding)
{
	const struct hw_call *call = finding->site_count ? finding->sites->call : NULL;
	uint64_t place = 0;

	if (call && call->function) {
		place = hw_wire_checksum((const uint8_t *)call->function, strlen(call->function));
	} else if (call) {
		const struct hw_recorded_frame *frame = &profile->recording->frames[call->frame];

		place = frame->address - profile->recording->modules[frame->module].bias;
	}
	return place * HW_KINDS + finding->kind + 1;
}

struct hw_class_sums hw_class_sums_of(const struct hw_verdict *verdict)
{
	struct hw_class_sums sums = { 0 };

	for (const struct hw_finding *finding = verdict->findings;
	     finding < verdict->findings + verdict->finding_count; finding++) {
		sums.causes |= 1u << finding->cause;
		sums.bytes[finding->cause] += finding->bytes;
		sums.bytes_per_second[finding->cause] +=
			finding->growing ? finding->bytes_per_second : 0;
	}
	return sums;
}

struct hw_family_member hw_family_member_of(const struct hw_profile *profile,
					    const struct hw_verdict *verdict)
{
	const uint64_t *facts = profile->recording->facts;
	struct hw_family_member member = {
		.cause = verdict->cause,
		.doubt = verdict->doubt,
		.gates = hw_verdict_gates(verdict),
		.ended_by_oom = verdict->death.by_oom,
		.is_partial = hw_profile_is_partial(profile),
		.is_sure = verdict->confidence == HW_HIGH,
		.is_unrecorded =
			facts[HW_FACT_BYPASSED] == HW_BYPASS_NOT_LOADED && !facts[HW_FACT_ARRIVAL],
		.pid = facts[HW_FACT_PID],
		.parent_pid = facts[HW_FACT_PARENT_PID],
		.process_count = fmax((double)profile->end.gauges[HW_GAUGE_FOLDED_COUNT], 1),
		.sums = hw_class_sums_of(verdict),
		.own_bytes = hw_own_bytes(profile, verdict->end),
		.file_bytes = (double)verdict->end->ledger[HW_FILES],
		.copied_bytes_per_second = hw_copying_rate(verdict),
		.peak_bytes = verdict->peak.rss_bytes,
		.rss_bytes = (double)verdict->end->rss_bytes
	};

	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		member.bytes_per_second += member.sums.bytes_per_second[cause];
	if (verdict->cause < HW_HEALTHY) {
		member.bytes = verdict->findings->bytes;
		member.threat_bytes = fmax(verdict->findings->threat_bytes, 1);
		member.signature = signature_of(profile, verdict->findings);
		member.has_common_pages = verdict->findings->kind == HW_MAPPED_FILES;
	} else if (verdict->doubt == HW_DOUBT_SURGE) {
		member.threat_bytes = verdict->surge.bytes / 2;
	} else if (verdict->doubt == HW_DOUBT_UNCOLLECTED) {
		member.threat_bytes = verdict->managed.unproven_bytes / 2;
	} else if (verdict->doubt == HW_DOUBT_FULL) {
		member.threat_bytes = member.rss_bytes / 2;
	}
	return member;
}

static int compare_signatures(const void *a, const void *b)
{
	const struct hw_family_member *one = a, *other = b;

	return (one->signature > other->signature) - (one->signature < other->signature);
}

/* With no finding, the largest process that could be judged speaks for the family. */
static double standing_of(const struct hw_family_member *member)
{
	/* Its own verdict is not the family's. */
	if (member->excused)
		return 0.5;
	if (member->cause == HW_INCONCLUSIVE && member->doubt != HW_DOUBT_BYPASSED)
		return member->number == 0;
	/* A launcher or a master only waits, but a root that works keeps its place against its
	 * like. */
	return member->rss_bytes * (member->passing                  ? HW_IDLE_SHARE
				    : member->doubt == HW_DOUBT_IDLE ? 2 * HW_IDLE_SHARE
				    : member->number == 0            ? 2
								     : 1);
}

static int compare_ranks(const void *a, const void *b)
{
	const struct hw_family_member *one = a, *other = b;
	const double keys[][2] = { { one->ended_by_oom, other->ended_by_oom },
				   { one->rank, other->rank },
				   { one->threat_bytes, other->threat_bytes },
				   { standing_of(one), standing_of(other) },
				   { -(double)one->number, -(double)other->number } };

	for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? 1 : -1;
	return 0;
}

/* A worker of the same parent began as it ended, and was there to stay. */
static bool was_replaced(const struct hw_family_member *member,
			 const struct hw_family_member *members, size_t count)
{
	double seconds = member->end_seconds - member->birth_seconds;

	for (const struct hw_family_member *next = members; next < members + count; next++)
		if (next != member && next->is_worker && next->parent_pid == member->parent_pid &&
		    fabs(next->birth_seconds - member->end_seconds) <
			    fmax(seconds / 4, HW_LEAST_SECONDS) &&
		    (next->lasted || next->end_seconds - next->birth_seconds > seconds / 2))
			return true;
	return false;
}

/*
 * Any short job grows until it ends, and its memory then comes back. But a worker has a leak if
 * several grow at one site, or if it surely grew until it was replaced or its family ended.
 */
static bool counts(const struct hw_family_member *member)
{
	return !member->passing || (member->is_worker && member->gates & 1u << HW_LEAK &&
				    (member->sharers >= HW_LEAST_AGREEING_WORKERS ||
				     (member->is_sure && !member->may_be_job)) &&
				    member->shared_bytes >= HW_COARSE_FACTOR * HW_LEAST_LEAK_BYTES);
}

static double mark_living(struct hw_family_member *members, size_t count, double seconds)
{
	double living = 0;

	for (struct hw_family_member *member = members; member < members + count; member++)
		living += member->is_present =
			member->birth_seconds <= seconds && seconds <= member->end_seconds;
	return living;
}

/* Workers may take long to end, one by one. So the moment is the last that has the usual number. */
void hw_family_mark_present(struct hw_family_member *members, size_t count,
			    const struct hw_profile *head)
{
	enum {
		MOMENTS = 9
	};
	double last = hw_before_shutdown(head), step = (hw_profile_last(head)->seconds - last) / 4,
	       counts[MOMENTS];

	for (int back = 0; back < MOMENTS; back++)
		counts[back] = mark_living(members, count, last - back * step);

	double usual = hw_median(counts, MOMENTS);
	for (int back = 0; mark_living(members, count, last - back * step) < usual;)
		back++;
}

/* A child that founds a pid namespace leaves its first recording, and has another as process 1. */
static bool went_on_as_init(const struct hw_family_member *member,
			    const struct hw_family_member *members, size_t count)
{
	for (const struct hw_family_member *init = members; init < members + count; init++)
		if (init->pid == 1 && init->number > 0 &&
		    fabs(init->birth_seconds - member->birth_seconds) < HW_LEAST_SECONDS)
			return true;
	return false;
}

void hw_family_rank(struct hw_family_member *members, size_t count)
{
	qsort(members, count, sizeof *members, compare_signatures);
	for (size_t first = 0, past; first < count; first = past) {
		double bytes = 0, threat_bytes = 0;
		bool any_replaced = false, all_lasted = true;

		for (past = first;
		     past < count && members[past].signature == members[first].signature; past++) {
			const struct hw_family_member *sharer = &members[past];

			any_replaced |= was_replaced(sharer, members, count);
			all_lasted &= sharer->lasted;
			bytes = sharer->has_common_pages ? fmax(bytes, sharer->bytes)
							 : bytes + sharer->bytes;
			threat_bytes = sharer->has_common_pages
					       ? fmax(threat_bytes, sharer->threat_bytes)
					       : threat_bytes + sharer->threat_bytes;
		}
		for (struct hw_family_member *member = members + first; member < members + past;
		     member++) {
			member->sharers = member->signature ? past - first : 1;
			member->shared_bytes = bytes;
			member->may_be_job = member->passing && !any_replaced && !all_lasted;
			member->is_unrecorded &= !went_on_as_init(member, members, count);
			/* What is level may be one set of pages that they all share. */
			member->rank = member->signature && member->bytes_per_second > 0
					       ? threat_bytes
					       : member->threat_bytes;
			if (counts(member))
				continue;
			member->excused = member->threat_bytes > 0;
			member->cause =
				member->cause == HW_INCONCLUSIVE ? HW_INCONCLUSIVE : HW_HEALTHY;
			member->gates = 0;
			member->sums = (struct hw_class_sums){ 0 };
			member->rank = member->threat_bytes = member->bytes_per_second = 0;
		}
	}
	qsort(members, count, sizeof *members, compare_ranks);
}

struct hw_class_sums hw_family_sums(const struct hw_family_member *members, size_t count)
{
	struct hw_class_sums sums = { 0 };

	for (const struct hw_family_member *member = members; member < members + count; member++) {
		sums.causes |= member->sums.causes;
		for (enum hw_cause cause = 0; member->lasted && cause < HW_CAUSES; cause++) {
			sums.bytes[cause] += member->sums.bytes[cause];
			sums.bytes_per_second[cause] += member->sums.bytes_per_second[cause];
		}
	}
	return sums;
}

struct hw_family_size hw_family_size_of(const struct hw_family_member *members, size_t count,
					double seconds)
{
	struct hw_family_size size = { .count = count, .seconds = seconds };
	double file_bytes = 0, workers_bytes = 0;

	for (const struct hw_family_member *member = members; member < members + count; member++) {
		if (!member->is_present)
			continue;
		size.present_count++;
		size.bytes += member->own_bytes;
		size.bytes_per_second +=
			fmax(member->bytes_per_second - member->copied_bytes_per_second, 0);
		file_bytes = fmax(file_bytes, member->file_bytes);
		workers_bytes = fmax(workers_bytes,
				     member->is_worker && member->number ? member->own_bytes : 0);
	}
	/* A worker that was replaced stood in the place of one that is counted. */
	for (const struct hw_family_member *member = members; member < members + count; member++)
		size.passed_bytes =
			fmax(size.passed_bytes,
			     member->peak_bytes - member->rss_bytes +
				     (member->is_present
					      ? 0
					      : member->own_bytes -
							(member->is_worker ? workers_bytes : 0)));
	size.bytes += file_bytes;
	return size;
}

double hw_family_others_share(const struct hw_family_member *members, size_t count, size_t number)
{
	const struct hw_family_member *own = members;
	double bytes_per_second = 0;

	while (own->number != number)
		own++;
	if (own->bytes_per_second <= 0 || own->has_common_pages)
		return 0;
	for (const struct hw_family_member *other = members; other < members + count; other++)
		if (other->is_present && other->signature == own->signature)
			bytes_per_second += other->bytes_per_second;
	return fmax(bytes_per_second / own->bytes_per_second - 1, 0);
}

bool hw_family_has_gaps(const struct hw_family_member *members, size_t count)
{
	for (const struct hw_family_member *member = members; member < members + count; member++)
		if (member->is_partial || member->is_unrecorded)
			return true;
	return false;
}
