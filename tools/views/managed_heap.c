#include "tools/views/verdict.h"
#include "tools/words/verdict.h"

static json_t *json_seconds(double seconds)
{
	return hw_json_real(seconds, 6);
}

json_t *hw_json_managed_heaps(const struct hw_managed *managed, enum hw_runtime runtime)
{
	if (!managed->known || managed->runtime != runtime)
		return json_null();

	json_t *spaces = json_pack("{so so so so}", "new_bytes", hw_json_whole(managed->new_bytes),
				   "old_bytes", hw_json_whole(managed->old_bytes), "code_bytes",
				   hw_json_whole(managed->code_bytes), "large_bytes",
				   hw_json_whole(managed->large_bytes));
	json_t *collections = json_pack("{so so so}", "minor", hw_json_whole(managed->minor_count),
					"major", hw_json_whole(managed->major_count), "prompted",
					hw_json_whole(managed->prompted_count));
	json_t *pauses = json_pack("{so so so so}", "minor_seconds",
				   json_seconds(managed->minor_pause_seconds), "major_seconds",
				   json_seconds(managed->major_pause_seconds), "share",
				   hw_json_real(managed->pause_share, 4), "longest_seconds",
				   json_seconds(managed->longest_pause_seconds));
	json_t *delay =
		json_pack("{so so}", "mean_seconds", json_seconds(managed->mean_delay_seconds),
			  "longest_seconds", json_seconds(managed->longest_delay_seconds));

	return json_pack(
		"{sb so so so so so so so so so so so so so}", "zgc", managed->is_zgc, "summary",
		hw_json_text(hw_managed_heaps_in_words(managed).text), "heaps",
		hw_json_whole(managed->heaps), "used_bytes", hw_json_whole(managed->used_bytes),
		"resident_bytes", hw_json_whole(managed->resident_bytes), "limit_bytes",
		hw_json_whole(managed->limit_bytes), "seconds_left",
		managed->seconds_left < 0 ? json_null() : hw_json_real(managed->seconds_left, 1),
		"retained_bytes",
		managed->retained_bytes > 0 ? hw_json_whole(managed->retained_bytes) : json_null(),
		"external_bytes", hw_json_whole(managed->external_bytes), "spaces", spaces,
		"allocated_bytes_per_second", hw_json_whole(managed->bytes_per_second),
		"collections", collections, "pauses", pauses, "event_loop_delay", delay);
}
