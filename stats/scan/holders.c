#include "stats/scan/holders.h"

#include <math.h>

/* More than the agent writes for one scan. */
#define MOST_CHAINS 32
/* Of the leak's size. A chain that seems to gain more is data that the first scan named otherwise.
 */
#define LEAST_SHARE 0.02
#define MOST_SHARE 2

struct scan {
	double seconds;
	struct hw_holder chains[MOST_CHAINS];
	size_t count;
};

static double bytes_in(const struct scan *scan, const struct hw_cursor *steps)
{
	double bytes = 0;

	for (const struct hw_holder *chain = scan->chains; chain < scan->chains + scan->count;
	     chain++)
		if (hw_cursor_left(&chain->steps) == hw_cursor_left(steps) &&
		    memcmp(chain->steps.at, steps->at, hw_cursor_left(steps)) == 0)
			bytes += chain->bytes;
	return bytes;
}

static int compare_growth(const void *a, const void *b)
{
	return HW_ORDER(((const struct hw_holder *)b)->growth_bytes,
			((const struct hw_holder *)a)->growth_bytes);
}

void hw_holders_find(struct hw_holders *holders, const struct hw_recording *recording,
		     double warm_seconds, double until_seconds, double leak_bytes)
{
	struct hw_cursor input = hw_recording_records(recording);
	struct scan early = { .count = 0 }, late = { .count = 0 };
	struct hw_record record;

	*holders = (struct hw_holders){ .count = 0 };
	while (hw_wire_next(&input, &record) == 0) {
		if (record.kind != HW_RECORD_HOLDER)
			continue;

		double seconds = (double)hw_cursor_number(&record.payload) / 1e6;
		double pause_seconds = (double)hw_cursor_number(&record.payload) / 1e6;
		struct hw_holder chain = { .bytes = (double)hw_cursor_number(&record.payload) };
		chain.objects = (double)hw_cursor_number(&record.payload);
		chain.steps = record.payload;
		if (seconds > until_seconds || record.payload.bad)
			break;
		if (!late.count || seconds != late.seconds) {
			/* The baseline is the first after the warm-up, or else the last before it.
			 */
			if (!early.count || early.seconds < warm_seconds)
				early = late;
			late = (struct scan){ .seconds = seconds };
			holders->scans++;
			holders->pause_seconds += pause_seconds;
			holders->longest_pause_seconds =
				fmax(holders->longest_pause_seconds, pause_seconds);
		}
		if (late.count < MOST_CHAINS)
			late.chains[late.count++] = chain;
	}
	holders->seconds = late.seconds;
	for (struct hw_holder *chain = late.chains; chain < late.chains + late.count; chain++)
		chain->growth_bytes = chain->bytes - bytes_in(&early, &chain->steps);
	qsort(late.chains, late.count, sizeof *late.chains, compare_growth);
	/* One scan cannot tell what grew from what was loaded. */
	for (size_t i = 0; early.count && i < late.count && holders->count < HW_HOLDERS; i++)
		if (late.chains[i].growth_bytes > LEAST_SHARE * leak_bytes &&
		    late.chains[i].growth_bytes < MOST_SHARE * leak_bytes)
			holders->all[holders->count++] = late.chains[i];
}
