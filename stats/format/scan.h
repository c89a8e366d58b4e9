/*
 * stats/format/scan.h: the payloads of HW_RECORD_SCAN. They hold counts and the addresses of
 * variables, and never a word of the heap.
 *
 * A payload is numbers: an hw_scan_part, how many columns a row has, then rows. A scan is any
 * buckets and links, and then its summary, without which they count for nothing. Stored data
 * depends on every value here: add at the end of an enum, and never renumber.
 */
#pragma once

enum hw_scan_part {
	HW_SCAN_SUMMARY, /* one row of hw_scan_column */
	HW_SCAN_BUCKETS, /* a bucket, then bytes and blocks for each hw_fate, then doubtful bytes */
	HW_SCAN_LINKS,   /* hw_link_column */
};

/* As in Valgrind's Memcheck, but a pointer into a block holds it as well as one to its start. */
enum hw_fate {
	HW_REACHABLE,
	HW_LOST,            /* no block points to it, or it stands for a cycle that none does */
	HW_INDIRECTLY_LOST, /* only lost blocks point to it */
	HW_FATES
};

/* Doubtful blocks have no fate: a sleeping thread's unseen registers may hold them. */
#define HW_SCAN_BUCKET_DOUBTFUL_BYTES (1 + 2 * HW_FATES)
#define HW_SCAN_BUCKET_COLUMNS (HW_SCAN_BUCKET_DOUBTFUL_BYTES + 1)

enum hw_scan_column {
	HW_SCAN_AGE_US, /* that of the snapshot just before it */
	HW_SCAN_OCCASION,
	HW_SCAN_OUTCOME,
	HW_SCAN_PAUSE_US,
	HW_SCAN_THREADS,
	HW_SCAN_TOTALS, /* bytes and blocks for each hw_fate */
	HW_SCAN_DOUBTFUL_BYTES = HW_SCAN_TOTALS + 2 * HW_FATES, /* a row may end before this */
	HW_SCAN_DOUBTFUL_BLOCKS,
	HW_SCAN_COLUMNS
};

enum hw_scan_occasion {
	HW_SCAN_ON_SCHEDULE,
	HW_SCAN_ON_REQUEST,
	HW_SCAN_AT_EXIT,
	HW_SCAN_OCCASIONS
};

enum hw_scan_outcome {
	HW_SCAN_COMPLETE,
	/* After these, what was reached is held, but the rest may not be lost. */
	HW_SCAN_THREAD_UNSEEN,
	HW_SCAN_BLOCKS_UNSEEN,
	/* After these, there are no figures. */
	HW_SCAN_NOT_STOPPED,
	HW_SCAN_TOO_LONG,
	HW_SCAN_NO_MEMORY,
	HW_SCAN_NO_ACCESS,
	HW_SCAN_NO_ROOM, /* in the recording */
	HW_SCAN_OUTCOMES
};

/* Each block is counted in one link: the last step of its shortest path from a root. */
enum hw_link_column {
	HW_LINK_ROOT,     /* hw_root */
	HW_LINK_VARIABLE, /* the root's frame plus one, or 0 */
	HW_LINK_FROM,     /* the pointing blocks' bucket plus one, or 0 for the root itself */
	HW_LINK_TO,       /* a bucket */
	HW_LINK_BYTES,
	HW_LINK_BLOCKS,
	HW_LINK_MAPPER, /* the bucket of a root that is a mapping plus one, or 0 */
	HW_LINK_COLUMNS
};

enum hw_root {
	HW_ROOT_GLOBAL,
	HW_ROOT_THREAD_LOCAL,
	HW_ROOT_MAPPING,
	HW_ROOT_MAIN_STACK, /* registers count as their thread's stack */
	HW_ROOT_STACK,
	HW_ROOT_NONE, /* the path begins at a lost block */
	HW_ROOTS
};

/*
 * HW_RECORD_HOLDER is one chain in a JavaScript heap: the scan's microseconds, those of its pause,
 * bytes, how many objects end the chain, and then its steps. A step is a text that begins so.
 */
enum hw_holder_step {
	HW_HOLDER_VARIABLE = 'v',
	HW_HOLDER_OBJECT = 'o', /* the name is its constructor's */
	HW_HOLDER_LISTENERS = 'l',
	HW_HOLDER_CLOSURE = 'c',
};

#define HW_HOLDER_STEPS 8
