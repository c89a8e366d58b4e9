/* The estimates of a collected heap's objects. */
#include <criterion/criterion.h>

#include "tests/support/forge.h"
#include "tests/support/study.h"

Test(objects, sites_never_add_up_to_more_than_their_heap)
{
	/* One sample that stands for 15 MiB, and a site that many samples have measured. */
	const uint64_t counts[2][HW_COUNTS] = {
		{ [HW_COUNT_LIVE_BYTES] = 15 << 20, [HW_COUNT_DEVIATION_BYTES] = 15 << 20 },
		{ [HW_COUNT_LIVE_BYTES] = 2 << 20, [HW_COUNT_DEVIATION_BYTES] = 1 << 18 },
	};
	static struct forge forge;
	struct byte_buffer file = { NULL };

	forge_begin(&forge, (struct forge_site[1]){ { 0 } }, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	for (uint32_t i = 0; i < 2; i++)
		hw_encode_numbers(&forge.encoder, HW_RECORD_BUCKET,
				  (uint64_t[]){ 0, 0, 0, HW_MEMORY_MANAGED }, 4);
	for (uint32_t i = 0; i < 2; i++)
		hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1 + i, counts[i]);
	forge.gauges[HW_GAUGE_MANAGED_USED] = 3 << 20;
	for (int second = 0; second < 3; second++)
		forge_snapshot(&forge, second);
	forge_end(&forge);

	struct study *study = study_open(file.bytes, file.count, 0);
	const struct hw_bucket_profile *buckets = study->profile.buckets;
	cr_expect_float_eq(buckets[1].live_bytes + buckets[2].live_bytes, 3 * HW_MIB, 2);
	cr_expect_float_eq(buckets[2].live_bytes, 2 * HW_MIB, 0.01 * HW_MIB);
	cr_expect_leq(buckets[1].peak_bytes, 3 * HW_MIB);
	study_free(study);
	free(file.bytes);
}
