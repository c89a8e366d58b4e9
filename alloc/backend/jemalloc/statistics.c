#include "alloc/backend/jemalloc/statistics.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/backend/jemalloc/jemalloc.h"

#define ALL "stats.arenas.4096."

enum statistic {
	EPOCH,
	ACTIVE_PAGES,
	DIRTY_PAGES,
	MUZZY_PAGES,
	CACHED,
	RESIDENT,
	INTERNAL,
	LARGE_BYTES,
	LARGE_ALLOCATIONS,
	LARGE_FREES,
	BIN_BLOCKS,
	BIN_SLABS,
	LARGE_BLOCKS,
	BIN_SIZE,
	BIN_REGIONS,
	BIN_SLAB_BYTES,
	LARGE_SIZE,
	ARENA_LIMIT,
	BACKGROUND_THREADS,
	SLAB_QUERY,
	STATISTICS
};

/* Each name is looked up once. One that this jemalloc lacks reads as zero. */
static struct {
	const char *name;
	unsigned index_position; /* of the size class in the name; 0 if there is none */
	size_t width, mib[6], length;
} statistics[STATISTICS] = {
	[EPOCH] = { "epoch", .width = 8 },
	[ACTIVE_PAGES] = { ALL "pactive", .width = 8 },
	[DIRTY_PAGES] = { ALL "pdirty", .width = 8 },
	[MUZZY_PAGES] = { ALL "pmuzzy", .width = 8 },
	[CACHED] = { ALL "tcache_bytes", .width = 8 },
	[RESIDENT] = { ALL "resident", .width = 8 },
	[INTERNAL] = { ALL "internal", .width = 8 },
	[LARGE_BYTES] = { ALL "large.allocated", .width = 8 },
	[LARGE_ALLOCATIONS] = { ALL "large.nmalloc", .width = 8 },
	[LARGE_FREES] = { ALL "large.ndalloc", .width = 8 },
	[BIN_BLOCKS] = { ALL "bins.0.curregs", 4, .width = 8 },
	[BIN_SLABS] = { ALL "bins.0.curslabs", 4, .width = 8 },
	[LARGE_BLOCKS] = { ALL "lextents.0.curlextents", 4, .width = 8 },
	[BIN_SIZE] = { "arenas.bin.0.size", 2, .width = 8 },
	[BIN_REGIONS] = { "arenas.bin.0.nregs", 2, .width = 4 },
	[BIN_SLAB_BYTES] = { "arenas.bin.0.slab_size", 2, .width = 8 },
	[LARGE_SIZE] = { "arenas.lextent.0.size", 2, .width = 8 },
	[ARENA_LIMIT] = { "opt.narenas", .width = 4 },
	[BACKGROUND_THREADS] = { "stats.background_thread.num_threads", .width = 8 },
	[SLAB_QUERY] = { "experimental.utilization.batch_query", .width = 0 },
};

static uint64_t page_bytes;
static bool rounds_to_pages;
static unsigned small_count, class_count;
static uint8_t class_of_index[HW_CLASSES]; /* jemalloc's small classes, then its large ones */

static uint64_t read_at(enum statistic which, size_t index)
{
	uint64_t value = 0;
	size_t width = statistics[which].width;

	if (statistics[which].index_position)
		statistics[which].mib[statistics[which].index_position] = index;
	if (!statistics[which].length ||
	    hw_jemalloc_api.mallctlbymib(statistics[which].mib, statistics[which].length, &value,
					 &width, NULL, 0))
		return 0;
	return value;
}

static const char *read_text(const char *name)
{
	return hw_pointer(hw_jemalloc_read(name, sizeof(char *))) ?: "";
}

static void learn_classes(struct hw_channel *channel)
{
	uint64_t size;

	small_count = (unsigned)MIN(hw_jemalloc_read("arenas.nbins", sizeof(unsigned)), HW_CLASSES);
	for (class_count = 0; class_count < small_count; class_count++) {
		unsigned size_class = hw_class_of(read_at(BIN_SIZE, class_count));

		class_of_index[class_count] = (uint8_t)size_class;
		channel->slabs[size_class][HW_SLAB_REGIONS] =
			(uint32_t)read_at(BIN_REGIONS, class_count);
		channel->slabs[size_class][HW_SLAB_BYTES] =
			(uint32_t)read_at(BIN_SLAB_BYTES, class_count);
	}
	while (class_count < HW_CLASSES &&
	       (size = read_at(LARGE_SIZE, class_count - small_count)) &&
	       hw_class_bytes(hw_class_of(size)) == size)
		class_of_index[class_count++] = (uint8_t)hw_class_of(size);
}

bool hw_statistics_open(struct hw_channel *channel)
{
	uint64_t *facts = channel->facts;

	if (!hw_jemalloc_read("config.stats", sizeof(bool)))
		return false;
	for (enum statistic which = 0; which < STATISTICS; which++) {
		statistics[which].length = sizeof statistics->mib / sizeof *statistics->mib;
		if (hw_jemalloc_api.mallctlnametomib(statistics[which].name, statistics[which].mib,
						     &statistics[which].length))
			statistics[which].length = 0;
	}
	learn_classes(channel);
	strncpy(channel->allocator_version, read_text("version"),
		sizeof channel->allocator_version - 1);

	facts[HW_FACT_PAGE_BYTES] = page_bytes = hw_jemalloc_read("arenas.page", sizeof(size_t));
	rounds_to_pages = hw_jemalloc_read("opt.disable_large_size_classes", sizeof(bool));
	hw_jemalloc_api.rounding_mask = rounds_to_pages ? page_bytes - 1 : PTRDIFF_MAX;
	facts[HW_FACT_DIRTY_DECAY_MS] = hw_jemalloc_read("opt.dirty_decay_ms", sizeof(ssize_t)) + 1;
	facts[HW_FACT_MUZZY_DECAY_MS] = hw_jemalloc_read("opt.muzzy_decay_ms", sizeof(ssize_t)) + 1;
	facts[HW_FACT_BACKGROUND_THREAD] = hw_jemalloc_read("opt.background_thread", sizeof(bool));
	if (hw_jemalloc_read("opt.tcache", sizeof(bool)))
		facts[HW_FACT_TCACHE_MAX_BYTES] =
			hw_jemalloc_read("arenas.tcache_max", sizeof(size_t));
	facts[HW_FACT_CAN_ASK_SLABS] = statistics[SLAB_QUERY].length > 0;
	if (strcmp(read_text("opt.thp"), "always") == 0 ||
	    strcmp(read_text("opt.metadata_thp"), "always") == 0)
		facts[HW_FACT_HUGE_PAGES] = HW_HUGE_BY_JEMALLOC;
	return true;
}

static void read_bins(struct hw_heap_reading *reading)
{
	/* Once all are found, the many classes above need not be asked. */
	uint64_t unfound_large_blocks = read_at(LARGE_ALLOCATIONS, 0) - read_at(LARGE_FREES, 0);

	reading->rounds_to_pages = rounds_to_pages;
	reading->large_bytes = read_at(LARGE_BYTES, 0);
	for (unsigned index = 0; index < class_count; index++) {
		uint64_t *bin = reading->bins[class_of_index[index]];

		if (index < small_count) {
			bin[HW_BIN_SLABS] = read_at(BIN_SLABS, index);
			bin[HW_BIN_BLOCKS] = bin[HW_BIN_SLABS] ? read_at(BIN_BLOCKS, index) : 0;
		} else {
			bin[HW_BIN_BLOCKS] = unfound_large_blocks
						     ? read_at(LARGE_BLOCKS, index - small_count)
						     : 0;
			unfound_large_blocks -= bin[HW_BIN_BLOCKS];
		}
	}
}

static uint64_t advance_epoch(void)
{
	uint64_t epoch = 1;
	size_t width = sizeof epoch;

	hw_jemalloc_api.mallctlbymib(statistics[EPOCH].mib, statistics[EPOCH].length, &epoch,
				     &width, &epoch, width);
	return epoch;
}

void hw_statistics_read(struct hw_heap_reading *reading)
{
	uint64_t epoch = advance_epoch();

	/* The host may advance the epoch too, and figures from two epochs do not add up. */
	for (int tries = 0; tries < 3; tries++) {
		uint64_t active = read_at(ACTIVE_PAGES, 0) * page_bytes,
			 dirty = read_at(DIRTY_PAGES, 0) * page_bytes;
		uint64_t resident = read_at(RESIDENT, 0), epoch_read = epoch;

		reading->active_bytes = active;
		reading->dirty_bytes = dirty;
		reading->muzzy_bytes = read_at(MUZZY_PAGES, 0) * page_bytes;
		reading->cached_bytes = read_at(CACHED, 0);
		reading->internal_bytes = read_at(INTERNAL, 0);
		reading->metadata_bytes =
			resident - MIN(active + dirty, resident) + reading->internal_bytes;
		reading->arena_count = read_at(ARENA_LIMIT, 0);
		reading->background_thread_count = read_at(BACKGROUND_THREADS, 0);
		read_bins(reading);
		epoch = read_at(EPOCH, 0);
		if (epoch == epoch_read)
			break;
	}
}

bool hw_statistics_ask_slabs(void *const *blocks, struct hw_slab_use *uses, size_t count)
{
	size_t answer_bytes = count * sizeof *uses;

	return statistics[SLAB_QUERY].length &&
	       hw_jemalloc_api.mallctlbymib(statistics[SLAB_QUERY].mib,
					    statistics[SLAB_QUERY].length, uses, &answer_bytes,
					    (void *)blocks, count * sizeof *blocks) == 0;
}
