/* How glibc's figures move between two walks. */
#include <criterion/criterion.h>

#include "tools/recorder/heap/heap.h"

#define MIB (1024.0 * 1024)

static struct hw_counts counts;

static void add_samples(double block_bytes, double weight_bytes, double count)
{
	unsigned size_class = hw_class_of((uint64_t)block_bytes);

	counts.totals.bytes[size_class] += count * weight_bytes;
	counts.totals.blocks[size_class] += count * weight_bytes / block_bytes;
	counts.variances[size_class] += count * weight_bytes * (weight_bytes - block_bytes);
}

/* The last walk found 8 MiB of chunks of 64 bytes, and no free space. */
static double live_bytes_in(double footprint_bytes)
{
	static struct hw_channel header = { .interval_bytes = 1 << 20 };
	static struct hw_view view = { .header = &header };
	static struct hw_heap heap = { .view = &view, .counts = &counts, .map.is_known = true };
	uint64_t *bin = heap.tables.bins[hw_class_of(48)];
	uint64_t gauges[HW_GAUGES] = { [HW_GAUGE_SAMPLE_COUNT] = 1000 };

	bin[HW_BIN_BLOCKS] = (uint64_t)(8 * MIB / 64);
	bin[HW_BIN_USABLE_BYTES] = 56 * bin[HW_BIN_BLOCKS];
	heap.baseline =
		(struct hw_heap_baseline){ .used_bytes = 8 * MIB, .footprint_bytes = 8 * MIB };
	heap.map.footprint_bytes = (uint64_t)footprint_bytes;
	hw_glibc_fit(&heap, gauges);
	return (double)gauges[HW_GAUGE_LIVE];
}

Test(glibc_fit, one_heavy_sample_of_a_passing_block_turns_no_headers_into_live_data)
{
	add_samples(1000, 30 * MIB, 1);
	cr_expect_float_eq(live_bytes_in(8 * MIB), 6 * MIB, 0.1 * MIB);
}

Test(glibc_fit, many_samples_of_a_new_size_count_before_the_next_walk)
{
	add_samples(4000, MIB, 40);
	cr_expect_float_eq(live_bytes_in(48 * MIB), 46 * MIB, 0.5 * MIB);
}

Test(glibc_fit, chance_in_the_samples_of_tiny_blocks_makes_no_free_space)
{
	static struct hw_channel header = { .interval_bytes = 8192 };
	static struct hw_view view = { .header = &header };
	static struct hw_heap heap = { .view = &view, .counts = &counts, .map.is_known = true };
	uint64_t gauges[HW_GAUGES] = { [HW_GAUGE_SAMPLE_COUNT] = 720 };

	/* Blocks of 4 bytes take 32, so 768 samples would be exact. */
	heap.map.footprint_bytes = 48 << 20;
	add_samples(4, 8192, 720);
	hw_glibc_fit(&heap, gauges);
	cr_expect_float_eq(heap.used_bytes, 48 * MIB, 1);
}

Test(glibc_fit, free_space_that_was_used_and_freed_again_calls_for_a_walk)
{
	static struct hw_channel header = { .interval_bytes = 1 << 16 };
	static struct hw_view view = { .header = &header };
	static struct hw_heap heap = { .view = &view, .counts = &counts, .map.is_known = true };
	uint64_t gauges[HW_GAUGES] = {
		[HW_GAUGE_SAMPLE_COUNT] = 1000, [HW_GAUGE_RSS_ANONYMOUS] = 100 << 20
	};

	heap.map.footprint_bytes = 100 << 20;
	heap.walk.sums.dirty = heap.least_free_bytes = 100 * MIB;
	heap.baseline = (struct hw_heap_baseline){ .footprint_bytes = 100 * MIB,
						   .resident_bytes = 100 * MIB };
	hw_glibc_fit(&heap, gauges);
	cr_expect(!heap.wants_walk && gauges[HW_GAUGE_UNWALKED] == 0);

	add_samples(1000, MIB, 90);
	hw_glibc_fit(&heap, gauges);
	add_samples(1000, MIB, -90);
	hw_glibc_fit(&heap, gauges);
	cr_expect(heap.wants_walk);
	cr_expect_float_eq((double)gauges[HW_GAUGE_UNWALKED], 90 * MIB, 2 * MIB);
}

Test(glibc_fit, after_an_attach_a_fall_of_the_samples_counts_before_the_next_walk)
{
	static struct hw_channel header = { .interval_bytes = 1 << 16 };
	static struct hw_view view = { .header = &header };
	static struct hw_heap heap = { .arrival = HW_ATTACHED,
				       .view = &view,
				       .counts = &counts,
				       .map.is_known = true,
				       .used_share = 1 };
	uint64_t gauges[HW_GAUGES] = { 0 };

	heap.baseline =
		(struct hw_heap_baseline){ .used_bytes = 20 * MIB, .footprint_bytes = 20 * MIB };
	heap.map.footprint_bytes = 20 << 20;
	add_samples(1000, MIB / 16, 160);
	hw_glibc_fit(&heap, gauges);
	cr_expect_float_eq(heap.used_bytes, 20 * MIB, 1, "they may replace older blocks");

	heap.map.footprint_bytes = 70 << 20;
	add_samples(1000, MIB / 16, 800);
	hw_glibc_fit(&heap, gauges);
	add_samples(1000, MIB / 16, -960);
	hw_glibc_fit(&heap, gauges);
	cr_expect_float_eq(heap.used_bytes, 20 * MIB, 1);
}
