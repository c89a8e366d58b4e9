/* stats/verdict/parameters.h: every number that the verdict's decisions turn on, with its reason.
 */
#pragma once
#include "stats/units.h"

/* What can be judged. */

/* In less time, or from fewer snapshots, growth cannot be told from start-up. */
#define HW_LEAST_SECONDS 1.0
#define HW_LEAST_SNAPSHOTS 5
/* On a slow machine, one large block takes this long to fill, and is seen in fewer snapshots. */
#define HW_BRIEF_SECONDS 10.0
/* This many times as much of both, and a trend can have high confidence. */
#define HW_SURE_FACTOR 3
/* What a program builds in the first tenth of its run is its baseline, and no growth. */
#define HW_WARM_UP_SHARE 0.1
/* After this long, a rise is judged however long the run was before it, or the idling after. */
#define HW_AMPLE_SECONDS 60.0
/* A recording that breaks off during a smaller rise may be a copy, or of an orderly stop. */
#define HW_LEAST_FATAL_BYTES (64 * HW_MIB)

/* What counts as growth. */

/* A thousand accounts are tested at once, so chance must be much rarer than one in a thousand. */
#define HW_STANDARD_ERRORS 4.0
/* Thread caches and lazily built tables move a healthy process by less than this. */
#define HW_LEAST_LEAK_BYTES HW_MIB
#define HW_LEAST_LEAK_SHARE 0.001
/* Blocks of a few bytes take this many times their size. Beyond the second, sizes have drifted. */
#define HW_TINY_FOOTPRINT 1.5
#define HW_MOST_FOOTPRINT 48
/* Compilers within runtimes, and the kernel's accounts, drift this many times as much. */
#define HW_COARSE_FACTOR 3
/* What dies while a collection marks is left for the next, and a larger heap is marked for longer.
 */
#define HW_FLOATING_SHARE 0.01
/* By default a collector lets garbage double a heap, and it overshoots a little. */
#define HW_GARBAGE_SHARE 0.55
/* Blocks are kept once so old that, for each byte still live, less than this has died. */
#define HW_MORTALITY 0.1

/* The shape of growth. */

/* A stretch belongs to a rise if it grew at this share of the mean rate. */
#define HW_EPISODE_RATE_SHARE 0.25
/* A rise that fills less of the window than this may be a burst that has yet to pass. */
#define HW_LEAST_EPISODE_SHARE 0.15
/* A rise has stopped after a pause of this many times its longest, and this share of its length. */
#define HW_PAUSE_FACTOR 2.0
#define HW_PAUSE_SHARE 0.1
/* A last quarter slower than this, against the middle two, is a curve on its way to a bound. */
#define HW_SUSTAINED_RATIO 0.6
/* Unless it is within this many errors of a steady one, and not far below that ratio. */
#define HW_CHANCE_ERRORS 3
/* At this ratio it is a straight line, within the unevenness of real load. */
#define HW_STEADY_RATIO 0.8
/* Two steps are two events, and no pattern. Confidence rises at this number and at its square. */
#define HW_LEAST_STEPS 3.0
/* A process is idle below this share of the rate at which it worked during the rise. */
#define HW_IDLE_SHARE 0.05
/* This near its limit, a process waits for the kernel to find each page, and cannot grow. */
#define HW_FULL_SHARE 0.97
/* Lives are bounded if that leaves under this share of the squared error that a leak leaves. */
#define HW_BOUNDED_MISFIT 0.5
/* A longer life than this share of the window leaves too few deaths to show it. */
#define HW_LONGEST_LIFE_SHARE 0.6
/* Sparse samples of a collected heap may move a rate, or a life, by this factor. */
#define HW_LOAD_FACTOR 1.7

/* What is worth a finding that is no leak. */

#define HW_MATERIAL_BYTES (6 * HW_MIB)
#define HW_MATERIAL_SHARE 0.1 /* of RSS: less is not why a process is large */
/* Every allocator keeps some spare pages, and every load swings, so these need twice the share. */
#define HW_EXPECTED_SHARE 0.2
/* This much matters even in a large process, where a third of the share is enough. */
#define HW_LARGE_BYTES (256 * HW_MIB)
/* jemalloc's classes waste a tenth of evenly spread sizes. More means unlucky sizes. */
#define HW_ROUNDING_SHARE 0.155
/* glibc's header and alignment take a third of a 32-byte block's chunk, and that is usual. */
#define HW_HEADERS_SHARE 0.35
/* Every process has some memory outside the heap, so a level amount must be this large. */
#define HW_LEVEL_MAPPED_BYTES (24 * HW_MIB)
#define HW_LEVEL_MAPPED_SHARE 0.4
/* Churn is a finding when it takes both these shares: of one core, and of the process's time. */
#define HW_CHURN_CORE_SHARE 0.025
#define HW_CHURN_PROCESS_SHARE 0.05

/* Families. */

/* Workers that each grow a little share a leak, once this many of them agree on its site. */
#define HW_LEAST_AGREEING_WORKERS 3
