#include "stats/churn/pattern.h"

#define FEW_BLOCKS_A_THREAD 4

const char *const hw_pattern_names[HW_PATTERNS] = {
	"survives", "growing-buffer", "one-at-a-time", "one-size", "many-sizes", "script-objects"
};

static double bytes_in(const struct hw_habit *habit, unsigned size_class)
{
	return habit->class_allocations[size_class] * (double)hw_class_bytes(size_class);
}

static unsigned heaviest_class(const struct hw_habit *habit)
{
	unsigned heaviest = 0;

	for (unsigned size_class = 1; size_class < HW_CLASSES; size_class++)
		heaviest = bytes_in(habit, size_class) > bytes_in(habit, heaviest) ? size_class
										   : heaviest;
	return heaviest;
}

/* The size that nine tenths of the bytes fit in. */
static double ample_bytes(const struct hw_habit *habit)
{
	double total = 0, above = 0;
	unsigned size_class = HW_CLASSES - 1;

	for (unsigned i = 0; i < HW_CLASSES; i++)
		total += bytes_in(habit, i);
	while (size_class > 1 && (above += bytes_in(habit, size_class)) <= total / 10)
		size_class--;
	return (double)hw_class_bytes(size_class);
}

/* A vector grows without realloc: it passes once through each of a few sizes, far apart. */
static bool climbs_by_copying(const struct hw_habit *habit)
{
	unsigned top = heaviest_class(habit), last = top, rungs = 1;

	for (unsigned size_class = top; size_class-- > 1 && last - size_class <= 4;) {
		double ratio =
			habit->class_allocations[size_class] / habit->class_allocations[last];

		if (ratio < 0.1)
			continue;
		if (ratio < 0.5 || ratio > 3 || last - size_class < 2)
			break;
		rungs++;
		last = size_class;
	}
	return rungs >= 4;
}

static enum hw_churn_pattern pattern_of(const struct hw_habit *habit)
{
	if (habit->short_lived_bytes < habit->allocated_bytes / 3)
		return HW_PATTERN_SURVIVES;
	if (habit->managed_bytes > habit->allocated_bytes / 2)
		return HW_PATTERN_MANAGED_OBJECTS;
	if (habit->resized_bytes > habit->allocated_bytes / 2 || climbs_by_copying(habit))
		return HW_PATTERN_GROWING_BUFFER;
	/* A thread is often preempted in the sampler, which makes such blocks look many. */
	if (habit->fleeting_bytes > 0.9 * habit->short_lived_bytes ||
	    habit->mean_live_blocks <= FEW_BLOCKS_A_THREAD * habit->threads)
		return HW_PATTERN_ONE_AT_A_TIME;

	/* A few large blocks among many small ones may have most of the bytes. */
	unsigned usual = heaviest_class(habit);
	return habit->class_allocations[usual] > 0.8 * habit->allocations &&
			       0.8 * habit->allocated_bytes <=
				       habit->allocations * (double)hw_class_bytes(usual)
		       ? HW_PATTERN_ONE_SIZE
		       : HW_PATTERN_MANY_SIZES;
}

void hw_pattern_find(struct hw_churn_group *group, const struct hw_habit *habit)
{
	group->pattern = pattern_of(habit);
	group->reallocates = habit->resized_bytes > habit->allocated_bytes / 2;
	group->live_blocks = habit->mean_live_blocks;
	group->block_bytes = group->pattern == HW_PATTERN_ONE_SIZE
				     ? habit->allocated_bytes / habit->allocations
				     : ample_bytes(habit);
}
