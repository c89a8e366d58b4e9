#include "alloc/node/pace.h"

#include <math.h>
#include <sys/param.h>

#define MIB 1048576.0
#define MOST_INTERVAL_BYTES (64 * MIB)

/* At overhead:1. An account never holds more than it opened with. */
static const struct {
	double share;
	int64_t advance_ns;
} allowances[HW_WORKS] = {
	[HW_WORK_SAMPLING] = { 0.0015, 6 * HW_MS },
	[HW_WORK_READING] = { 0.0012, 10 * HW_MS },
	[HW_WORK_COLLECTING] = { 0.001, 120 * HW_MS },
};

/* Measured on Node.js 20, for each of the two samplers. */
#define SAMPLE_NS 700.0
#define FRAME_NS 250.0
#define SAMPLERS 2
/* Savings are spent, and a burst is forgotten, over about this long. */
#define HORIZON_NS (2.0 * HW_SECOND)

#define LEAST_READING_GAP_NS (80 * HW_MS)
#define LEAST_GROWTH_BYTES (1.5 * MIB)
#define LONGEST_COLLECTION_NS (60 * HW_MS)

void hw_pace_init(struct hw_pace *pace, double overhead_percent)
{
	*pace = (struct hw_pace){
		.scale = overhead_percent,
		.sample_ns = SAMPLERS * (SAMPLE_NS + 8 * FRAME_NS),
		.collecting_ns_per_byte = 1,
	};
	for (enum hw_script_work work = 0; work < HW_WORKS; work++)
		pace->balances_ns[work] = overhead_percent * (double)allowances[work].advance_ns;
}

void hw_pace_advance(struct hw_pace *pace, int64_t age_ns)
{
	for (enum hw_script_work work = 0; work < HW_WORKS; work++)
		pace->balances_ns[work] =
			MIN(pace->balances_ns[work] + pace->scale * allowances[work].share *
							      (double)(age_ns - pace->age_ns),
			    pace->scale * (double)allowances[work].advance_ns);
	pace->age_ns = age_ns;
}

void hw_pace_charge(struct hw_pace *pace, enum hw_script_work work, double cost_ns)
{
	pace->balances_ns[work] -= cost_ns;
}

static double affordable_share(const struct hw_pace *pace, enum hw_script_work work)
{
	double share = pace->scale * allowances[work].share;

	return MAX(share + pace->balances_ns[work] / HORIZON_NS, share / 4);
}

bool hw_pace_allows_reading(const struct hw_pace *pace, bool collected)
{
	int64_t gap_ns = pace->age_ns - pace->read_ns;

	if (gap_ns <
	    (collected ? 0 : MAX(LEAST_READING_GAP_NS, MIN(pace->age_ns / 100, HW_SECOND))))
		return false;
	return (collected && pace->balances_ns[HW_WORK_READING] > pace->reading_ns) ||
	       (double)gap_ns * affordable_share(pace, HW_WORK_READING) >= pace->reading_ns;
}

bool hw_pace_is_flooded(const struct hw_pace *pace, double samples)
{
	double cost_ns = samples * pace->sample_ns;

	return cost_ns > MAX(pace->scale * 2 * HW_MS, 2 * pace->reading_ns) &&
	       cost_ns > 3 * affordable_share(pace, HW_WORK_SAMPLING) *
				 (double)(pace->age_ns - pace->read_ns);
}

double hw_pace_note_reading(struct hw_pace *pace, double allocated_bytes, double samples,
			    double frames, double cost_ns)
{
	double gap_ns = (double)MAX(pace->age_ns - pace->read_ns, HW_MS);
	double sampling_ns = SAMPLERS * (SAMPLE_NS * samples + FRAME_NS * frames);
	double rate = allocated_bytes / gap_ns;

	/* It follows a rise at once, and a fall slowly. */
	pace->bytes_per_ns =
		rate + MAX(pace->bytes_per_ns - rate, 0) * exp(-4 * gap_ns / HORIZON_NS);
	if (samples > 0)
		pace->sample_ns = sampling_ns / samples;
	pace->read_ns = pace->age_ns;
	/* The first readings of any code cost more, since its names are new. */
	pace->reading_ns =
		pace->reading_ns > 0 ? MIN(cost_ns, 1.5 * pace->reading_ns) : cost_ns / 4;
	hw_pace_charge(pace, HW_WORK_SAMPLING, sampling_ns);
	hw_pace_charge(pace, HW_WORK_READING, cost_ns);
	return sampling_ns;
}

double hw_pace_interval(const struct hw_pace *pace)
{
	double bytes =
		pace->bytes_per_ns * pace->sample_ns / affordable_share(pace, HW_WORK_SAMPLING);

	return MAX(HW_LEAST_SCRIPT_INTERVAL_BYTES, MIN(bytes, MOST_INTERVAL_BYTES));
}

bool hw_pace_wants_collection(const struct hw_pace *pace, double used_bytes, double growth_bytes)
{
	double cost_ns = used_bytes * pace->collecting_ns_per_byte;

	/* At these gaps, the last 30% of any run has had one. */
	return pace->age_ns - pace->collected_ns >= MAX(HW_SECOND, pace->collected_ns * 2 / 5) &&
	       growth_bytes >= MAX(LEAST_GROWTH_BYTES, used_bytes / 10) &&
	       cost_ns <= pace->scale * LONGEST_COLLECTION_NS &&
	       cost_ns / 2 <= pace->balances_ns[HW_WORK_COLLECTING];
}

void hw_pace_note_collection(struct hw_pace *pace, double used_bytes, double cost_ns)
{
	pace->collected_ns = pace->age_ns;
	if (cost_ns > 0)
		pace->collecting_ns_per_byte = cost_ns / MAX(used_bytes, MIB);
	hw_pace_charge(pace, HW_WORK_COLLECTING, cost_ns);
}
