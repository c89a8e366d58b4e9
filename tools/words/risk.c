#include "tools/words/risk.h"

#include <math.h>

#include "tools/words/verdict.h"

#define DAY_SECONDS 86400.0
/* Less of RSS than this is not worth a reader's doubt. */
#define NOTABLE_SHARE 0.05

static void doubt_finding(struct hw_lines *risks, const struct hw_finding *finding)
{
	if (finding->cause == HW_LEAK)
		hw_line(risks,
			"The growth may have a bound beyond this window: a cache that is still "
			"filling looks like a leak until it is full.");
	else if (finding->cause == HW_CACHE)
		hw_line(risks, "The plateau may be the load's and not a bound: a leak also levels "
			       "off when the work that feeds it stops.");
	else if (finding->cause == HW_WORKLOAD)
		hw_line(risks, "Memory follows the load, so a heavier load than this window's will "
			       "take more. Nothing here shows a ceiling.");
	else if (finding->growing && finding->cause != HW_CHURN)
		hw_line(risks,
			"The %s finding was still growing at the end, so %s is not its full size.",
			hw_cause_names[finding->cause], HW_BYTES(finding->bytes));
}

static void doubt_slow_leak(struct hw_lines *risks, const struct hw_verdict *verdict)
{
	double rate = verdict->least_leak_bytes_per_second;
	const struct hw_limit *limit = &verdict->limit;
	bool bounded = limit->bytes > 0 && limit->headroom_bytes > 0 && rate > 0;

	if (bounded)
		hw_line(risks,
			"A leak slower than %s would have gone unseen. At that rate, the headroom "
			"would last %s.",
			HW_RATE(rate), HW_SECONDS(limit->headroom_bytes / rate));
	else
		hw_line(risks,
			"A leak slower than %s would have gone unseen. At that rate, it would add "
			"%s a day.",
			HW_RATE(rate), HW_BYTES(rate * DAY_SECONDS));
}

static void doubt_coverage(struct hw_lines *risks, const struct hw_profile *profile,
			   const struct hw_verdict *verdict)
{
	double unexplained = fabs((double)verdict->end->ledger[HW_UNEXPLAINED]);

	if (verdict->cause == HW_LEAK && !verdict->retention.leak.known &&
	    verdict->findings->site_count && verdict->findings->kind != HW_BACKLOG)
		hw_line(risks,
			"No scan has settled whether the leaked memory is lost or still held.");
	if (profile->attribution->focused)
		hw_line(risks, "Only stacks that match --focus were judged. The others may grow.");
	if (profile->recording->damaged)
		hw_line(risks, "The recording is damaged. What came after the damage is unknown.");
	if (unexplained > NOTABLE_SHARE * (double)verdict->end->rss_bytes)
		hw_line(risks, "%s of RSS is in no term of the ledger.", HW_BYTES(unexplained));
	if (verdict->limit.bytes == 0)
		hw_line(risks, "No memory limit is known, so the time left is not either. Give one "
			       "with `--limit`.");
	if (!profile->recording->facts[HW_FACT_EXACT] && verdict->samples > 0)
		hw_line(risks,
			"Sites' figures are estimates from %s samples, one for each %s allocated "
			"on average. A site that holds less than that may be missing; `heapwhy run "
			"--exact` counts every block from malloc.",
			HW_COUNT(verdict->samples), HW_BYTES(verdict->mean_interval_bytes));
}

void hw_risks_list(struct hw_lines *risks, const struct hw_profile *profile,
		   const struct hw_verdict *verdict)
{
	risks->count = 0;
	if (verdict->cause == HW_INCONCLUSIVE) {
		hw_line(risks, "This window settles nothing, so no cause is ruled out.");
	} else {
		for (size_t i = 0; i < verdict->finding_count && i < 2; i++)
			doubt_finding(risks, &verdict->findings[i]);
		doubt_slow_leak(risks, verdict);
	}
	hw_line(risks,
		"The window is %s long. What happens more rarely, such as a nightly job or a "
		"burst of traffic, is not in it.",
		HW_SECONDS(verdict->end->seconds - verdict->from_seconds));
	doubt_coverage(risks, profile, verdict);
}
