/*
 * stats/recording/reader.h: checks a recording, and replays it snapshot by snapshot.
 *
 * Input is not trusted. Memory grows only with the records actually read, and after a
 * successful hw_recording_parse every index in the definitions is in range.
 */
#pragma once
#include "stats/ages.h"
#include "stats/array.h"
#include "stats/format/arenas.h"
#include "stats/format/encoder.h"
#include "stats/format/ledger.h"
#include "stats/format/mapping_names.h"

struct hw_recorded_frame {
	uint64_t address;
	uint32_t module;
	uint32_t first_name; /* in names */
	uint8_t name_count;  /* 0 unless the recording keeps its names */
	uint8_t kind;        /* hw_frame_kind */
};

struct hw_recorded_stack {
	uint32_t first; /* in stack_frames */
	uint16_t depth;
	bool truncated;
};

struct hw_recorded_bucket {
	uint32_t stack, size_class;
	uint16_t label; /* 0 for none */
	uint8_t memory_kind;
	bool resized;       /* realloc made its blocks out of others */
	bool are_survivors; /* of JavaScript objects: those that a reading found alive */
	bool are_recycled;  /* of pooled ones: those of a size that a free list may pass on */
};

struct hw_mark {
	double seconds;
	const char *name;
};

enum hw_ending {
	HW_ENDED_CUT,
	HW_ENDED_EXIT,
	HW_ENDED_DURATION
};

enum hw_excess {
	HW_EXCESS_NONE,
	HW_EXCESS_DEPTH,
	HW_EXCESS_MODULES,
	HW_EXCESS_DEFINITIONS,
	HW_EXCESS_SNAPSHOTS,
	HW_EXCESS_NAMES,
	HW_EXCESS_LABELS,
	HW_EXCESS_MARKS
};

struct hw_recording {
	const uint8_t *bytes; /* the caller's; must outlive this */
	size_t whole_bytes;   /* up to the last good record */
	uint32_t version;
	bool torn, damaged; /* what stopped the reading early: a partial record, or a bad one */
	enum hw_ending ending;
	uint8_t end;             /* hw_end, unless it was cut */
	enum hw_excess exceeded; /* with -E2BIG: which limit */

	uint64_t facts[HW_FACTS];
	uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS];
	/* These may be NULL. */
	const char *program, *allocator_version, *allocator_name, *oom_counter_path, *isolated;
	const char *tags[HW_MAX_TAGS];

	struct hw_module_identity *modules;
	struct hw_recorded_frame *frames;
	struct hw_recorded_stack *stacks;
	uint32_t *stack_frames;
	struct hw_recorded_bucket *buckets;
	size_t tag_count, module_count, frame_count, stack_count, stack_frame_count, bucket_count;
	double *snapshot_seconds;
	size_t snapshot_count;
	struct hw_frame_name *names;
	const char **labels; /* label N is at N - 1 */
	struct hw_mark *marks;
	size_t name_count, label_count, mark_count;
	char *texts, *next_text; /* one block holds all of those strings */
};

/*
 * Returns 0; -EINVAL for what is no recording; -EPROTONOSUPPORT for a newer format; -E2BIG past
 * a limit; or -ENOMEM. Call hw_recording_free either way.
 */
int hw_recording_parse(struct hw_recording *recording, const uint8_t *bytes, size_t count);
void hw_recording_free(struct hw_recording *recording);

/* An object file's base name, or a script's, package's or mapping's whole one. */
static inline const char *hw_module_name(const struct hw_module_identity *module)
{
	return module->named ? module->path : basename(module->path);
}

static inline const struct hw_module_identity *hw_frame_module(const struct hw_recording *recording,
							       uint32_t frame)
{
	return &recording->modules[recording->frames[frame].module];
}

static inline enum hw_allocator hw_recording_allocator(const struct hw_recording *recording)
{
	return hw_allocator_of(recording->facts[HW_FACT_ALLOCATOR]);
}

static inline enum hw_arrival hw_recording_arrival(const struct hw_recording *recording)
{
	return hw_arrival_of(recording->facts[HW_FACT_ARRIVAL]);
}

/* Whether a frame stands for the blocks from before an attach. */
static inline bool hw_frame_is_earlier(const struct hw_recording *recording, uint32_t frame)
{
	return hw_recording_arrival(recording) == HW_ATTACHED &&
	       strcmp(hw_frame_module(recording, frame)->path, HW_EARLIER_NAME) == 0;
}

static inline bool hw_bucket_is_earlier(const struct hw_recording *recording, size_t bucket)
{
	const struct hw_recorded_stack *stack =
		&recording->stacks[recording->buckets[bucket].stack];

	return stack->depth == 1 &&
	       hw_frame_is_earlier(recording, recording->stack_frames[stack->first]);
}

/* The program has no jemalloc of its own, and was put on it. */
static inline bool hw_recording_is_transplanted(const struct hw_recording *recording)
{
	return hw_recording_allocator(recording) == HW_ALLOCATOR_JEMALLOC &&
	       !recording->facts[HW_FACT_NATIVE_JEMALLOC] && !recording->facts[HW_FACT_BYPASSED];
}

/* "jemalloc", "glibc", or the name of another's library. */
static inline const char *hw_allocator_name(const struct hw_recording *recording)
{
	static const char *const names[HW_ALLOCATORS] = { "jemalloc", "glibc" };

	return names[hw_recording_allocator(recording)] ?: recording->allocator_name ?: "another allocator";
}

/* Whether blocks of this class have pages to themselves, or would if glibc's threshold stood still.
 */
static inline bool hw_class_is_large(const struct hw_recording *recording, unsigned size_class)
{
	return hw_recording_allocator(recording) == HW_ALLOCATOR_JEMALLOC
		       ? !recording->slabs[size_class][HW_SLAB_REGIONS]
		       : hw_class_bytes(size_class) >= HW_FIRST_MMAP_THRESHOLD;
}

/* All of its whole records. */
static inline struct hw_cursor hw_recording_records(const struct hw_recording *recording)
{
	return (struct hw_cursor){ recording->bytes + HW_FILE_HEADER_BYTES,
				   recording->bytes + recording->whole_bytes, false };
}

/* The most that it was at any snapshot. */
uint64_t hw_recording_highest(const struct hw_recording *recording, enum hw_gauge gauge);

/* NULL for none. */
static inline const char *hw_recording_label(const struct hw_recording *recording, unsigned label)
{
	return label ? recording->labels[label - 1] : NULL;
}

/* The tables as they stood at a snapshot. */
struct hw_replay {
	const struct hw_recording *recording;
	struct hw_cursor input;
	double seconds;
	uint64_t gauges[HW_GAUGES];
	double rss_at_cgroup_reading, charged_at_cgroup_reading; /* it is read less often */
	uint64_t bins[HW_CLASSES][HW_BIN_COLUMNS], arenas[HW_ARENAS][HW_ARENA_COLUMNS];
	uint64_t (*counts)[HW_COUNTS];
	uint64_t (*survey)[HW_SURVEY_COLUMNS]; /* read it through hw_replay_survey */
	uint64_t (*lifetimes)[HW_LIFETIMES];
	uint64_t cohorts[HW_COHORTS][HW_COHORT_COLUMNS];
	uint32_t *survey_of_row, survey_count;
	double survey_seconds;
	struct hw_cursor survey_input; /* from the latest survey on */

	/* Optional. Called just before a bucket's counts are replaced. */
	void (*on_counts)(void *context, size_t bucket, const uint64_t *old, const uint64_t *new);
	void *context;
};

/* What the cgroup with the limit cannot drop, brought up to date by this process's own growth. */
double hw_replay_committed_bytes(const struct hw_replay *replay);

int hw_replay_begin(struct hw_replay *replay, const struct hw_recording *recording);
/* Moves to the next snapshot. Call it at most snapshot_count times. */
void hw_replay_next(struct hw_replay *replay);
/* A bucket's row in the latest survey; zeros if it has none. */
const uint64_t *hw_replay_survey(const struct hw_replay *replay, size_t bucket);
/* Adds each bucket's life table in the latest survey to the one that `table_of` gives, if any. */
void hw_replay_ages(const struct hw_replay *replay,
		    struct hw_ages *(*table_of)(void *context, size_t bucket), void *context);
void hw_replay_free(struct hw_replay *replay);

/* What the ledger is worked out from, for the length of the statement. */
#define HW_FIGURES(replay)                                                                         \
	(&(const struct hw_figures){ (replay)->recording->facts, (replay)->gauges,                 \
				     (replay)->recording->slabs,                                   \
				     (const uint64_t(*)[HW_BIN_COLUMNS])(replay)->bins })

static inline double hw_recording_seconds(const struct hw_recording *recording)
{
	return recording->snapshot_seconds[recording->snapshot_count - 1];
}

/* glibc counts as a plain allocator where its heap could not be read. */
static inline enum hw_allocator hw_replay_seen_as(const struct hw_replay *replay)
{
	enum hw_allocator allocator = hw_recording_allocator(replay->recording);

	return allocator == HW_ALLOCATOR_GLIBC && !replay->gauges[HW_GAUGE_WALKED_PERMILLE]
		       ? HW_ALLOCATOR_PLAIN
		       : allocator;
}
