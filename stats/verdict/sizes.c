/* Which sizes of block hold the memory of a process that was watched, and which of them grew. */
#include <math.h>
#include <stdlib.h>

#include "stats/verdict/inquiry.h"

static int compare_sizes(const void *a, const void *b)
{
	const struct hw_size *one = a, *other = b;

	return HW_ORDER(other->growth_bytes, one->growth_bytes)
		       ?: HW_ORDER(other->live_bytes, one->live_bytes);
}

void hw_measure_sizes(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	struct hw_verdict *verdict = inquiry->verdict;
	struct hw_size sizes[HW_CLASSES];
	double gained = 0, lost = 0;

	if (hw_recording_arrival(profile->recording) != HW_WATCHED)
		return;
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double blocks = (double)profile->end.bins[size_class][HW_BIN_BLOCKS],
		       bytes = hw_ledger_class_in_use(HW_FIGURES(&profile->end), size_class);
		double block_bytes =
			blocks > 0 ? bytes / blocks : (double)hw_class_bytes(size_class);
		/* As for a finding, what came in the warm-up is no growth. */
		double growth =
			bytes -
			block_bytes * profile->class_blocks[profile->warm_point][size_class];

		sizes[size_class] = (struct hw_size){ block_bytes, blocks, bytes, growth };
		*(growth > 0 ? &gained : &lost) += fabs(growth);
	}

	/* What the whole did not gain shows how far a class moves by chance, or by a walk's error.
	 */
	double unfounded = gained - (double)(inquiry->ledger[HW_LIVE] -
					     profile->points[profile->warm_point]->ledger[HW_LIVE]),
	       least_bytes = fmax(fmax(lost, fmax(unfounded, HW_MATERIAL_SHARE * gained)),
				  HW_LEAST_LEAK_BYTES / 2);
	for (struct hw_size *size = sizes; size < sizes + HW_CLASSES; size++)
		size->growth_bytes = size->growth_bytes > least_bytes ? size->growth_bytes : 0;
	qsort(sizes, HW_CLASSES, sizeof *sizes, compare_sizes);
	for (const struct hw_size *size = sizes; size < sizes + HW_SIZES; size++)
		if (size->growth_bytes > 0 || size->live_bytes > inquiry->rss_bytes / 50)
			verdict->sizes[verdict->size_count++] = *size;
}
