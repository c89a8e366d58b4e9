#include "tools/recorder/folding.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "stats/array.h"
#include "tools/recorder/facts.h"

#define SPARED_CHILDREN 16
#define LEAST_INTERVAL_NS (HW_SECOND / 2)
#define MOST_INTERVAL_NS (60 * HW_SECOND)
#define INTERVAL_DIVISOR 32
/* At overhead:1. Past it, a child is only counted, and those that were read stand for it. */
#define SHARE 0.002
#define MOST_SAVED_NS (10 * HW_MS)
/* Definitions cannot be thinned, and children that run ever new programs bring ever more. */
#define FILE_BYTES_A_BUCKET 1024

struct sums {
	double counts[HW_COUNTS];
	uint64_t peak_bytes;
};

struct hw_folded {
	int64_t origin_ns, debt_free_ns;
	double count, read_count;
	struct sums *buckets; /* by index in the catalogue */
	uint32_t bucket_count;
	double gauges[HW_GAUGES], bins[HW_CLASSES][HW_BIN_COLUMNS];
	struct hw_output output;
};

static struct hw_folded *open_folded(const struct hw_folding *folding, struct hw_view *view,
				     int pid, const struct hw_process *process)
{
	struct hw_folded *folded = calloc(1, sizeof *folded);
	char first[NAME_MAX + 1], name[PATH_MAX], other_name[PATH_MAX];
	uint64_t facts[HW_FACTS];
	struct hw_heap heap;

	hw_store_name(folding->store, "short-lived", folding->founder_pid, false, first);
	snprintf(name, sizeof name, "%s" HW_FOLDED_SUFFIX, first);
	snprintf(other_name, sizeof other_name, "%s.%d" HW_FOLDED_SUFFIX, first,
		 folding->founder_pid);
	if (!folded || !hw_output_open(&folded->output, folding->store, name, other_name,
				       folding->settings->max_bytes))
		return folded;

	folded->origin_ns = hw_now_ns();
	hw_heap_begin(&heap, view, NULL, -1);
	hw_facts_gather(facts, view, pid, process, folding->founder_pid);
	facts[HW_FACT_PARENT_PID] = (uint64_t)folding->founder_pid;
	facts[HW_FACT_FOLDED] = true;
	facts[HW_FACT_BYPASSED] = HW_BYPASS_NONE;
	hw_output_write_head(&folded->output, facts, heap.slabs);
	hw_facts_write_allocator(view, &folded->output.encoder);
	hw_encode_text(&folded->output.encoder, HW_TEXT_PROGRAM, "short-lived children");
	for (size_t i = 0; i < folding->settings->tag_count; i++)
		hw_encode_text(&folded->output.encoder, HW_TEXT_TAG, folding->settings->tags[i]);
	return folded;
}

static void add_bucket(struct hw_folded *folded, struct hw_counts *counts, uint32_t id)
{
	struct hw_transcript *transcript = counts->transcript;
	uint64_t row[HW_COUNTS];

	if (!hw_counts_take(counts, id, row) || !(row[HW_COUNT_LIVE_BLOCKS] || row[HW_COUNT_FREES]))
		return;
	/* Once the file has all the buckets that it can afford, only those are added to. */
	transcript->catalogue->is_closed = transcript->catalogue->bucket_count >=
					   folded->output.most_bytes / FILE_BYTES_A_BUCKET;

	uint32_t number = hw_transcript_bucket(transcript, id);
	while (folded->bucket_count < number)
		if (HW_APPEND(folded->buckets, folded->bucket_count,
			      (struct sums){ .peak_bytes = 0 }))
			return;
	if (!number)
		return;

	struct sums *sums = &folded->buckets[number - 1];
	for (enum hw_count column = 0; column < HW_COUNTS; column++)
		sums->counts[column] += (double)row[column];
	sums->peak_bytes =
		MAX(sums->peak_bytes, row[HW_COUNT_LIVE_BYTES] + row[HW_COUNT_PEAK_EXCESS_BYTES]);
}

static void add_child(struct hw_folded *folded, struct hw_view *view)
{
	struct hw_transcript transcript = { .view = view,
					    .catalogue = &folded->output.catalogue,
					    .is_shared = true };
	struct hw_counts counts = { .transcript = &transcript };
	uint64_t gauges[HW_GAUGES] = { 0 };
	struct hw_heap heap;

	hw_heap_begin(&heap, view, &counts, -1);
	if (hw_transcript_catch_up(&transcript, NULL, NULL) && hw_heap_update(&heap, gauges)) {
		for (uint32_t id = 1; id <= transcript.bucket_count; id++)
			if (hw_transcript_known(&transcript, id)->memory_kind == HW_MEMORY_HEAP)
				add_bucket(folded, &counts, id);
		hw_heap_refit(&heap, gauges);
		for (enum hw_gauge gauge = 0; gauge < HW_GAUGES; gauge++)
			folded->gauges[gauge] += (double)gauges[gauge];
		for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
			for (unsigned column = 0; column < HW_BIN_COLUMNS; column++)
				folded->bins[size_class][column] +=
					(double)heap.tables.bins[size_class][column];
		folded->read_count++;
	}
	hw_transcript_free(&transcript);
}

bool hw_folding_offer(struct hw_folding *folding, struct hw_view *view, int pid,
		      const struct hw_process *process, bool had_recording)
{
	if (folding->spared[had_recording] < SPARED_CHILDREN) {
		folding->spared[had_recording]++;
		return false;
	}
	folding->folded = folding->folded ?: open_folded(folding, view, pid, process);

	struct hw_folded *folded = folding->folded;
	int64_t now_ns = hw_now_ns();
	if (!folded || folded->output.has_failed)
		return false;
	folded->count++;
	if (now_ns >= folded->debt_free_ns) {
		double share = SHARE * folding->settings->overhead_percent;
		int64_t cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		add_child(folded, view);
		folded->debt_free_ns =
			MAX(folded->debt_free_ns, now_ns - (int64_t)(MOST_SAVED_NS / SHARE)) +
			(int64_t)((double)(hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) / share);
	}
	if (!folded->output.snapshots)
		hw_folding_write(folding);
	else if (!folding->due_ns)
		folding->due_ns = now_ns + MAX(MIN((now_ns - folded->origin_ns) / INTERVAL_DIVISOR,
						   MOST_INTERVAL_NS),
					       LEAST_INTERVAL_NS);
	return true;
}

static void write_bucket(struct hw_folded *folded, uint32_t index)
{
	struct sums *sums = &folded->buckets[index];
	double each = 1 / folded->read_count, all = folded->count * each;
	uint64_t live_bytes = hw_whole(sums->counts[HW_COUNT_LIVE_BYTES] * each);
	const uint64_t row[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = live_bytes,
		[HW_COUNT_LIVE_BLOCKS] = hw_whole(ceil(sums->counts[HW_COUNT_LIVE_BLOCKS] * each)),
		[HW_COUNT_FREED_BYTES] = hw_whole(sums->counts[HW_COUNT_FREED_BYTES] * all),
		[HW_COUNT_FREES] = hw_whole(sums->counts[HW_COUNT_FREES] * all),
		[HW_COUNT_PEAK_EXCESS_BYTES] = sums->peak_bytes - MIN(live_bytes, sums->peak_bytes),
		[HW_COUNT_DEVIATION_BYTES] =
			hw_whole(sums->counts[HW_COUNT_DEVIATION_BYTES] * each),
		[HW_COUNT_SAMPLES] = hw_whole(fmin(sums->counts[HW_COUNT_SAMPLES], UINT16_MAX)),
	};

	sums->peak_bytes = 0;
	hw_encode_row(&folded->output.encoder, HW_TABLE_COUNTS, index, row);
}

void hw_folding_write(struct hw_folding *folding)
{
	struct hw_folded *folded = folding->folded;
	uint64_t gauges[HW_GAUGES];
	struct hw_heap_tables tables = { .bins = { { 0 } } };

	folding->due_ns = 0;
	if (folded->read_count == 0)
		return;
	for (uint32_t index = 0; index < folded->bucket_count; index++)
		write_bucket(folded, index);
	for (enum hw_gauge gauge = 0; gauge < HW_GAUGES; gauge++)
		gauges[gauge] = hw_whole(folded->gauges[gauge] / folded->read_count);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		for (unsigned column = 0; column < HW_BIN_COLUMNS; column++)
			tables.bins[size_class][column] =
				hw_whole(folded->bins[size_class][column] / folded->read_count);
	/* No one has seen most of these children's RSS. Their heaps stand in for it. */
	gauges[HW_GAUGE_RSS_ANONYMOUS] = (uint64_t)MAX(-hw_gap_of(gauges), 0);
	gauges[HW_GAUGE_FOLDED_COUNT] = (uint64_t)folded->count;
	hw_output_write_snapshot(
		&folded->output,
		MAX(hw_now_ns() - folded->origin_ns, (int64_t)(folded->output.last_us + 1) * 1000),
		gauges, &tables);
	hw_output_tend(&folded->output);
}

void hw_folding_close(struct hw_folding *folding)
{
	struct hw_folded *folded = folding->folded;

	if (folded && folded->output.store) {
		hw_folding_write(folding);
		hw_encode_numbers(&folded->output.encoder, HW_RECORD_END,
				  &(uint64_t){ HW_END_EXIT }, 1);
		hw_encoder_flush(&folded->output.encoder);
		hw_output_close(&folded->output, folded->output.snapshots > 0);
	}
	if (folded)
		free(folded->buckets);
	free(folded);
	folding->folded = NULL;
}
