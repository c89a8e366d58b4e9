/* libFuzzer's target for the reader, and for every analysis of what it accepts. */
#include <stdlib.h>

#include "stats/bins.h"
#include "stats/churn/churn.h"
#include "tests/support/study.h"

/* Or next to no mutation would get past the checksums. */
static void mend_checksums(uint8_t *bytes, size_t count)
{
	uint32_t length;

	for (size_t at = HW_FILE_HEADER_BYTES; at + HW_RECORD_HEADER_BYTES <= count;
	     at += HW_RECORD_HEADER_BYTES + length) {
		memcpy(&length, bytes + at, sizeof length);
		if (length > count - at - HW_RECORD_HEADER_BYTES)
			return;

		uint32_t checksum = hw_wire_checksum(bytes + at + 8, length + 1);
		memcpy(bytes + at + 4, &checksum, sizeof checksum);
	}
}

static void check_ledgers_sum(const struct hw_timeline *timeline)
{
	for (const struct hw_snapshot *snapshot = timeline->snapshots;
	     snapshot < timeline->snapshots + timeline->count; snapshot++) {
		int64_t sum = 0;

		for (enum hw_term term = 0; term < HW_TERMS; term++)
			sum += snapshot->ledger[term];
		if (sum != snapshot->rss_bytes || snapshot->ledger[HW_UNTOUCHED] > 0)
			abort();
	}
}

static void tell(const struct hw_profile *profile, const struct hw_verdict *verdict)
{
	static struct hw_telling telling;
	struct hw_lines notes = { .count = 0 };

	hw_tell_verdict(&telling, profile, verdict);
	for (size_t i = 0; i < verdict->finding_count; i++)
		hw_tell_finding(&telling, profile, verdict, &verdict->findings[i]);
	hw_tell_notes(&notes, profile, verdict);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t count)
{
	static struct hw_bin bins[HW_CLASSES];
	uint8_t *bytes = malloc(count + 1);

	memcpy(bytes, data, count);
	if (count % 16 != 0)
		mend_checksums(bytes, count);

	struct study *study = study_open(bytes, count, 0);
	if (study) {
		struct hw_site *sites = calloc(study->attribution.site_count + 1, sizeof *sites);
		struct hw_churn churn;

		check_ledgers_sum(&study->timeline);
		tell(&study->profile, &study->verdict);
		hw_sites_all(&study->profile, (enum hw_site_order)(count % HW_SITE_ORDERS), sites);
		hw_bins_build(&study->profile, bins, HW_CLASSES);
		hw_churn_build(&churn, &study->profile, hw_profile_last(&study->profile),
			       (enum hw_churn_grouping)(count / HW_SITE_ORDERS % HW_GROUPINGS), 8);
		free(churn.groups);
		free(sites);
		study_free(study);
	}
	free(bytes);
	return 0;
}
