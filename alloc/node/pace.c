#include "alloc/node/pace.h"

#include <math.h>
#include <sys/param.h>

#include "stats/format/logarithm.h"

#define MIB 1048576.0
/* Dense enough to meet small functions before V8 inlines them. */
#define LEAST_FLOW_BYTES 12288.0
#define LEAST_SURVIVOR_BYTES 32768.0
#define MOST_INTERVAL_BYTES (64 * MIB)

/* At overhead:1. An account saves no more than it opened with. */
static const struct {
	double share;
	int64_t advance_ns, horizon_ns; /* savings are spread over the second */
} allowances[HW_WORKS] = {
	[HW_WORK_SAMPLING] = { 0.003, 6 * HW_MS, 2 * HW_SECOND },
	[HW_WORK_READING] = { 0.0015, 30 * HW_MS, 6 * HW_SECOND },
	[HW_WORK_COLLECTING] = { 0.004, 120 * HW_MS, 0 },
};

/* Measured on Node.js 20. The further apart samples are, the colder the caches that they meet. */
#define SAMPLE_NS 900.0
#define FRAME_NS 200.0
#define COLDEST_FACTOR 5
#define HALF_COLD_BYTES MIB
/* The survivors' interval rises so that a heap needs about this many samples. */
#define USUAL_SURVIVORS 4096
#define BURST_MEMORY_NS (0.5 * HW_SECOND)

#define LEAST_READING_GAP_NS (140 * HW_MS)
/* Enough to meet a leak of a few MiB a second among gigabytes of garbage. */
#define SEARCH_NS (80.0 * HW_MS)
#define WIDEST_SEARCH_BYTES (8 * MIB)
/* V8 has drawn its next gap already, and a wide one would blind it to the work after a load. */
#define WIDEST_FILLING_BYTES (MIB / 4)
#define SURGE_BYTES (20 * MIB)
/* A collection may come on credit, but not before it is this small a part of the heap's life. */
#define MOST_COLLECTION_SHARE 0.04
/* Measured on the smallest objects. Whatever takes longer was the app's own work. */
#define MOST_COLLECTING_NS_PER_BYTE 2

void hw_pace_init(struct hw_script_pace *pace, double overhead_percent)
{
	*pace = (struct hw_script_pace){
		.scale = overhead_percent,
		.frames_per_sample = 8,
		.intervals = { LEAST_FLOW_BYTES, LEAST_SURVIVOR_BYTES },
		.collecting_ns_per_byte = 1.2,
	};
	for (enum hw_script_work work = 0; work < HW_WORKS; work++)
		pace->balances_ns[work] = overhead_percent * (double)allowances[work].advance_ns;
}

void hw_pace_advance(struct hw_script_pace *pace, int64_t age_ns)
{
	for (enum hw_script_work work = 0; work < HW_WORKS; work++) {
		double room_ns =
			pace->scale * (double)allowances[work].advance_ns - pace->balances_ns[work];
		double earned_ns =
			pace->scale * allowances[work].share * (double)(age_ns - pace->age_ns);
		double saved_ns = MIN(earned_ns, MAX(room_ns, 0));

		pace->balances_ns[work] += saved_ns;
		pace->unused_ns += work == HW_WORK_SAMPLING ? earned_ns - saved_ns : 0;
	}
	pace->age_ns = age_ns;
}

void hw_pace_charge(struct hw_script_pace *pace, enum hw_script_work work, double cost_ns)
{
	pace->balances_ns[work] -= cost_ns;
}

static double affordable_share(const struct hw_script_pace *pace, enum hw_script_work work)
{
	double share = pace->scale * allowances[work].share;

	return MAX(share + pace->balances_ns[work] / (double)allowances[work].horizon_ns,
		   share / 4);
}

bool hw_pace_allows_reading(const struct hw_script_pace *pace, bool collected)
{
	int64_t gap_ns = pace->age_ns - pace->read_ns;

	if (gap_ns <
	    (collected ? 0 : MAX(LEAST_READING_GAP_NS, MIN(pace->age_ns / 100, HW_SECOND))))
		return false;
	/* However dear, or there would be no timeline. Their number grows as the age's logarithm.
	 */
	if ((double)gap_ns * pace->scale >= (double)MAX(HW_SECOND, pace->age_ns / 8))
		return true;
	return (collected && pace->balances_ns[HW_WORK_READING] > pace->reading_ns) ||
	       (double)gap_ns * affordable_share(pace, HW_WORK_READING) >= pace->reading_ns;
}

static double sampling_ns_per_byte(const struct hw_script_pace *pace)
{
	double per_byte = 1 / pace->intervals.flow_bytes + 1 / pace->intervals.survivor_bytes;
	double coldness = 1 + (COLDEST_FACTOR - 1) / (1 + HALF_COLD_BYTES * per_byte);

	return per_byte * coldness * (SAMPLE_NS + FRAME_NS * pace->frames_per_sample);
}

bool hw_pace_is_flooded(const struct hw_script_pace *pace, double allocated_bytes)
{
	double cost_ns = allocated_bytes * sampling_ns_per_byte(pace);

	return cost_ns > MAX(pace->scale * 3 * HW_MS, 2 * pace->reading_ns) &&
	       cost_ns > 3 * affordable_share(pace, HW_WORK_SAMPLING) *
				 (double)(pace->age_ns - pace->read_ns);
}

double hw_pace_note_reading(struct hw_script_pace *pace, double allocated_bytes,
			    double frames_per_sample, double cost_ns)
{
	double gap_ns = (double)MAX(pace->age_ns - pace->read_ns, HW_MS);
	double rate = allocated_bytes / gap_ns;

	/* It follows a rise at once, and a fall slowly. */
	pace->bytes_per_ns =
		rate + MAX(pace->bytes_per_ns - rate, 0) * hw_decay(gap_ns / BURST_MEMORY_NS);
	if (frames_per_sample > 0)
		pace->frames_per_sample = frames_per_sample;
	pace->read_ns = pace->age_ns;
	/* The first readings of any code cost more, since its names are new. */
	pace->reading_ns =
		pace->reading_ns > 0 ? MIN(cost_ns, 1.5 * pace->reading_ns) : cost_ns / 4;

	double sampling_ns = allocated_bytes * sampling_ns_per_byte(pace);
	hw_pace_charge(pace, HW_WORK_SAMPLING, sampling_ns);
	hw_pace_charge(pace, HW_WORK_READING, cost_ns);
	return sampling_ns;
}

void hw_pace_note_growth(struct hw_script_pace *pace)
{
	if (pace->searched || pace->intervals.survivor_bytes < MIB)
		return;
	pace->searched = true;
	pace->balances_ns[HW_WORK_SAMPLING] += pace->scale * SEARCH_NS;
}

void hw_pace_choose_intervals(struct hw_script_pace *pace, double live_bytes,
			      enum hw_script_trend trend)
{
	bool growing = trend != HW_SCRIPT_LEVEL;
	double widest_bytes =
		(trend == HW_SCRIPT_FILLING ? WIDEST_FILLING_BYTES : WIDEST_SEARCH_BYTES) /
		pace->scale;
	double share = affordable_share(pace, HW_WORK_SAMPLING), bytes = LEAST_FLOW_BYTES / 4;

	/* The narrowest that can be afforded. */
	do {
		bytes *= 1.2;
		pace->intervals = (struct hw_script_intervals){
			MAX(growing ? 2 * bytes : bytes, LEAST_FLOW_BYTES),
			MAX(growing ? MIN(bytes, widest_bytes) : 3 * bytes,
			    MAX(live_bytes / USUAL_SURVIVORS, LEAST_SURVIVOR_BYTES)),
		};
	} while (pace->bytes_per_ns * sampling_ns_per_byte(pace) > share &&
		 bytes < MOST_INTERVAL_BYTES);
}

double hw_pace_collection_ns(const struct hw_script_pace *pace, double used_bytes)
{
	return used_bytes * pace->collecting_ns_per_byte;
}

bool hw_pace_wants_collection(const struct hw_script_pace *pace, double used_bytes,
			      double growth_bytes)
{
	/* At these gaps, the last 30% of any run has had one. A surge would soon outgrow the limit.
	 */
	int64_t gap_ns = MAX(growth_bytes < SURGE_BYTES ? HW_SECOND : HW_SECOND / 3,
			     pace->collected_ns * 2 / 5);

	return pace->age_ns - pace->collected_ns >= gap_ns &&
	       growth_bytes >= MAX(HW_LEAST_SCRIPT_GROWTH_BYTES, used_bytes / 100) &&
	       pace->balances_ns[HW_WORK_COLLECTING] > 0 &&
	       hw_pace_collection_ns(pace, used_bytes) <=
		       pace->scale * MOST_COLLECTION_SHARE * (double)pace->age_ns;
}

double hw_pace_note_prompt(struct hw_script_pace *pace, double used_bytes, double busy_ns)
{
	pace->collecting_ns_per_byte =
		MIN(busy_ns / MAX(used_bytes, MIB), MOST_COLLECTING_NS_PER_BYTE);

	double cost_ns = hw_pace_collection_ns(pace, used_bytes);
	hw_pace_charge(pace, HW_WORK_COLLECTING, cost_ns);
	return cost_ns;
}
