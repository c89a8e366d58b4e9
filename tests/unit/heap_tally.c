/* A walk of glibc's heap, while the program changes it. */
#include <criterion/criterion.h>

#include "tools/recorder/heap/tally.h"

Test(heap_tally, a_segment_whose_samples_have_all_been_freed_is_a_break)
{
	enum {
		ANCHORS = 1000,
		STEP_BYTES = 4096
	};
	static struct hw_anchor anchors[ANCHORS];
	static struct hw_channel channel;
	static struct hw_view view = { .header = &channel };
	static struct hw_transcript transcript = { .view = &view };
	static struct hw_heap_tally tally = { .transcript = &transcript };
	const uintptr_t start = 1 << 20, end = start + 2 * (uintptr_t)ANCHORS * STEP_BYTES;
	struct hw_arena_heap heap = {
		.start = start, .end = end, .first_chunk = start, .top = end
	};
	const struct hw_heap_map map = { .heaps = &heap, .heap_count = 1 };
	const struct hw_segments segments = { .anchors = anchors, .anchor_count = ANCHORS };

	for (uintptr_t i = 0; i < ANCHORS; i++)
		anchors[i].chunk = start + (i + 1) * STEP_BYTES;
	tally.segments = &segments;
	tally.chunks.map = &map;
	hw_heap_tally_add(&tally,
			  &(struct hw_segment){ anchors[ANCHORS - 1].chunk, end, 0, ANCHORS - 1 },
			  1, 100);
	cr_expect_eq(tally.break_count, 1);
	cr_expect_eq(tally.fenced_bytes, 0);
}
