/*
 * stats/format/channel.h: the shared memory through which a process is recorded.
 *
 * It holds state and not events. So the host never waits for room, a recorder that falls behind
 * loses nothing but detail in time, and the last state outlives a host that is killed. The host
 * writes, and the recorder believes nothing that it reads. Both are always of one version.
 */
#pragma once
#include <stddef.h>

#include "arch/arch.h"
#include "stats/format/atomics.h"
#include "stats/format/clock.h"
#include "stats/format/ledger.h"

#define HW_CHANNEL_NAME "heapwhy"
/* As /proc/PID/maps shows it. */
#define HW_CHANNEL_PATH "/memfd:" HW_CHANNEL_NAME " "
/* The file is sparse: only the pages that are written take memory. */
#define HW_CHANNEL_BYTES (UINT64_C(2) << 30)

/* Births are on the monotonic clock, in ticks of about 8 ms. They wrap after 417 days. */
#define HW_TICK_SHIFT 23

/* Four doublings of age. Only a bucket's oldest deaths bear on which of its blocks are kept. */
#define HW_DEATH_CLASSES 16
#define HW_VARIANCE_UNIT 4096.0

/* Of one bucket. Blocks are in hw_weight_fixed's units. */
struct hw_counters {
	_Alignas(64) uint64_t allocated_bytes;
	uint64_t allocated_blocks, freed_bytes, freed_blocks;
	uint64_t variance;   /* of the live bytes, in HW_VARIANCE_UNIT */
	uint64_t peak_bytes; /* the recorder zeroes it as it reads it */
	uint16_t samples;
	uint8_t oldest_death_class;
	uint8_t last_short_lifetime; /* see alloc/sampling/lifetimes.c */

	uint64_t lifetime_bytes[HW_LIFETIMES];
	float death_bytes[HW_DEATH_CLASSES]; /* a ring, by age class */
};

/* A live sample. The table of them has shards, and each shard has slots. */
struct hw_witness {
	uint64_t address_weight; /* the weight is the low 16 bits; 0 if there is no sample */
	uint64_t size_bucket;    /* the bucket is the low 24 bits */
	uint32_t birth_tick;
	uint16_t free_regions; /* in its slab */
	uint16_t asked_at;     /* the number of the reading that found them; 0 if none has */
};

#define HW_LIVE_SHARDS 64
/* A shard's first slots all have a witness. Then one in 2 has, one in 4, and so on. */
#define HW_DENSE_WITNESSES 1024u
#define HW_WITNESS_RUN 16u
/* Enough for the most samples that a shard can hold. */
#define HW_MOST_WITNESSES (HW_LIVE_SHARDS * HW_DENSE_WITNESSES * 11)
/* The slabs are as this many of the latest readings found them. */
#define HW_FRESH_READINGS 8

/* A shard's witnesses are numbered by rank. This is how many slots one stands for, as a shift. */
static inline unsigned hw_witness_level(uint32_t rank)
{
	return rank < HW_DENSE_WITNESSES ? 0 : rank / (HW_DENSE_WITNESSES / 2) - 1;
}

/* Shards take turns in short runs, so that a small table touches few pages. */
static inline uint32_t hw_witness_index(unsigned shard, uint32_t rank)
{
	return (rank / HW_WITNESS_RUN * HW_LIVE_SHARDS + shard) * HW_WITNESS_RUN +
	       rank % HW_WITNESS_RUN;
}

static inline uint32_t hw_witness_rank(uint32_t index)
{
	return index / (HW_WITNESS_RUN * HW_LIVE_SHARDS) * HW_WITNESS_RUN + index % HW_WITNESS_RUN;
}

/* A range that the program mapped, or a thread's stack. */
struct hw_owned {
	uintptr_t start, end; /* `end` is 0 in a free entry */
	uint64_t ticket;      /* orders the calls that map and unmap */
	uint32_t bucket;
	uint16_t thread_depth;  /* for a thread's stack: from its pthread_t up to `end`, in 16 bytes
				 */
	uint8_t is_hosts_stack; /* the host gave the thread its stack, so glibc leaves it as it is
				 */
	uint8_t thread_state;   /* hw_thread_state */
};

enum hw_thread_state {
	HW_THREAD_IN_PLACE,
	HW_THREAD_ENDED, /* and was neither joined nor detached */
	HW_THREAD_GONE,  /* its descriptor is no longer there */
};

/* Past this, a new mapping has no owner. */
#define HW_MAX_OWNED (1u << 18)
#define HW_MAX_RANGES 4096

enum hw_owner {
	HW_OWNER_HOST,
	HW_OWNER_HEAP,
	HW_OWNER_PROFILER
};

struct hw_range {
	uintptr_t start, end;
	uint64_t owner; /* hw_owner */
};

/* A mapping that a runtime cuts its pools from, and gives back only when all of them are empty. */
struct hw_pool_arena {
	uintptr_t start;
	uint32_t bytes, resident_bytes, used_bytes;
};

#define HW_MAX_POOL_ARENAS (1u << 16)

enum hw_array {
	/*
	 * Records as in a recording, which are only ever added to: definitions, marks and scans. A
	 * frame's record has its name in it. The first bucket has the counters at index 1.
	 */
	HW_ARRAY_JOURNAL,
	HW_ARRAY_COUNTERS,
	HW_ARRAY_CHANGED, /* a bit for each of the counters, which the recorder clears */
	HW_ARRAY_WITNESSES,
	HW_ARRAY_OWNED,       /* in no order */
	HW_ARRAY_RANGES,      /* all that is not the host's, in order of address */
	HW_ARRAY_POOL_ARENAS, /* in order of address, up to one that starts at 0 */
	HW_ARRAYS
};

/* An array is made of chunks that double in length, so that it grows without moving. */
#define HW_CHUNKS 20

static const struct {
	unsigned unit_bytes, first_shift;
} hw_array_shapes[HW_ARRAYS] = {
	[HW_ARRAY_JOURNAL] = { 1, 11 },
	[HW_ARRAY_COUNTERS] = { sizeof(struct hw_counters), 4 },
	[HW_ARRAY_CHANGED] = { sizeof(uint64_t), 3 },
	[HW_ARRAY_WITNESSES] = { sizeof(struct hw_witness), 10 },
	[HW_ARRAY_OWNED] = { sizeof(struct hw_owned), 4 },
	[HW_ARRAY_RANGES] = { sizeof(struct hw_range), 4 },
	[HW_ARRAY_POOL_ARENAS] = { sizeof(struct hw_pool_arena), 4 },
};

static inline unsigned hw_chunk_of(enum hw_array array, uint32_t index)
{
	return 31 - (unsigned)__builtin_clz((index >> hw_array_shapes[array].first_shift) + 1);
}

/* The index of a chunk's first element. */
static inline uint32_t hw_chunk_start(enum hw_array array, unsigned chunk)
{
	return ((1u << chunk) - 1) << hw_array_shapes[array].first_shift;
}

/* jemalloc's own figures, which only a thread of the host can ask for. Others have the first. */
struct hw_heap_reading {
	uint64_t active_bytes, dirty_bytes, muzzy_bytes, cached_bytes;
	uint64_t metadata_bytes, internal_bytes, arena_count, background_thread_count;
	uint64_t large_bytes, rounds_to_pages; /* and not to size classes, as from jemalloc 5.3.1 */
	uint64_t bins[HW_CLASSES][HW_BIN_SLABS + 1];
};

/* In a drift: small blocks of any class. */
#define HW_MIXED_CLASS 0

/* What has happened since the latest reading. */
struct hw_heap_drift {
	int64_t purged_bytes, lazily_purged_bytes;
	int64_t live_bytes[HW_CLASSES]; /* by the samples */
};

enum hw_request {
	HW_REQUEST_SNAPSHOT = 1,
	HW_REQUEST_LEDGER = 2,  /* the snapshot is to have every measurement */
	HW_REQUEST_LAST = 4,    /* and is the last */
	HW_REQUEST_SCANNED = 8, /* the journal has a new scan */
	HW_REQUEST_END = 16,
};

#define HW_OPERATION_STRIPE_BITS 4

/* The start of the channel. Times are on the monotonic clock. */
struct hw_channel { // NOLINT(clang-analyzer-optin.performance.Padding): grouped by writer
	/* Constants of the process. */
	uint64_t facts[HW_FACTS];
	uint64_t canary; /* the address of a page that is written once */
	uint64_t thread_local_bytes;
	uint64_t inherited_journal_bytes; /* the marks and scans in these are its parent's */
	char allocator_version[64], allocator_name[32];
	uint64_t allocator_data, cache_key; /* glibc's: see stats/format/arenas.h */

	/* The host's side. */
	int64_t origin_ns; /* moves on by the length of each scan's pause */
	int64_t paused_since_ns, paused_before_ns;
	int64_t sampling_ns, reading_ns; /* what each has cost */
	uint64_t sample_count, live_count, interval_bytes;
	int64_t level_bytes; /* allocated or mapped, less what was given back */
	uint32_t fork_count, is_scanning, has_failed, has_stopped;
	uint32_t lengths[HW_ARRAYS];
	uint32_t chunk_offsets[HW_ARRAYS][HW_CHUNKS];
	uint32_t ranges_version, reading_version; /* odd during a change */
	uint32_t reading_number;
	uint32_t frees_lazily; /* it has used MADV_FREE */

	/* Either side's. */
	uint32_t bell;       /* a futex, which the host moves */
	uint32_t requests;   /* the recorder takes them, and then answers */
	uint32_t asked;      /* counts them */
	int64_t alarm_bytes; /* the host rings, once, when `level_bytes` passes it */
	int64_t reading_due_ns;

	/* The recorder's side. */
	uint32_t heard, answered; /* as `asked` was; the second is a futex */
	uint32_t is_attended;     /* there is a recording */
	uint32_t is_closed;       /* and there will be no more of it */
	int64_t next_visit_ns, cpu_ns;
	int64_t rss_bytes;
	int64_t ledger[1 + HW_TERMS]; /* RSS and its terms, when they were last asked for */
	uint32_t ledger_version;      /* odd during a change */
	uint64_t spare_bytes;         /* beneath the cgroup's limit; UINT64_MAX without one */
	char problem[400];            /* for the host to say, once `has_problem` is set */
	uint32_t has_problem;

	uint64_t gauges[HW_GAUGES]; /* those from HW_GAUGE_ISOLATED_COUNT on that no probe reads */
	struct hw_heap_reading reading;
	struct hw_heap_drift drift;
	uint32_t slabs[HW_CLASSES][HW_SLAB_COLUMNS]; /* zeros for a class of large blocks */
	/* Threads that count at once rarely share a cache line. */
	struct {
		_Alignas(64) uint64_t count;
	} operations[1 << HW_OPERATION_STRIPE_BITS];
};

/* What sampling may cost at overhead:1, and once on top of that. */
#define HW_SAMPLING_SHARE 0.002
#define HW_SAMPLING_ADVANCE_NS (17 * HW_MS)

/* A child that takes this much is recorded at once, however young it is. */
#define HW_SURGE_BYTES (INT64_C(64) << 20)
/* A host that is asked for a reading rings the bell if it takes one within this time. */
#define HW_READING_GRACE_NS (20 * HW_MS)
