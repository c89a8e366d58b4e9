/* stats/report/history.h: a window's figures over time, at few enough snapshots to draw. */
#pragma once
#include "stats/report/leaders.h"

#define HW_HISTORY_POINTS 400

/* NAN stands where a figure was not measured. */
enum hw_track {
	HW_TRACK_HEAP_BYTES, /* the resident part of all that jemalloc holds */
	HW_TRACK_NON_HEAP_BYTES,
	HW_TRACK_VIRTUAL_BYTES,
	HW_TRACK_CONTAINER_BYTES,
	HW_TRACK_TMPFS_BYTES,
	HW_TRACK_KERNEL_BYTES,
	HW_TRACK_SOCKETS_BYTES,
	HW_TRACK_PAGE_CACHE_BYTES,
	HW_TRACK_OOM_KILLS,
	HW_TRACK_SURVIVING_BYTES, /* of the blocks that are live at the end, those allocated by then
				   */
	HW_TRACK_MANAGED_RESIDENT_BYTES,
	HW_TRACK_MANAGED_USED_BYTES,
	HW_TRACK_MANAGED_RETAINED_BYTES,
	HW_TRACK_LOOP_DELAY_SECONDS,
	/* The rest are totals at first, and are then turned into rates. */
	HW_TRACK_FIRST_RATE,
	HW_TRACK_ALLOCATED_BYTES_PER_SECOND = HW_TRACK_FIRST_RATE,
	HW_TRACK_OPERATIONS_PER_SECOND,
	HW_TRACK_MINOR_PAUSE_SHARE,
	HW_TRACK_MAJOR_PAUSE_SHARE,
	HW_TRACKS
};

/* As they stand in JSON. */
extern const char *const hw_track_names[HW_TRACKS];

typedef double hw_curve[HW_HISTORY_POINTS];

struct hw_history {
	size_t count;
	/* The window's two ends, and the least and most RSS of each stretch of time between them.
	 */
	const struct hw_snapshot *snapshots[HW_HISTORY_POINTS];
	hw_curve tracks[HW_TRACKS];
	hw_curve class_utilization[HW_CLASSES]; /* NAN while a class is not in use */
	/* For each of the leaders. */
	hw_curve site_live_bytes[HW_MOST_LEADERS], site_pinned_bytes[HW_MOST_LEADERS];
	hw_curve mapping_bytes[HW_MOST_LEADING_MAPPINGS];
};

/* Returns 0 or -ENOMEM. */
int hw_history_build(struct hw_history *history, const struct hw_profile *profile,
		     const struct hw_container *container, const struct hw_leaders *leaders);
