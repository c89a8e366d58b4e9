/* The allocator's own share, beside its free pages: caches, rounding, metadata and huge pages. */
#include <math.h>

#include "stats/verdict/inquiry.h"

struct rounding {
	const struct hw_inquiry *inquiry;
	double pad_bytes; /* for each large block */
};

/* glibc's metadata is a header on each block, and counts with the rounding. */
static bool has_headers(const struct hw_profile *profile)
{
	return hw_recording_allocator(profile->recording) == HW_ALLOCATOR_GLIBC;
}

/* Rounding on blocks that leak, or are a cache's, is that finding's. */
static double weigh_rounding(const struct hw_profile *profile, size_t id, const void *context)
{
	const struct rounding *rounding = context;
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	unsigned size_class = profile->recording->buckets[id].size_class;
	double each = (double)hw_class_bytes(size_class);

	/* The end of a very large block is never touched. */
	if (rounding->inquiry->claims[hw_profile_call_site_of(profile, id)].cause != HW_HEALTHY ||
	    each > HW_MIB / 4)
		return 0;
	if (has_headers(profile))
		each = hw_glibc_chunk_bytes(profile->end.bins[size_class],
					    bucket->live_bytes / fmax(bucket->live_blocks, 1));
	else if (hw_class_is_large(profile->recording, size_class))
		each = hw_jemalloc_block_bytes(HW_FIGURES(&profile->end), size_class,
					       bucket->live_bytes / fmax(bucket->live_blocks, 1)) +
		       rounding->pad_bytes;
	return fmax(bucket->live_blocks * each - bucket->live_bytes, 0);
}

static void find_rounding(struct hw_inquiry *inquiry)
{
	const struct hw_profile *profile = inquiry->profile;
	const struct rounding rounding = { inquiry,
					   hw_ledger_pad_bytes(HW_FIGURES(&profile->end)) };
	double lost = 0, live = 0, untouched = 0, pad_bytes = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_bucket_profile *bucket = &profile->buckets[id];
		double weight = weigh_rounding(profile, id, &rounding);

		lost += weight;
		live += weight > 0 ? bucket->live_bytes : 0;
		untouched += weight * bucket->untouched_bytes / fmax(bucket->live_bytes, 1);
		if (weight > 0 && hw_class_is_large(profile->recording,
						    profile->recording->buckets[id].size_class))
			pad_bytes += bucket->live_blocks * rounding.pad_bytes;
	}

	double bytes = hw_resident_part(
		inquiry, fmin(lost - untouched,
			      (double)(inquiry->ledger[HW_ROUNDING] +
				       (has_headers(profile) ? inquiry->ledger[HW_METADATA] : 0))));
	if (lost <= (has_headers(profile) ? HW_HEADERS_SHARE : HW_ROUNDING_SHARE) * (lost + live) ||
	    !hw_is_material(inquiry, bytes, HW_MATERIAL_SHARE))
		return;

	struct hw_finding finding = hw_finding_of_waste(inquiry, HW_ALLOCATOR, HW_SIZE_ROUNDING,
							bytes, 1u << HW_ROUNDING);
	finding.allocator.pad_bytes = pad_bytes;
	hw_finding_rank_sites(inquiry, &finding,
			      &(struct hw_ranking){ weigh_rounding, .context = &rounding });
	hw_finding_scale_sites(&finding, bytes / lost);
	hw_finding_add(inquiry, &finding);
}

int hw_find_allocator(struct hw_inquiry *inquiry)
{
	const int64_t *ledger = inquiry->ledger;
	double heap_bytes = (double)(ledger[HW_LIVE] + ledger[HW_ROUNDING] + ledger[HW_SLAB_WASTE] +
				     ledger[HW_DIRTY] + ledger[HW_MUZZY]);
	const struct {
		enum hw_kind kind;
		unsigned terms;
		double bytes, share;
	} accounts[] = {
		{ HW_THREAD_CACHES, 1u << HW_THREAD_CACHE,
		  hw_resident_part(inquiry, (double)ledger[HW_THREAD_CACHE]), HW_MATERIAL_SHARE },
		/* Where the system always uses them, even an empty heap takes a few. */
		{ HW_UNUSED_HUGE_PAGES, 1u << HW_HUGE_PAGES,
		  (double)ledger[HW_HUGE_PAGES] >= 2 * HW_MATERIAL_BYTES
			  ? (double)ledger[HW_HUGE_PAGES]
			  : 0,
		  HW_MATERIAL_SHARE },
		/* A twentieth of the heap is the metadata that its blocks need. */
		{ HW_ALLOCATOR_METADATA, 1u << HW_METADATA,
		  has_headers(inquiry->profile)
			  ? 0
			  : (double)(ledger[HW_METADATA] + ledger[HW_UNTOUCHED]) - heap_bytes / 20,
		  HW_MATERIAL_SHARE },
	};
	for (size_t i = 0; i < sizeof accounts / sizeof *accounts; i++) {
		if (!hw_is_material(inquiry, accounts[i].bytes, accounts[i].share))
			continue;

		struct hw_finding finding =
			hw_finding_of_waste(inquiry, HW_ALLOCATOR, accounts[i].kind,
					    accounts[i].bytes, accounts[i].terms);
		hw_finding_add(inquiry, &finding);
	}
	find_rounding(inquiry);
	return 0;
}
