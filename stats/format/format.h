/*
 * stats/format/format.h: the numbers that make up a recording. See docs/reference/format.md.
 *
 * Stored data depends on every value here: add at the end of an enum, and never renumber.
 */
#pragma once
#include <stdint.h>

#define HW_MAGIC "HEAPWHY\n"
#define HW_MAGIC_BYTES 8
#define HW_FORMAT_VERSION 3
#define HW_FILE_HEADER_BYTES 12
#define HW_RECORD_HEADER_BYTES 9

/* Ends the name of the recording that has HW_FACT_FOLDED. */
#define HW_FOLDED_SUFFIX ".children"

#define HW_MAX_FILE_BYTES (UINT64_C(1) << 30)
#define HW_MAX_PAYLOAD_BYTES 32768
#define HW_MAX_DEPTH 128
#define HW_MAX_MODULES 16384
#define HW_MAX_DEFINITIONS (1u << 22) /* each of frames, stacks and buckets */
#define HW_MAX_SNAPSHOTS (1u << 22)
#define HW_MAX_BUILD_ID_BYTES 64
#define HW_MAX_TAGS 32
#define HW_MAX_COLUMNS 8
#define HW_MAX_LABELS 4096
#define HW_MAX_MARKS 65536
#define HW_MAX_INLINED 64
#define HW_MAX_NAME_BYTES 4096

enum hw_record_kind {
	HW_RECORD_TEXT = 1, /* hw_text_key, then the text */
	HW_RECORD_MODULE,   /* bias, file size, mtime, build ID, path, whether it is only a name */
	HW_RECORD_FRAME,    /* module, address, hw_frame_kind */
	HW_RECORD_STACK,    /* whether it was cut short, then frames, innermost first */
	HW_RECORD_BUCKET,   /* stack, size class, label, hw_memory_kind, a mark for that kind */
	HW_RECORD_ROWS,     /* hw_table, columns, then rows: an index and the columns */
	HW_RECORD_SURVEY,   /* empties HW_TABLE_SURVEY, and discards the ages */
	HW_RECORD_SNAPSHOT, /* microseconds; the rows so far describe this moment */
	HW_RECORD_END,      /* hw_end */
	/*
	 * Frame, place among its inlined calls, and a hw_frame_name: wrapper hint, line, function,
	 * file, home, and optionally module, column and script size. Place 0 replaces earlier
	 * names.
	 */
	HW_RECORD_NAME,
	HW_RECORD_LABEL,  /* its text; they are numbered from 1 */
	HW_RECORD_MARK,   /* microseconds, its name */
	HW_RECORD_SCAN,   /* see stats/format/scan.h */
	HW_RECORD_AGES,   /* see hw_age_class_of */
	HW_RECORD_HOLDER, /* see stats/format/scan.h */
};

enum hw_frame_kind {
	HW_FRAME_CALL,            /* the address is of a call's return */
	HW_FRAME_INTERRUPTION,    /* of an instruction that a signal interrupted */
	HW_FRAME_VARIABLE,        /* within a global variable */
	HW_FRAME_THREAD_VARIABLE, /* the module's bias plus an offset in its thread-local block */
};

/* Where a bucket's memory is. Outside the heap its size class is 0. */
enum hw_memory_kind {
	HW_MEMORY_HEAP,
	HW_MEMORY_MANAGED, /* objects in a JavaScript heap */
	/* For these, live bytes are resident bytes, and blocks are mappings or threads. */
	HW_MEMORY_ANONYMOUS,
	HW_MEMORY_STACK,
	HW_MEMORY_FILE,
	HW_MEMORY_SHARED,
	HW_MEMORY_POOLED, /* blocks in a runtime's own pools, which it frees as malloc's are freed
			   */
	HW_MEMORY_KINDS
};

/* As sets. Malloc's blocks and pooled ones are the ledger's `live`. */
#define HW_LIVE_KINDS (1u << HW_MEMORY_HEAP | 1u << HW_MEMORY_POOLED)
#define HW_BLOCK_KINDS (HW_LIVE_KINDS | 1u << HW_MEMORY_MANAGED)
#define HW_MAPPED_KINDS (((1u << HW_MEMORY_KINDS) - 1) & ~HW_BLOCK_KINDS)

/* The allocator's name in the recording of a Go program. */
#define HW_GO_ALLOCATOR "Go"

/* A language's runtime that keeps a heap of its own. */
enum hw_runtime {
	HW_NO_RUNTIME,
	HW_GO,
	HW_CPYTHON,
	HW_V8,
	HW_JVM,
	HW_RUBY,
	HW_PHP,
	HW_DOTNET,
	HW_PERL,
	HW_LUA,
	HW_RUNTIMES
};

/* What a function's name and signature say about it. */
enum hw_wrapper_hint {
	HW_HINT_UNKNOWN,    /* there is no debug information */
	HW_HINT_WRAPPER,    /* a well-known one, or the user said so */
	HW_HINT_RAW_MEMORY, /* takes a size and returns untyped memory, or is named so */
	HW_HINT_BUILDER,    /* returns a pointer, whose size its caller may have chosen */
	HW_HINT_USER,       /* does not hand memory of its caller's choosing back */
};

enum hw_text_key {
	HW_TEXT_PROGRAM,
	HW_TEXT_ALLOCATOR_VERSION,
	HW_TEXT_TAG, /* KEY:VALUE */
	HW_TEXT_OOM_COUNTER_PATH,
	HW_TEXT_ISOLATED,       /* the function that `isolate` named */
	HW_TEXT_ALLOCATOR_NAME, /* of a plain one */
};

enum hw_end {
	HW_END_EXIT,
	HW_END_DURATION,
	HW_END_FAILURE, /* an exit with a status other than 0 */
	HW_END_EXEC,    /* the process went on as another program, or the same one anew */
};

enum hw_table {
	HW_TABLE_FACTS,     /* by hw_fact */
	HW_TABLE_SLABS,     /* by size class: regions in a slab, bytes in a slab */
	HW_TABLE_GAUGES,    /* by hw_gauge */
	HW_TABLE_BINS,      /* by size class: hw_bin_column */
	HW_TABLE_COUNTS,    /* by bucket: hw_count */
	HW_TABLE_SURVEY,    /* by bucket: hw_survey_column */
	HW_TABLE_LIFETIMES, /* by bucket: freed bytes, by hw_lifetime_of */
	HW_TABLE_COHORTS,   /* by stretch of the run: hw_cohort_column */
	HW_TABLE_ARENAS,    /* glibc's, by number: hw_arena_column */
	HW_TABLES
};

enum hw_fact {
	HW_FACT_PID,
	HW_FACT_START_TICKS, /* with the pid, names a process across exec */
	HW_FACT_START_UNIX_SECONDS,
	HW_FACT_PARENT_PID,
	HW_FACT_EXACT,
	HW_FACT_FORKED,
	HW_FACT_NATIVE_JEMALLOC,
	HW_FACT_BYPASSED, /* hw_bypass */
	HW_FACT_PAGE_BYTES,
	HW_FACT_DIRTY_DECAY_MS, /* plus one, so that 0 is jemalloc's -1, "never" */
	HW_FACT_MUZZY_DECAY_MS,
	HW_FACT_BACKGROUND_THREAD,
	HW_FACT_TCACHE_MAX_BYTES,
	HW_FACT_HUGE_PAGES, /* hw_huge_pages */
	HW_FACT_CAN_ASK_SLABS,
	HW_FACT_KILL_SIGNAL, /* this and the next are added after the death */
	HW_FACT_KILLED_BY_OOM,
	HW_FACT_FOUNDER_PID, /* the family's first process, which may be this one */
	HW_FACT_PID_NAMESPACE,
	/* It is a family's short-lived children: the mean of what is live, and the sum of frees. */
	HW_FACT_FOLDED,
	HW_FACT_NO_PAGEMAP, /* the recorder had no right to count its pages */
	HW_FACT_NAME_KEY, /* stands for the file's name and the output, so that a copy is told apart
			   */
	HW_FACT_ALLOCATOR,   /* hw_allocator */
	HW_FACT_ARRIVAL,     /* hw_arrival */
	HW_FACT_LATE_TICKS,  /* for how long the process had run by then, or before its exec */
	HW_FACT_RUNTIME,     /* hw_runtime, if it counts references or publishes counters */
	HW_FACT_REMOTE_FILE, /* it was written across a network, where its lock may not be seen */
	HW_FACT_ABANDONED,   /* the library met trouble and stopped, while the process ran on */
	HW_FACTS
};

/* How the recorder came to the process. */
enum hw_arrival {
	HW_FROM_START,
	HW_WATCHED, /* from outside, with no samples */
	HW_ATTACHED
};

enum hw_allocator {
	HW_ALLOCATOR_JEMALLOC,
	HW_ALLOCATOR_GLIBC,
	HW_ALLOCATOR_PLAIN, /* any other, of which only the samples and the resident total are known
			     */
	HW_ALLOCATORS
};

enum hw_bypass {
	HW_BYPASS_NONE,
	HW_BYPASS_OWN_MALLOC,
	HW_BYPASS_JEMALLOC_FIRST,
	/* The command notes these, since the library was not there to. */
	HW_BYPASS_STATIC,
	HW_BYPASS_SETUID,
	HW_BYPASS_NOT_LOADED,
	HW_BYPASS_FORBIDDEN, /* `watch` had no right to its memory */
	HW_BYPASS_OTHER_LIBC,
};

enum hw_huge_pages {
	HW_HUGE_NONE,
	HW_HUGE_BY_SYSTEM,
	HW_HUGE_BY_JEMALLOC
};

/* In bytes, unless the name says otherwise. */
enum hw_gauge {
	HW_GAUGE_RSS_ANONYMOUS,
	HW_GAUGE_RSS_FILES,
	HW_GAUGE_RSS_SHARED,
	HW_GAUGE_RSS_PEAK,
	HW_GAUGE_VIRTUAL,
	HW_GAUGE_SWAP,
	HW_GAUGE_THREAD_COUNT,
	HW_GAUGE_PSS,
	HW_GAUGE_HUGE,
	HW_GAUGE_CPU_US,
	HW_GAUGE_COST_US,
	HW_GAUGE_SAMPLE_COUNT,
	HW_GAUGE_ACTIVE,
	HW_GAUGE_DIRTY,
	HW_GAUGE_MUZZY,
	HW_GAUGE_THREAD_CACHE,
	HW_GAUGE_METADATA,
	HW_GAUGE_INTERNAL, /* the part of the metadata that sits in bins */
	HW_GAUGE_ARENA_COUNT,
	HW_GAUGE_CENSUS_COUNT, /* moves when the next four were measured afresh */
	HW_GAUGE_STACKS,
	HW_GAUGE_OTHER_ANONYMOUS,
	HW_GAUGE_PROFILER,
	HW_GAUGE_SWAP_OUTSIDE_HEAP,
	HW_GAUGE_CGROUP_LIMIT,
	HW_GAUGE_CGROUP_USAGE,
	HW_GAUGE_CGROUP_CACHE,
	HW_GAUGE_CGROUP_ANONYMOUS,
	HW_GAUGE_CGROUP_KERNEL,
	HW_GAUGE_CGROUP_OOM_KILL_COUNT,
	HW_GAUGE_PRIVATE_DIRTY, /* at a census: anonymous pages that are the process's alone */
	HW_GAUGE_SHARED_DIRTY,  /* and those that it shares with a relative by fork */
	HW_GAUGE_OPERATION_COUNT,
	HW_GAUGE_PAUSED_US,
	HW_GAUGE_ISOLATED_COUNT, /* of allocations sent to the arena of `isolate` */
	/* Summed over the process's JavaScript heaps. Counts and times are since the start. */
	HW_GAUGE_MANAGED_HEAP_COUNT,
	HW_GAUGE_MANAGED_RESIDENT,
	HW_GAUGE_MANAGED_USED,
	HW_GAUGE_MANAGED_LIMIT,
	HW_GAUGE_MANAGED_NEW_SPACE,
	HW_GAUGE_MANAGED_OLD_SPACE,
	HW_GAUGE_MANAGED_CODE_SPACE,
	HW_GAUGE_MANAGED_LARGE_SPACE,
	HW_GAUGE_MANAGED_EXTERNAL,
	HW_GAUGE_MANAGED_ALLOCATED,
	HW_GAUGE_MANAGED_RETAINED, /* in use after the last full collection */
	HW_GAUGE_MANAGED_MINOR_COUNT,
	HW_GAUGE_MANAGED_MAJOR_COUNT,
	HW_GAUGE_MANAGED_MINOR_PAUSE_US,
	HW_GAUGE_MANAGED_MAJOR_PAUSE_US,
	HW_GAUGE_MANAGED_LONGEST_PAUSE_US,
	HW_GAUGE_MANAGED_MEAN_DELAY_US, /* of the event loop, lately */
	HW_GAUGE_MANAGED_LONGEST_DELAY_US,
	HW_GAUGE_MANAGED_PROMPTED_COUNT, /* the major collections that the agent asked for */
	HW_GAUGE_CGROUP_READING_COUNT,   /* moves when the cgroup's gauges and those below were read
					  */
	HW_GAUGE_CGROUP_SHARED,          /* tmpfs and shared memory, mapped or not */
	HW_GAUGE_CGROUP_SOCKETS,
	HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE, /* 0 under version 1, which does not say */
	HW_GAUGE_CGROUP_PROCESS_COUNT,
	HW_GAUGE_IO_WRITTEN, /* by any call, with the children that have been waited for */
	HW_GAUGE_IO_STORAGE, /* read from storage or written to it, and so through the page cache */
	HW_GAUGE_FOLDED_COUNT,            /* of the children in a folded recording */
	HW_GAUGE_RECORDER,                /* the process's share of the recorder's own memory */
	HW_GAUGE_BACKGROUND_THREAD_COUNT, /* jemalloc's, plus one */
	/* For other allocators, whose bins do not add up to these. The three sum to ACTIVE less
	 * THREAD_CACHE. */
	HW_GAUGE_LIVE,
	HW_GAUGE_ROUNDING,
	HW_GAUGE_SLAB_WASTE,
	/* glibc's. */
	HW_GAUGE_WALKED_PERMILLE, /* of the heap, lately; with 0, DIRTY is all of its waste */
	HW_GAUGE_UNTRIMMABLE,     /* the part of DIRTY that is at the top of threads' arenas */
	HW_GAUGE_MAPPED_BLOCKS,   /* in blocks that have a mapping to themselves */
	HW_GAUGE_MMAP_THRESHOLD,
	HW_GAUGE_TRIM_THRESHOLD,
	HW_GAUGE_THRESHOLDS_ARE_FIXED,
	HW_GAUGE_ARENA_LIMIT,      /* 0 unless it was set */
	HW_GAUGE_WALK_ERROR,       /* the standard error of what the last walk found in use */
	HW_GAUGE_WALK_BREAK_COUNT, /* of the places where it lost the chain of chunks */
	/* Of a runtime's own pools. They are no part of OTHER_ANONYMOUS. */
	HW_GAUGE_POOL_RESIDENT,
	HW_GAUGE_POOL_USED,
	HW_GAUGE_MANAGED_SURVIVING, /* in use after the last collection of any kind; 0 if not known
				     */
	HW_GAUGE_LAZY_FREE,         /* resident, but given up with MADV_FREE */
	HW_GAUGE_LOCKED,            /* addresses, whether resident or not */
	HW_GAUGE_CGROUP_LOCKED,     /* the part of CGROUP_CACHE that the kernel may not drop */
	/* Of the ancestor that has CGROUP_LIMIT: what cannot be dropped, with LAZY_FREE in it. */
	HW_GAUGE_CGROUP_COMMITTED,
	HW_GAUGE_CGROUP_SWAP_ROOM,
	HW_GAUGE_CGROUP_THROTTLES, /* the limit is memory.high */
	HW_GAUGE_UNWALKED, /* the part of glibc's free space that was freed since the last walk */
	/*
	 * Of what the last full collection left, the part that was made between the shares below
	 * of the heap's life, plus one. So it is neither the start-up's nor in flight.
	 */
	HW_GAUGE_MANAGED_KEPT,
	/* Size times life, summed over the blocks that a runtime freed while it collected cycles.
	 */
	HW_GAUGE_COLLECTED_KIB_MS,
	HW_GAUGE_MANAGED_EXHAUSTED_COUNT, /* of workers' heaps that reached their limit */
	HW_GAUGE_ADDRESS_LIMIT,           /* RLIMIT_AS, which bounds VIRTUAL; 0 if there is none */
	HW_GAUGE_DATA_LIMIT,              /* RLIMIT_DATA, likewise */
	HW_GAUGE_DATA,                    /* what that bounds; read only if it is set */
	/* More quotas, each with its use. A limit is 0 if it is far off. */
	HW_GAUGE_METASPACE_LIMIT, /* a JVM's */
	HW_GAUGE_METASPACE,
	HW_GAUGE_FILE_LIMIT,        /* RLIMIT_NOFILE */
	HW_GAUGE_FILE_COUNT,        /* an estimate */
	HW_GAUGE_USER_TASK_LIMIT,   /* RLIMIT_NPROC */
	HW_GAUGE_USER_OTHER_TASKS,  /* what counts against it, beside THREAD_COUNT */
	HW_GAUGE_CGROUP_TASK_LIMIT, /* pids.max */
	HW_GAUGE_CGROUP_OTHER_TASKS,
	HW_GAUGE_SUSPENDED,        /* it has not run since the last snapshot, and cannot */
	HW_GAUGE_REFUSED_COUNT,    /* of the family's processes, for which the recorder had no
				      descriptors */
	HW_GAUGE_SHARED_ADDRESSES, /* of its mappings of shared memory, whether resident or not */
	HW_GAUGE_DENIAL_COUNT,     /* of calls seen to fail for want of memory or of a thread */
	HW_GAUGE_DENIED_BYTES,     /* what the latest asked for; 0 for a thread */
	HW_GAUGES
};

#define HW_KEPT_FROM_SHARE 0.1
#define HW_KEPT_UNTIL_SHARE 0.8

enum hw_slab_column {
	HW_SLAB_REGIONS,
	HW_SLAB_BYTES,
	HW_SLAB_COLUMNS
};
enum hw_bin_column {
	HW_BIN_BLOCKS,
	HW_BIN_SLABS,
	/* On glibc: the blocks' usable bytes, and the free space just beneath them that is
	 * resident. On jemalloc, only the first, and only where blocks are smaller than their
	 * class. */
	HW_BIN_USABLE_BYTES,
	HW_BIN_WASTE_BYTES,
	HW_BIN_DIRTY_BYTES,
	HW_BIN_COLUMNS
};

/* The last row has all of the arenas from there on. */
#define HW_ARENAS 128

enum hw_arena_column {
	HW_ARENA_USED_BYTES,
	HW_ARENA_WASTE_BYTES,
	HW_ARENA_DIRTY_BYTES,
	HW_ARENA_TOP_BYTES, /* the part of those that is above its last block */
	HW_ARENA_THREADS,
	HW_ARENA_COLUMNS
};

/* A bucket is one stack allocating in one size class. Bytes are as requested. */
enum hw_count {
	HW_COUNT_LIVE_BYTES,
	HW_COUNT_LIVE_BLOCKS,
	HW_COUNT_FREED_BYTES,
	HW_COUNT_FREES,
	HW_COUNT_PEAK_EXCESS_BYTES, /* the most held since the previous row, less what is live */
	HW_COUNT_DEVIATION_BYTES,   /* the standard error of the live bytes */
	HW_COUNT_SAMPLES,           /* saturates */
	HW_COUNTS
};

enum hw_survey_column {
	HW_SURVEY_PINNED_BYTES, /* before scaling to the class's exact waste */
	HW_SURVEY_PINNED_DEVIATION_BYTES,
	HW_SURVEY_MEAN_AGE_MS,
	HW_SURVEY_OLDEST_AGE_MS,
	HW_SURVEY_UNTOUCHED_BYTES,
	HW_SURVEY_PINNED_DIRTY_BYTES, /* whole pages that glibc keeps, because the blocks lie above
				       */
	HW_SURVEY_COLUMNS
};

/* Only their proportions count: a lifetime may go unnoted. */
#define HW_LIFETIMES 7

/* Under 10 us, 1 ms, 100 ms, 1 s, 10 s and 100 s; and longer. */
static const int64_t hw_lifetime_bounds_ns[HW_LIFETIMES - 1] = { 10000,       1000000,
								 100000000,   1000000000,
								 10000000000, 100000000000 };

static inline unsigned hw_lifetime_of(int64_t ns)
{
	unsigned lifetime = 0;

	while (lifetime < HW_LIFETIMES - 1 && ns >= hw_lifetime_bounds_ns[lifetime])
		lifetime++;
	return lifetime;
}

/* A cohort is the live blocks that were allocated in one stretch of the run, at the latest survey.
 */
#define HW_COHORTS 96

enum hw_cohort_column {
	HW_COHORT_UNTIL_MS, /* it begins where the one before ends */
	HW_COHORT_BYTES,
	HW_COHORT_COLUMNS
};

/* Size classes: multiples of 8 up to 64, then four to a doubling. jemalloc's are among them. */
#define HW_CLASSES 176

static inline unsigned hw_class_of(uint64_t bytes)
{
	if (bytes <= 64)
		return (unsigned)(bytes + 7) / 8;

	unsigned doubling = 63 - (unsigned)__builtin_clzll(bytes - 1);
	unsigned size_class =
		9 + (doubling - 6) * 4 + (unsigned)((bytes - 1) >> (doubling - 2) & 3);
	return size_class < HW_CLASSES ? size_class : HW_CLASSES - 1;
}

static inline uint64_t hw_class_bytes(unsigned size_class)
{
	return size_class <= 8 ? size_class * UINT64_C(8)
			       : (UINT64_C(5) + (size_class - 9) % 4) << (4 + (size_class - 9) / 4);
}

/*
 * Ages in milliseconds fall into the same classes as sizes do. An ages record is part of a survey.
 * It has the survey's microseconds, and then for each of some buckets: its number, the bytes that
 * a sample stands for, a count of age classes, and for each of those the class, the live bytes of
 * that age, and the bytes that have been freed at that age since the start.
 */
static inline unsigned hw_age_class_of(int64_t ns)
{
	return hw_class_of(ns > 0 ? (uint64_t)ns / 1000000 + 1 : 1);
}

/* Ages under a 64th of the run tell nothing of what is kept, and are recorded as this one class. */
static inline unsigned hw_age_class_of_youngest(int64_t run_ns)
{
	return hw_age_class_of(run_ns / 64);
}

/* The age at which a class ends. */
static inline double hw_age_class_seconds(unsigned age_class)
{
	return (double)hw_class_bytes(age_class) / 1e3;
}
