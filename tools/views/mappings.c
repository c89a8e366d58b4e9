#include "tools/views/mappings.h"

#include <inttypes.h>

#include "tools/views/site_text.h"
#include "tools/words/verdict.h"

json_t *hw_json_mapping(const struct hw_analysis *analysis, const struct hw_mapping *mapping)
{
	return json_pack(
		"{ss so so so so so so sb ss? so}", "kind", hw_mapping_kind(mapping), "name",
		hw_json_text(mapping->name), "path", hw_json_text(mapping->path), "address",
		mapping->address ? json_sprintf("0x%" PRIx64, mapping->address) : json_null(),
		"resident_bytes", hw_json_whole(mapping->site.live_bytes), "growth_bytes",
		hw_json_whole(mapping->site.growth_bytes), "count",
		hw_json_whole(mapping->site.live_blocks), "ended", mapping->ended, "runtime",
		hw_runtime_words[mapping->runtime].name, "owner",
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

	hw_set(object, "mappings",
	       HW_JSON_ARRAY(i, outside->mapping_count,
			     hw_json_mapping(analysis, &outside->mappings[i])));
	hw_set(object, "copy_on_write", json_copying(&outside->copying));
}

void hw_print_mapping(struct hw_page *page, json_t *mapping)
{
	json_t *owner = json_object_get(mapping, "owner");

	if (*hw_text_in(mapping, "name"))
		hw_print(page, HW_PLAIN, "%s%s", hw_text_in(mapping, "name"),
			 json_is_object(owner) ? " from " : "");
	if (json_is_object(owner))
		hw_print_site_of(page, owner);
	else
		hw_print_newline(page);
}
