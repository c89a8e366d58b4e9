#include "tools/recorder/counts.h"

#include <sys/param.h>

#include "stats/array.h"
#include "stats/format/poisson.h"

static uint64_t not_below_zero(uint64_t difference)
{
	return (int64_t)difference > 0 ? difference : 0;
}

static uint64_t whole_blocks(uint64_t fixed)
{
	return (fixed + (1 << (HW_WEIGHT_FRACTION_BITS - 1))) >> HW_WEIGHT_FRACTION_BITS;
}

static void read_live(const struct hw_counters *counters, uint64_t row[HW_COUNTS])
{
	uint64_t freed_bytes, freed_blocks;
	int tries = 8;

	/* If we are preempted between the reads, all that is allocated meanwhile would look live.
	 */
	do {
		freed_bytes = HW_LOAD(counters->freed_bytes);
		freed_blocks = HW_LOAD(counters->freed_blocks);
		row[HW_COUNT_LIVE_BYTES] =
			not_below_zero(HW_LOAD(counters->allocated_bytes) - freed_bytes);
		row[HW_COUNT_LIVE_BLOCKS] = whole_blocks(
			not_below_zero(HW_LOAD(counters->allocated_blocks) - freed_blocks));
	} while (HW_LOAD(counters->freed_bytes) != freed_bytes && --tries > 0);
	row[HW_COUNT_FREED_BYTES] = freed_bytes;
	row[HW_COUNT_FREES] = whole_blocks(freed_blocks);
}

static void replace(double *total, float *part, double value)
{
	*total -= *part;
	*part = (float)value;
	*total += *part;
}

static void add_to_totals(struct hw_counts *counts, struct hw_known_bucket *bucket,
			  const uint64_t row[HW_COUNTS])
{
	replace(&counts->totals.bytes[bucket->size_class], &bucket->live_bytes,
		(double)hw_bounded(row[HW_COUNT_LIVE_BYTES]));
	replace(&counts->totals.blocks[bucket->size_class], &bucket->live_blocks,
		(double)hw_bounded(row[HW_COUNT_LIVE_BLOCKS]));
	replace(&counts->variances[bucket->size_class], &bucket->variance,
		pow((double)row[HW_COUNT_DEVIATION_BYTES], 2));
}

bool hw_counts_take(struct hw_counts *counts, uint32_t id, uint64_t row[HW_COUNTS])
{
	struct hw_known_bucket *bucket = hw_transcript_known(counts->transcript, id);
	struct hw_counters *counters = hw_view_at(counts->transcript->view, HW_ARRAY_COUNTERS, id);

	if (!counters)
		return false;
	read_live(counters, row);
	row[HW_COUNT_PEAK_EXCESS_BYTES] =
		not_below_zero(HW_SWAP(counters->peak_bytes, 0) - row[HW_COUNT_LIVE_BYTES]);
	row[HW_COUNT_DEVIATION_BYTES] = (uint64_t)sqrt(
		(double)not_below_zero(HW_LOAD(counters->variance)) * HW_VARIANCE_UNIT);
	row[HW_COUNT_SAMPLES] = HW_LOAD(counters->samples);
	if (bucket->memory_kind == HW_MEMORY_HEAP)
		add_to_totals(counts, bucket, row);
	return true;
}

static bool write_row(struct hw_counts *counts, uint32_t id)
{
	struct hw_transcript *transcript = counts->transcript;
	struct hw_known_bucket *bucket = hw_transcript_known(transcript, id);
	uint64_t row[HW_COUNTS];

	/* A mapping's bucket has the census's counts, if a census has met it. */
	if (!bucket || (HW_MAPPED_KINDS >> bucket->memory_kind & 1 && bucket->number) ||
	    !hw_counts_take(counts, id, row))
		return false;

	uint32_t sum =
		hw_wire_checksum((const uint8_t *)row, HW_COUNT_PEAK_EXCESS_BYTES * sizeof *row) +
		(uint32_t)row[HW_COUNT_DEVIATION_BYTES];
	if ((bucket->number && sum == bucket->counts_sum && !row[HW_COUNT_PEAK_EXCESS_BYTES]) ||
	    !hw_transcript_bucket(transcript, id))
		return false;
	bucket->counts_sum = sum;
	hw_encode_row(transcript->catalogue->encoder, HW_TABLE_COUNTS, bucket->number - 1, row);
	return true;
}

size_t hw_counts_write(struct hw_counts *counts)
{
	struct hw_transcript *transcript = counts->transcript;
	size_t written = 0;

	for (uint32_t index = 0; index <= transcript->bucket_count / 64; index++) {
		uint64_t *word = hw_view_at(transcript->view, HW_ARRAY_CHANGED, index);
		uint32_t last_bit = MIN(transcript->bucket_count - index * 64, 63);
		uint64_t known = UINT64_MAX >> (63 - last_bit);

		if (!word || (index == counts->word_count &&
			      HW_APPEND(counts->recent, counts->word_count, 0) != 0))
			break;

		uint64_t changed =
			HW_LOAD(*word) ? __atomic_fetch_and(word, ~known, __ATOMIC_SEQ_CST) & known
				       : 0;
		/* The host has no fence between its count and its look at the bit, so we look
		 * twice. */
		for (uint64_t bits = changed | counts->recent[index]; bits; bits &= bits - 1)
			written += write_row(counts, index * 64 + (uint32_t)__builtin_ctzll(bits));
		counts->recent[index] = changed;
	}
	return written;
}

void hw_counts_write_lifetimes(struct hw_transcript *transcript)
{
	for (uint32_t id = 1; id <= transcript->bucket_count; id++) {
		struct hw_known_bucket *bucket = hw_transcript_known(transcript, id);
		const struct hw_counters *counters =
			bucket->number ? hw_view_at(transcript->view, HW_ARRAY_COUNTERS, id) : NULL;
		uint64_t row[HW_LIFETIMES], sum = 0;

		for (unsigned lifetime = 0; counters && lifetime < HW_LIFETIMES; lifetime++)
			sum += row[lifetime] = HW_LOAD(counters->lifetime_bytes[lifetime]);
		if (!counters || (uint32_t)(sum ^ sum >> 32) == bucket->lifetimes_sum)
			continue;
		bucket->lifetimes_sum = (uint32_t)(sum ^ sum >> 32);
		hw_encode_row(transcript->catalogue->encoder, HW_TABLE_LIFETIMES,
			      bucket->number - 1, row);
	}
}

void hw_counts_free(struct hw_counts *counts)
{
	free(counts->recent);
}
