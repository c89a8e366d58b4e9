/* stats/verdict/finding.h: one reason for a process's memory, with the figures that show it. */
#pragma once
#include "stats/verdict/mappings.h"

enum hw_cause {
	HW_LEAK,
	HW_CACHE,
	HW_WORKLOAD,
	HW_FRAGMENTATION,
	HW_ALLOCATOR,
	HW_NON_HEAP,
	HW_CHURN,
	HW_HEALTHY,
	HW_INCONCLUSIVE,
	HW_CAUSES,
	HW_GATE_KILLED = HW_CAUSES, /* a gate may ask about this too */
	HW_GATES
};

/* The diagnosis within a cause. */
enum hw_kind {
	HW_NEVER_FREED,
	HW_BACKLOG,
	HW_GROWING_BUFFER,
	HW_RUNAWAY,
	HW_RESERVATION, /* a leak or a cache */
	HW_GROWTH,      /* the same, seen from outside */
	HW_LOADED,
	HW_FILLED,
	HW_EVICTING,
	HW_RISING_LOAD,
	HW_SWINGS,
	HW_PEAK,
	HW_SURVIVORS,
	HW_MASS_DELETION,
	HW_DIRTY_PAGES,
	HW_STRANDED_ARENAS,
	HW_MMAP_THRESHOLD,
	HW_UNDIVIDED_WASTE, /* of an allocator whose heap cannot be read */
	HW_THREAD_CACHES,
	HW_SIZE_ROUNDING,
	HW_UNUSED_HUGE_PAGES,
	HW_ALLOCATOR_METADATA,
	HW_ANONYMOUS_MAPPINGS,
	HW_THREAD_STACKS,
	HW_MAPPED_FILES,
	HW_COPY_ON_WRITE, /* from this to the page cache, memory is not in the process's RSS */
	HW_PROCESSES,
	HW_TMPFS, /* this and the next three are the container's, in the order of its accounts */
	HW_KERNEL_MEMORY,
	HW_SOCKETS,
	HW_PAGE_CACHE,
	HW_SHORT_LIVED,
	HW_GARBAGE,
	HW_KINDS
};

enum hw_shape {
	HW_LEVEL,
	HW_GROWING,
	HW_PLATEAU,
	HW_STEPS,
	HW_WAVES,
	HW_SAWTOOTH,
	HW_SPIKE,
	HW_SHAPES
};

/* As they stand in JSON. */
extern const char *const hw_cause_names[HW_GATES],
	*const hw_kind_names[HW_KINDS], *const hw_shape_names[HW_SHAPES],
						*const hw_confidence_names[HW_HIGH + 1];

#define HW_FINDING_SITES 10
#define HW_FINDING_LABELS 5

struct hw_label_part {
	const char *name;
	double share; /* of the finding */
};

/* What growth keeps pace with, where the program counts its operations. */
enum hw_pacer {
	HW_PACER_UNCLEAR,
	HW_PACER_OPERATIONS,
	HW_PACER_CLOCK
};

/* Where a leak's heaviest site is listed, if it may only have refilled a runtime's free list. */
enum hw_refiller {
	HW_NO_REFILLER,
	HW_REFILLER_FIRST,
	HW_REFILLER_SECOND
};

struct hw_live_facts {
	enum hw_refiller refiller;
	enum hw_pacer pacer;
	double first_rate, last_rate; /* of the work, when the bytes were lowest and highest */
	double pool_bytes;            /* in the pools that Node.js cuts small Buffers from */
	bool pools_traced;            /* to the code whose Buffers keep them */
	bool outgrows_heap;           /* after an attach, whose frees may not all be seen */
	bool may_be_garbage;          /* a collector frees it, some time after its last use */
	bool is_managed;              /* a collector would have freed it */
};

struct hw_slab_facts {
	unsigned size_class, wasteful_classes; /* the first is the worst */
	double slabs, waste_bytes, fullness;
	bool is_pooled; /* most of the waste is in a runtime's own pools */
};

/* Of glibc's dirty pages. */
struct hw_arena_facts {
	unsigned holding_count; /* of the arenas that have some */
	double largest_bytes;   /* in one arena */
	double trimmable_bytes, top_bytes;
	double unsure_bytes; /* freed since the last walk, and so perhaps gaps; 0 if under half */
	double needed_bytes; /* the most that was in use at once */
	double large_bytes;  /* freed, in blocks that had mappings before the threshold rose */
};

struct hw_allocator_facts {
	struct hw_arena_facts arenas;
	double still_seconds; /* since the heap last moved */
	double pad_bytes;     /* of the rounding, in large blocks' extra pages */
};

struct hw_mapped_facts {
	double now_bytes;
	double managed_bytes, managed_growth_bytes; /* left out, since a JavaScript heap has them */
	double first_threads; /* at the warm-up, if their number keeps rising; else 0 */
	double first_processes, processes; /* descendants, as their rise began and ended */
	double libraries;      /* that were loaded in the window, if most of it is theirs; else 0 */
	const char *allocator; /* if the owner is one that is built into the program */
	bool maps_no_more;     /* so its growth is pages in their first use */
	bool is_bounded;       /* that, and they are a file's or shared */
	bool has_owner;
	struct hw_mapping owner; /* the site that weighs most */
};

struct hw_churn_facts {
	double cpu_seconds, process_cpu_seconds, blocks_per_second;
};

struct hw_finding {
	enum hw_cause cause;
	enum hw_kind kind;
	enum hw_shape shape;
	enum hw_confidence confidence;
	bool growing;
	double bytes, bytes_per_second;
	double resident_bytes_per_second; /* what it is sure to add to RSS */
	double bytes_per_operation; /* 0 unless it grows or flows, and operations were counted */
	double threat_bytes;        /* what findings are ranked by */
	struct hw_trend trend;      /* of its largest account */
	struct hw_label_part labels[HW_FINDING_LABELS]; /* largest first */
	size_t label_count;
	struct hw_site sites[HW_FINDING_SITES]; /* a site's weight is its part in the finding */
	size_t site_count;
	union { /* by cause */
		struct hw_live_facts live;
		struct hw_slab_facts slabs;
		struct hw_allocator_facts allocator;
		struct hw_mapped_facts mapped;
		struct hw_churn_facts churn;
	};
};

/* Pages that are coming into use end at the size of their mappings. */
static inline bool hw_finding_is_bounded(const struct hw_finding *finding)
{
	return finding->kind == HW_MAPPED_FILES && finding->mapped.is_bounded;
}

/* Whether it is about a runtime's collected objects. */
static inline bool hw_finding_is_managed(const struct hw_finding *finding)
{
	return finding->cause <= HW_WORKLOAD && finding->live.is_managed;
}
