#include "tools/recorder/earlier.h"

#include <math.h>
#include <sys/param.h>

#include "stats/format/mapping_names.h"

static void write_row(const struct hw_earlier *earlier, unsigned size_class,
		      struct hw_catalogue *catalogue)
{
	uint64_t blocks = earlier->blocks[size_class],
		 frees = earlier->first_blocks[size_class] - blocks;
	/* Where there are no classes, only the bytes are known. */
	bool has_blocks = size_class > 0;
	const uint64_t row[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = hw_whole((double)blocks * earlier->block_bytes[size_class]),
		[HW_COUNT_LIVE_BLOCKS] = has_blocks * blocks,
		[HW_COUNT_FREED_BYTES] = hw_whole((double)frees * earlier->block_bytes[size_class]),
		[HW_COUNT_FREES] = has_blocks * frees,
	};
	uint32_t module = hw_catalogue_module(
		catalogue, &(struct hw_module_identity){ .path = HW_EARLIER_NAME, .named = true });
	const struct hw_frame_list frames = {
		.depth = 1,
		.numbers = { hw_catalogue_frame(
			catalogue, module, 0, HW_FRAME_CALL,
			&(struct hw_frame_name){ .wrapper_hint = HW_HINT_USER }) },
	};
	uint32_t bucket = *frames.numbers
				  ? hw_catalogue_bucket(catalogue, &frames,
							&(struct hw_bucket_traits){
								.size_class = (uint8_t)size_class },
							0)
				  : 0;

	if (bucket)
		hw_encode_row(catalogue->encoder, HW_TABLE_COUNTS, bucket - 1, row);
}

static uint64_t count_blocks(const struct hw_heap *heap, unsigned size_class)
{
	return size_class == 0 ? hw_whole(heap->earlier_bytes)
			       : hw_whole((double)heap->tables.bins[size_class][HW_BIN_BLOCKS] -
					  heap->counts->totals.blocks[size_class]);
}

void hw_earlier_write(struct hw_earlier *earlier, const struct hw_heap *heap,
		      struct hw_catalogue *catalogue)
{
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		const uint64_t *bin = heap->tables.bins[size_class];
		uint64_t blocks = count_blocks(heap, size_class);

		if (!earlier->has_begun) {
			earlier->first_blocks[size_class] = blocks;
			earlier->block_bytes[size_class] =
				bin[HW_BIN_USABLE_BYTES]
					? (double)bin[HW_BIN_USABLE_BYTES] /
						  fmax((double)bin[HW_BIN_BLOCKS], 1)
					: fmax((double)hw_class_bytes(size_class), 1);
		}
		blocks = MIN(blocks, earlier->first_blocks[size_class]);
		if (HW_SWAP(earlier->blocks[size_class], blocks) != blocks)
			write_row(earlier, size_class, catalogue);
	}
	earlier->has_begun = true;
}
