/* Each term, against a program that makes a known amount of it. */
#include <stdio.h>

#include "tests/product/harness.h"

SUITE(ledger);

static json_t *measure(const char *environment, const char *options, const char *term)
{
	char command[200];

	build_host("terms.c", "-ljemalloc");
	snprintf(command, sizeof command, "env %s ./host %s", environment, term);
	json_t *verdict = verdict_of(options, command);
	double kernels_rss = strtod(sh_ok("cat out.txt"), NULL);

	expect_ledger_adds_up(verdict);
	expect_near(verdict, "rss_bytes", kernels_rss, 0.01 * kernels_rss + MIB);
	return verdict;
}

Test(ledger, live)
{
	json_t *verdict = measure("", "", "live");

	expect_near(verdict, "ledger.live", 48 * MIB, 0.3 * MIB);
	expect_near(verdict, "ledger.rounding", 0, 0.2 * MIB);
	expect_near(verdict, "ledger.slab_waste", 0, 0.5 * MIB);
}

/* jemalloc keeps 128 bytes for each of 12,288 slabs, and a tree whose size goes by chance. */
Test(ledger, metadata)
{
	json_t *verdict = measure("", "", "metadata");
	double bytes = strtod(sh_ok("cat truth.txt"), NULL);

	cr_expect_gt(bytes, 1.5 * MIB);
	expect_near(verdict, "ledger.metadata", bytes, 0.1 * MIB);
}

Test(ledger, rounding)
{
	json_t *verdict = measure("", "", "rounding");

	expect_near(verdict, "ledger.rounding", 12 * MIB, 0.3 * MIB);
	expect_near(verdict, "ledger.live", 108 * MIB, 0.5 * MIB);
}

Test(ledger, rounding_has_the_pad_pages_of_large_blocks)
{
	expect_near(measure("", "", "pads"), "ledger.rounding", 12 * MIB, 0.3 * MIB);
}

/* Up to 5.3.0, jemalloc rounds them to size classes, and from 5.3.1 to pages. */
Test(ledger, large_blocks_are_as_large_as_jemalloc_says)
{
	json_t *verdict = measure("", "", "large"), *truth = sh_json("cat truth.json");
	double asked = number_at(truth, "asked");
	const char *size;
	json_t *given;

	expect_near(verdict, "ledger.live", asked, MIB);
	expect_near(verdict, "ledger.rounding", number_at(truth, "rounding"), MIB);
	expect_near(site_of("fill_large"), "live_bytes", asked, MIB);
	json_t *bins = json_at(sh_json("\"$HEAPWHY\" bins --json app.hw"), "bins");
	json_object_foreach(json_at(truth, "classes"), size, given)
	{
		size_t at = 0;

		while (number_at(json_array_get(bins, at), "size") != strtod(size, NULL))
			at++;
		expect_near(json_array_get(bins, at), "live_bytes", json_number_value(given), MIB);
	}
}

/* A lost block must not be taken for a part of the held block before it. */
Test(ledger, a_scan_reads_a_large_block_only_to_its_end)
{
	/* A stale pointer may hold a few. */
	expect_near(measure("", "--scan", "lost"), "scan.at_exit.indirectly_lost_bytes", 64000,
		    4000);
}

Test(ledger, slab_waste)
{
	expect_near(measure("", "", "slab_waste"), "ledger.slab_waste", 42 * MIB, 0.5 * MIB);

	json_t *bins = sh_json("\"$HEAPWHY\" bins --json app.hw");
	expect_near(bins, "bins.0.size", 256, 0);
	expect_near(bins, "bins.0.slabs", 12288, 8);
	expect_near(bins, "bins.0.utilization", 0.125, 0.002);
	expect_near(bins, "bins.0.sites.0.pinned_bytes", 42 * MIB, MIB);
	expect_text(bins, "bins.0.sites.0.function", "fill");
}

Test(ledger, thread_cache)
{
	json_t *verdict =
		measure("MALLOC_CONF=tcache_gc_incr_bytes:1000000000", "", "thread_cache");

	expect_near(verdict, "ledger.thread_cache", 54 * MIB, 1.5 * MIB); /* with their pads */
	expect_near(verdict, "ledger.rounding", 0, 1.5 * MIB);
	expect_near(verdict, "ledger.live", 0, MIB);
}

Test(ledger, dirty)
{
	expect_near(measure("MALLOC_CONF=dirty_decay_ms:-1", "", "dirty"), "ledger.dirty", 48 * MIB,
		    0.5 * MIB);
}

Test(ledger, muzzy)
{
	expect_near(measure("MALLOC_CONF=dirty_decay_ms:1,muzzy_decay_ms:-1", "", "dirty"),
		    "ledger.muzzy", 48 * MIB, 0.5 * MIB);
}

/* About 2.5 MiB of jemalloc's metadata is untouched too. */
Test(ledger, untouched)
{
	expect_near(measure("MALLOC_CONF=thp:never", "", "untouched"), "ledger.untouched",
		    -50.5 * MIB, 2.5 * MIB);
}

Test(ledger, huge_pages)
{
	json_t *verdict = measure("MALLOC_CONF=thp:always", "", "huge_pages");
	json_t *without = measure("MALLOC_CONF=thp:never", "", "huge_pages");
	/* The pages that were untouched without them are resident too, and stay in their own terms.
	 */
	double bloat = number_at(verdict, "rss_bytes") - number_at(without, "rss_bytes") +
		       number_at(without, "ledger.untouched");

	if (bloat < 16 * MIB)
		cr_skip("this kernel gave no huge pages");
	expect_near(verdict, "ledger.huge_pages", bloat, 4 * MIB);
	expect_near(without, "ledger.huge_pages", 0, 0);
}

Test(ledger, stacks)
{
	json_t *verdict = measure("", "", "stacks");

	expect_near(verdict, "ledger.stacks", 49 * MIB, 1.5 * MIB);
	expect_near(verdict, "ledger.other_anonymous", 0, MIB);
}

Test(ledger, other_anonymous_beside_untouched_heap)
{
	json_t *verdict = measure("MALLOC_CONF=thp:default", "", "other_anonymous");

	expect_near(verdict, "ledger.other_anonymous", 48 * MIB, 2.5 * MIB);
	expect_near(verdict, "ledger.untouched", -146 * MIB, 6 * MIB);
}

Test(ledger, other_anonymous_in_a_vast_reservation)
{
	expect_near(measure("", "", "vast"), "ledger.other_anonymous", 48 * MIB, 2.5 * MIB);
}

Test(ledger, other_anonymous_in_more_mappings_than_are_listed)
{
	expect_near(measure("", "", "crowded"), "ledger.other_anonymous", 48 * MIB, 2.5 * MIB);
}

Test(ledger, files)
{
	double idle = number_at(measure("", "", "nothing"), "ledger.files");

	expect_near(measure("", "", "files"), "ledger.files", idle + 48 * MIB, MIB);
}

Test(ledger, profiler)
{
	json_t *sampled = measure("", "", "live"), *exact = measure("", "--exact", "live");
	double added = number_at(exact, "rss_bytes") - number_at(sampled, "rss_bytes");

	cr_expect_gt(added, 4 * MIB);
	expect_near(exact, "ledger.profiler", number_at(sampled, "ledger.profiler") + added,
		    0.7 * MIB);
}
