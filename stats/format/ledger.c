#include "stats/format/ledger.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "stats/format/arenas.h"

const char *const hw_term_names[HW_TERMS] = {
	"live",   "rounding",        "slab_waste", "thread_cache", "dirty",
	"muzzy",  "metadata",        "untouched",  "swapped",      "huge_pages",
	"stacks", "other_anonymous", "files",      "profiler",     "unexplained",
};

static bool has_slabs(const struct hw_figures *figures)
{
	return figures->facts[HW_FACT_ALLOCATOR] == HW_ALLOCATOR_JEMALLOC;
}

/* Its blocks end at a page, and may be smaller than the class. */
static bool is_rounded_to_pages(const struct hw_figures *figures, unsigned size_class)
{
	return figures->bins[size_class][HW_BIN_USABLE_BYTES] > 0;
}

double hw_ledger_class_in_use(const struct hw_figures *figures, unsigned size_class)
{
	if (!has_slabs(figures) || is_rounded_to_pages(figures, size_class))
		return (double)figures->bins[size_class][HW_BIN_USABLE_BYTES];
	return (double)figures->bins[size_class][HW_BIN_BLOCKS] *
	       (double)hw_class_bytes(size_class);
}

double hw_ledger_class_waste(const struct hw_figures *figures, unsigned size_class)
{
	double slab_bytes = (double)figures->bins[size_class][HW_BIN_SLABS] *
			    (double)figures->slabs[size_class][HW_SLAB_BYTES];
	double bytes = (double)figures->bins[size_class][HW_BIN_WASTE_BYTES], walked_bytes = 0;

	if (has_slabs(figures))
		return fmax(slab_bytes - hw_ledger_class_in_use(figures, size_class), 0);
	for (unsigned each = 0; bytes > 0 && each < HW_CLASSES; each++)
		walked_bytes += (double)figures->bins[each][HW_BIN_WASTE_BYTES];
	return bytes * hw_share_still_free(figures->gauges[HW_GAUGE_SLAB_WASTE], walked_bytes);
}

double hw_glibc_chunk_bytes(const uint64_t bin[HW_BIN_COLUMNS], double requested_bytes)
{
	const double least = HW_LEAST_CHUNK_BYTES - HW_CHUNK_HEADER_BYTES,
		     most_spare = HW_CHUNK_ALIGNMENT - 1;
	double usable = bin[HW_BIN_BLOCKS]
				? (double)bin[HW_BIN_USABLE_BYTES] / (double)bin[HW_BIN_BLOCKS]
				: requested_bytes + most_spare / 2;

	return fmax(fmin(fmax(usable, requested_bytes), requested_bytes + most_spare), least) +
	       HW_CHUNK_HEADER_BYTES;
}

double hw_jemalloc_block_bytes(const struct hw_figures *figures, unsigned size_class,
			       double requested_bytes)
{
	double size = (double)hw_class_bytes(size_class),
	       page = fmax((double)figures->facts[HW_FACT_PAGE_BYTES], 1);

	return is_rounded_to_pages(figures, size_class)
		       ? fmin(ceil(requested_bytes / page) * page, size)
		       : size;
}

double hw_ledger_pad_bytes(const struct hw_figures *figures)
{
	double rest = (double)figures->gauges[HW_GAUGE_ACTIVE], large_blocks = 0;
	double page = (double)figures->facts[HW_FACT_PAGE_BYTES];

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		rest -= hw_ledger_class_in_use(figures, size_class) +
			hw_ledger_class_waste(figures, size_class);
		if (!figures->slabs[size_class][HW_SLAB_REGIONS])
			large_blocks += (double)figures->bins[size_class][HW_BIN_BLOCKS];
	}
	return has_slabs(figures) && rest > large_blocks * page / 2 ? page : 0;
}

int64_t hw_ledger_spare_bytes(const struct hw_figures *figures,
			      const struct hw_class_totals *sampled)
{
	double bytes = 0;

	/* A block begins anywhere in its first page, so it spans one more: the page that is added.
	 */
	for (unsigned size_class = 0; has_slabs(figures) && size_class < HW_CLASSES; size_class++)
		if (sampled->blocks[size_class] >= 1 &&
		    !figures->slabs[size_class][HW_SLAB_REGIONS])
			bytes += fmax(hw_ledger_class_in_use(figures, size_class) -
					      (double)figures->bins[size_class][HW_BIN_BLOCKS] *
						      sampled->bytes[size_class] /
						      sampled->blocks[size_class],
				      0);
	return (int64_t)hw_whole(bytes);
}

static void measure_slabs(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			  int64_t ledger[HW_TERMS])
{
	double in_use = 0, waste = 0, rounding = 0, large_blocks = 0, cached_large_blocks = 0;
	double not_the_programs = (double)figures->gauges[HW_GAUGE_THREAD_CACHE] +
				  (double)figures->gauges[HW_GAUGE_INTERNAL];

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double blocks = (double)figures->bins[size_class][HW_BIN_BLOCKS];

		if (blocks == 0)
			continue;

		double size = hw_ledger_class_in_use(figures, size_class) / blocks,
		       most_rounding = is_rounded_to_pages(figures, size_class)
					       ? (double)figures->facts[HW_FACT_PAGE_BYTES]
					       : size;
		in_use += blocks * size;
		waste += hw_ledger_class_waste(figures, size_class);

		/* jemalloc's count is exact, but includes cached blocks, which no one asked a size
		 * for. */
		double held =
			fmin(fmax(sampled->blocks[size_class], blocks - not_the_programs / size),
			     blocks);
		if (sampled->blocks[size_class] >= 1)
			rounding += held * fmin(fmax(size - sampled->bytes[size_class] /
								     sampled->blocks[size_class],
						     0),
						most_rounding);
		if (figures->slabs[size_class][HW_SLAB_REGIONS])
			continue;
		large_blocks += blocks;
		if (size <= (double)figures->facts[HW_FACT_TCACHE_MAX_BYTES])
			cached_large_blocks += blocks - held;
	}

	double pads = fmin((double)figures->gauges[HW_GAUGE_ACTIVE] - in_use - waste,
			   large_blocks * (double)figures->facts[HW_FACT_PAGE_BYTES]);
	double cached = (double)figures->gauges[HW_GAUGE_THREAD_CACHE];
	double cached_pads = fmin(pads * cached_large_blocks / fmax(large_blocks, 1), cached / 4);
	double usable = fmax(in_use - not_the_programs, 0);
	ledger[HW_LIVE] = (int64_t)hw_whole(usable - rounding);
	ledger[HW_ROUNDING] =
		(int64_t)hw_whole(usable) - ledger[HW_LIVE] + (int64_t)hw_whole(pads - cached_pads);
	ledger[HW_THREAD_CACHE] = (int64_t)hw_whole(cached + cached_pads);
	ledger[HW_SLAB_WASTE] = (int64_t)hw_whole(waste);
}

int64_t hw_ledger_measure(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			  int64_t ledger[HW_TERMS])
{
	int64_t gauges[HW_GAUGES];

	for (enum hw_gauge gauge = 0; gauge < HW_GAUGES; gauge++)
		gauges[gauge] = hw_bounded(figures->gauges[gauge]);
	memset(ledger, 0, HW_TERMS * sizeof *ledger);
	ledger[HW_LIVE] = gauges[HW_GAUGE_LIVE];
	ledger[HW_ROUNDING] = gauges[HW_GAUGE_ROUNDING];
	ledger[HW_SLAB_WASTE] = gauges[HW_GAUGE_SLAB_WASTE];
	ledger[HW_THREAD_CACHE] = gauges[HW_GAUGE_THREAD_CACHE];
	if (has_slabs(figures))
		measure_slabs(figures, sampled, ledger);
	ledger[HW_LIVE] += MIN(gauges[HW_GAUGE_POOL_USED], gauges[HW_GAUGE_POOL_RESIDENT]);
	ledger[HW_SLAB_WASTE] += hw_pool_waste_of(figures->gauges);

	ledger[HW_DIRTY] = gauges[HW_GAUGE_DIRTY];
	ledger[HW_MUZZY] = gauges[HW_GAUGE_MUZZY];
	ledger[HW_METADATA] = gauges[HW_GAUGE_METADATA];
	ledger[HW_SWAPPED] = MIN(gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] - gauges[HW_GAUGE_SWAP], 0);
	ledger[HW_STACKS] = gauges[HW_GAUGE_STACKS];
	ledger[HW_OTHER_ANONYMOUS] = gauges[HW_GAUGE_OTHER_ANONYMOUS];
	ledger[HW_FILES] = gauges[HW_GAUGE_RSS_FILES] + gauges[HW_GAUGE_RSS_SHARED];
	ledger[HW_PROFILER] = gauges[HW_GAUGE_PROFILER];

	/* Beyond jemalloc's own, such pages are a plain allocator's free space, or the program's.
	 */
	for (int turn = figures->facts[HW_FACT_ALLOCATOR] != HW_ALLOCATOR_PLAIN; turn < 2; turn++) {
		int64_t *term = &ledger[turn ? HW_OTHER_ANONYMOUS : HW_DIRTY],
			lazy = MIN(MAX(gauges[HW_GAUGE_LAZY_FREE] - ledger[HW_MUZZY], 0), *term);

		*term -= lazy;
		ledger[HW_MUZZY] += lazy;
	}

	int64_t rss = hw_rss_of(figures->gauges), rest = rss;
	for (enum hw_term term = 0; term < HW_UNEXPLAINED; term++)
		rest -= ledger[term];
	ledger[HW_UNEXPLAINED] = rest;
	return rss;
}

void hw_ledger_settle(int64_t ledger[HW_TERMS], bool has_huge_pages)
{
	int64_t rest = ledger[HW_UNEXPLAINED], held = ledger[HW_SWAPPED];

	for (enum hw_term term = HW_LIVE; term <= HW_METADATA; term++)
		held += ledger[term];
	if (rest < 0)
		ledger[HW_UNTOUCHED] = MAX(rest, -MAX(held, 0));
	else if (has_huge_pages)
		ledger[HW_HUGE_PAGES] = rest;
	ledger[HW_UNEXPLAINED] -= ledger[HW_UNTOUCHED] + ledger[HW_HUGE_PAGES];
}
