#include "tools/views/mappings.h"

#include <inttypes.h>

#include "stats/units.h"
#include "tools/views/site_text.h"

json_t *hw_json_mapping(const struct hw_analysis *analysis, const struct hw_mapping *mapping)
{
	return json_pack(
		"{ss so so so so so so sb ss? so}", "kind", hw_mapping_kind(mapping), "name",
		hw_json_text(mapping->name), "path", hw_json_text(mapping->path), "address",
		mapping->address ? json_sprintf("0x%" PRIx64, mapping->address) : json_null(),
		"resident_bytes", hw_json_whole(mapping->site.live_bytes), "growth_bytes",
		hw_json_whole(mapping->site.growth_bytes), "count",
		hw_json_whole(mapping->site.live_blocks), "ended", mapping->ended, "runtime",
		mapping->runtime ? mapping->runtime->name : NULL, "owner",
		mapping->owned ? hw_json_site(analysis, &mapping->site) : json_null());
}

static json_t *json_copying(const struct hw_copying *copying)
{
	if (!copying->known)
		return json_null();
	return json_pack("{so so so so}", "copied_bytes", hw_json_whole(copying->copied_bytes),
			 "seconds", hw_json_real(copying->seconds, 3), "private_bytes",
			 hw_json_whole(copying->private_bytes), "shared_bytes",
			 hw_json_whole(copying->shared_bytes));
}

void hw_json_add_outside(json_t *object, const struct hw_analysis *analysis,
			 const struct hw_verdict *verdict)
{
	const struct hw_outside *outside = &verdict->outside;
	json_t *list = json_array();

	for (size_t i = 0; i < outside->mapping_count; i++)
		json_array_append_new(list, hw_json_mapping(analysis, &outside->mappings[i]));
	json_object_set_new(object, "mappings", list);
	json_object_set_new(object, "copy_on_write", json_copying(&outside->copying));
}

void hw_print_mapping(struct hw_page *page, const struct hw_analysis *analysis,
		      const struct hw_mapping *mapping)
{
	if (mapping->name)
		hw_print(page, HW_PLAIN, "%s%s", mapping->name, mapping->owned ? " from " : "");
	if (mapping->owned)
		hw_print_site(page, analysis, &mapping->site);
	else
		hw_print_newline(page);
}

void hw_print_outside(struct hw_page *page, const struct hw_analysis *analysis,
		      const struct hw_verdict *verdict)
{
	const struct hw_outside *outside = &verdict->outside;
	const struct hw_copying *copying = &outside->copying;

	for (size_t i = 0; verdict->cause != HW_NON_HEAP && i < outside->notable_count; i++) {
		const struct hw_mapping *mapping = &outside->mappings[i];

		hw_print_label(page, i == 0 ? "Maps" : "");
		hw_print(page, HW_PLAIN, "%-9s %s: ", HW_BYTES(mapping->site.live_bytes),
			 hw_mapping_kind(mapping));
		hw_print_mapping(page, analysis, mapping);
	}
	if (copying->notable && !outside->copying_is_finding) {
		hw_print_label(page, "Fork");
		hw_print_wrapped(
			page, HW_LABEL_COLUMNS,
			"Copy-on-write, here or in a relative, has ended the sharing of %s "
			"in %s, which RSS does not show. %s is still shared.",
			HW_BYTES(copying->copied_bytes), HW_SECONDS(copying->seconds),
			HW_BYTES(copying->shared_bytes));
	}
}
