#include "stats/format/ledger.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

const char *const hw_term_names[HW_TERMS] = {
	"live",   "rounding",        "slab_waste", "thread_cache", "dirty",
	"muzzy",  "metadata",        "untouched",  "swapped",      "huge_pages",
	"stacks", "other_anonymous", "files",      "profiler",     "unexplained",
};

static double class_in_use(const struct hw_figures *figures, unsigned size_class)
{
	return (double)figures->bins[size_class][HW_BIN_BLOCKS] *
	       (double)hw_class_bytes(size_class);
}

double hw_ledger_class_waste(const struct hw_figures *figures, unsigned size_class)
{
	double slab_bytes = (double)figures->bins[size_class][HW_BIN_SLABS] *
			    (double)figures->slabs[size_class][HW_SLAB_BYTES];

	return fmax(slab_bytes - class_in_use(figures, size_class), 0);
}

double hw_ledger_pad_bytes(const struct hw_figures *figures)
{
	double rest = (double)figures->gauges[HW_GAUGE_ACTIVE], large_blocks = 0;
	double page = (double)figures->facts[HW_FACT_PAGE_BYTES];

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		rest -= class_in_use(figures, size_class) +
			hw_ledger_class_waste(figures, size_class);
		if (!figures->slabs[size_class][HW_SLAB_REGIONS])
			large_blocks += (double)figures->bins[size_class][HW_BIN_BLOCKS];
	}
	return rest > large_blocks * page / 2 ? page : 0;
}

static int64_t whole_bytes(double bytes)
{
	return (int64_t)fmin(fmax(bytes, 0), 0x1p52);
}

static void measure_heap(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			 int64_t ledger[HW_TERMS])
{
	double in_use = 0, waste = 0, rounding = 0, large_blocks = 0, cached_large_blocks = 0;
	double not_the_programs = (double)figures->gauges[HW_GAUGE_THREAD_CACHE] +
				  (double)figures->gauges[HW_GAUGE_INTERNAL];

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		double blocks = (double)figures->bins[size_class][HW_BIN_BLOCKS],
		       size = (double)hw_class_bytes(size_class);

		if (blocks == 0)
			continue;
		in_use += blocks * size;
		waste += hw_ledger_class_waste(figures, size_class);

		/* jemalloc's count is exact, but includes cached blocks, which no one asked a size
		 * for. */
		double held =
			fmin(fmax(sampled->blocks[size_class], blocks - not_the_programs / size),
			     blocks);
		if (sampled->blocks[size_class] >= 1)
			rounding += held * fmax(size - sampled->bytes[size_class] /
								sampled->blocks[size_class],
						0);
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
	ledger[HW_LIVE] = whole_bytes(usable - rounding);
	ledger[HW_ROUNDING] =
		whole_bytes(usable) - ledger[HW_LIVE] + whole_bytes(pads - cached_pads);
	ledger[HW_THREAD_CACHE] = whole_bytes(cached + cached_pads);
	ledger[HW_SLAB_WASTE] = whole_bytes(waste);
}

int64_t hw_ledger_measure(const struct hw_figures *figures, const struct hw_class_totals *sampled,
			  int64_t ledger[HW_TERMS])
{
	int64_t gauges[HW_GAUGES];

	for (enum hw_gauge gauge = 0; gauge < HW_GAUGES; gauge++)
		gauges[gauge] = hw_bounded(figures->gauges[gauge]);
	memset(ledger, 0, HW_TERMS * sizeof *ledger);
	measure_heap(figures, sampled, ledger);

	ledger[HW_DIRTY] = gauges[HW_GAUGE_DIRTY];
	ledger[HW_MUZZY] = gauges[HW_GAUGE_MUZZY];
	ledger[HW_METADATA] = gauges[HW_GAUGE_METADATA];
	ledger[HW_SWAPPED] = MIN(gauges[HW_GAUGE_SWAP_OUTSIDE_HEAP] - gauges[HW_GAUGE_SWAP], 0);
	ledger[HW_STACKS] = gauges[HW_GAUGE_STACKS];
	ledger[HW_OTHER_ANONYMOUS] = gauges[HW_GAUGE_OTHER_ANONYMOUS];
	ledger[HW_FILES] = gauges[HW_GAUGE_RSS_FILES] + gauges[HW_GAUGE_RSS_SHARED];
	ledger[HW_PROFILER] = gauges[HW_GAUGE_PROFILER];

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
