#include "tools/views/managed_heap.h"

#include "stats/units.h"

static json_t *json_seconds(double seconds)
{
	return hw_json_real(seconds, 6);
}

static json_t *json_script(const struct hw_script *script)
{
	json_t *spaces = json_pack("{so so so so}", "new_bytes", hw_json_whole(script->new_bytes),
				   "old_bytes", hw_json_whole(script->old_bytes), "code_bytes",
				   hw_json_whole(script->code_bytes), "large_bytes",
				   hw_json_whole(script->large_bytes));
	json_t *collections = json_pack("{so so so}", "minor", hw_json_whole(script->minor_count),
					"major", hw_json_whole(script->major_count), "prompted",
					hw_json_whole(script->prompted_count));
	json_t *pauses = json_pack("{so so so so}", "minor_seconds",
				   json_seconds(script->minor_pause_seconds), "major_seconds",
				   json_seconds(script->major_pause_seconds), "share",
				   hw_json_real(script->pause_share, 4), "longest_seconds",
				   json_seconds(script->longest_pause_seconds));
	json_t *delay =
		json_pack("{so so}", "mean_seconds", json_seconds(script->mean_delay_seconds),
			  "longest_seconds", json_seconds(script->longest_delay_seconds));

	return json_pack(
		"{so so so so so so so so so so so}", "heaps", hw_json_whole(script->heaps),
		"used_bytes", hw_json_whole(script->used_bytes), "resident_bytes",
		hw_json_whole(script->resident_bytes), "limit_bytes",
		hw_json_whole(script->limit_bytes), "retained_bytes",
		script->retained_bytes > 0 ? hw_json_whole(script->retained_bytes) : json_null(),
		"external_bytes", hw_json_whole(script->external_bytes), "spaces", spaces,
		"allocated_bytes_per_second", hw_json_whole(script->bytes_per_second),
		"collections", collections, "pauses", pauses, "event_loop_delay", delay);
}

void hw_json_add_script(json_t *object, const struct hw_analysis *analysis,
			const struct hw_verdict *verdict)
{
	(void)analysis;
	json_object_set_new(object, "javascript",
			    verdict->script.known ? json_script(&verdict->script) : json_null());
}

void hw_print_script(struct hw_page *page, const struct hw_analysis *analysis,
		     const struct hw_verdict *verdict)
{
	const struct hw_script *script = &verdict->script;

	(void)analysis;
	if (!script->known)
		return;
	hw_print_label(page, "V8");
	hw_print_wrapped(
		page, HW_LABEL_COLUMNS,
		"%s in use, in %s of other_anonymous: young %s, old %s, code %s, large objects %s.",
		HW_BYTES(script->used_bytes), HW_BYTES(script->resident_bytes),
		HW_BYTES(script->new_bytes), HW_BYTES(script->old_bytes),
		HW_BYTES(script->code_bytes), HW_BYTES(script->large_bytes));
	hw_print_label(page, "");
	hw_print_wrapped(
		page, HW_LABEL_COLUMNS,
		"%s minor and %s major collections paused it for %s, and at most %s at once. "
		"The event loop was at most %s late.",
		HW_COUNT(script->minor_count), HW_COUNT(script->major_count),
		HW_SECONDS(script->minor_pause_seconds + script->major_pause_seconds),
		HW_SECONDS(script->longest_pause_seconds),
		HW_SECONDS(script->longest_delay_seconds));
}
