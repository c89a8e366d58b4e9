#include "tools/views/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "stats/own_code.h"
#include "stats/pinning.h"
#include "tools/symbols/object.h"

#define FLAGS (JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

json_t *hw_at(json_t *value, const char *path)
{
	while (value && *path) {
		char key[64];
		size_t length = strcspn(path, ".");

		*(char *)mempcpy(key, path, MIN(length, sizeof key - 1)) = '\0';
		value = isdigit((unsigned char)*key) ? json_array_get(value, strtoul(key, NULL, 10))
						     : json_object_get(value, key);
		path += length + (path[length] == '.');
	}
	return value;
}

json_t *hw_json_text(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();

	if (string || !text)
		return string;

	char *mended = hw_need(malloc(3 * strlen(text) + 1)), *end = mended;
	for (unsigned code; *text;) {
		size_t length = hw_text_decode(text, &code);

		end = length ? mempcpy(end, text, length) : stpcpy(end, "\uFFFD");
		text += length ?: 1;
	}
	string = json_stringn(mended, (size_t)(end - mended));
	free(mended);
	return string;
}

json_t *hw_json_lines(const struct hw_lines *lines)
{
	return HW_JSON_ARRAY(i, lines->count, hw_json_text(lines->text[i]));
}

json_t *hw_json_whole(double value)
{
	return json_integer(llround(fmin(fmax(value, -0x1p62), 0x1p62)));
}

json_t *hw_json_real(double value, int decimals)
{
	double scale = pow(10, decimals);

	return json_real(round(value * scale) / scale) ?: json_null();
}

json_t *hw_json_ledger(const int64_t ledger[HW_TERMS])
{
	json_t *object = json_object();

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		hw_set(object, hw_term_names[term], json_integer(ledger[term]));
	return object;
}

json_t *hw_json_call(const struct hw_recording *recording, const struct hw_call *call)
{
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];

	if (!call)
		return json_pack("{sn sn sn sn sn sn}", "function", "file", "line", "module",
				 "offset", "build_id");

	const struct hw_recorded_frame *frame = &recording->frames[call->frame];
	const struct hw_module_identity *module = &recording->modules[frame->module];
	hw_build_id_text(module, id);
	return json_pack("{so so so so sI ss?}", "function", hw_json_text(call->function), "file",
			 hw_json_text(call->file), "line",
			 call->line > 0 ? json_integer(call->line) : json_null(), "module",
			 hw_json_text(call->module), "offset",
			 (json_int_t)(frame->address - module->bias), "build_id", *id ? id : NULL);
}

/* Adds the stack, and the first call of the program's own code from the site outwards. */
static void add_stack(json_t *object, const struct hw_analysis *analysis,
		      const struct hw_site *site)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_recorded_stack *stack = &recording->stacks[site->stack];
	json_t *list = json_array();
	const struct hw_call *own = hw_own_call_of(&analysis->attribution, site);
	bool reached = false;

	for (size_t depth = 0; depth < stack->depth; depth++) {
		const struct hw_call *calls;
		size_t count = hw_symbols_calls(
			analysis->symbols, recording->stack_frames[stack->first + depth], &calls);

		for (size_t i = 0; i < count; i++) {
			json_t *call = hw_json_call(recording, &calls[i]);

			reached |= &calls[i] == site->call;
			hw_set(call, "inlined", json_boolean(i + 1 < count));
			hw_set(call, "wrapper",
			       json_boolean(!reached || calls[i].wrapper_hint == HW_HINT_WRAPPER));
			json_array_append_new(list, call);
		}
	}
	hw_set(object, "own_frame", own ? hw_json_call(recording, own) : json_null());
	hw_set(object, "stack", list);
}

static json_t *json_age(const struct hw_site *site, double seconds)
{
	return site->oldest_age_seconds > 0 ? hw_json_real(seconds, 3) : json_null();
}

json_t *hw_json_site(const struct hw_analysis *analysis, const struct hw_site *site)
{
	const struct hw_recorded_stack *stack = &analysis->file.recording.stacks[site->stack];
	json_t *object = hw_json_call(&analysis->file.recording, site->call);

	hw_set(object, "live_bytes", hw_json_whole(site->live_bytes));
	hw_set(object, "live_bytes_low", hw_json_whole(site->live_range.low));
	hw_set(object, "live_bytes_high", hw_json_whole(site->live_range.high));
	hw_set(object, "live_blocks", hw_json_whole(site->live_blocks));
	hw_set(object, "growth_bytes", hw_json_whole(site->growth_bytes));
	hw_set(object, "peak_bytes", hw_json_whole(site->peak_bytes));
	hw_set(object, "pinned_bytes", hw_json_whole(site->pinned_bytes));
	hw_set(object, "allocations", hw_json_whole(site->allocations));
	hw_set(object, "allocated_bytes", hw_json_whole(site->allocated_bytes));
	hw_set(object, "frees", hw_json_whole(site->frees));
	hw_set(object, "mean_age_seconds", json_age(site, site->mean_age_seconds));
	hw_set(object, "oldest_age_seconds", json_age(site, site->oldest_age_seconds));
	hw_set(object, "stack_truncated", json_boolean(stack->truncated));
	add_stack(object, analysis, site);
	return object;
}

json_t *hw_json_weighed_sites(const struct hw_analysis *analysis, const struct hw_site *sites,
			      size_t count)
{
	json_t *list = json_array();

	for (const struct hw_site *site = sites; site < sites + count; site++) {
		json_t *object = hw_json_site(analysis, site);

		hw_set(object, "bytes", hw_json_whole(site->weight));
		hw_set(object, "bytes_low", hw_json_whole(site->weight_range.low));
		hw_set(object, "bytes_high", hw_json_whole(site->weight_range.high));
		json_array_append_new(list, object);
	}
	return list;
}

json_t *hw_json_bin(const struct hw_analysis *analysis, const struct hw_bin *bin)
{
	return json_pack(
		"{so so so so so so so so so}", "size", hw_json_whole(bin->size), "live_bytes",
		hw_json_whole(bin->live_bytes), "growth_bytes", hw_json_whole(bin->growth_bytes),
		"live_blocks", hw_json_whole(bin->live_blocks), "slabs", hw_json_whole(bin->slabs),
		"utilization", hw_json_real(bin->utilization, 4), "waste_bytes",
		hw_json_whole(bin->waste_bytes), "dirty_bytes", hw_json_whole(bin->dirty_bytes),
		"sites", hw_json_weighed_sites(analysis, bin->sites, bin->site_count));
}

json_t *hw_json_arenas(const struct hw_profile *profile)
{
	json_t *list = json_array();

	for (size_t arena = 0;
	     arena < HW_ARENAS && arena < profile->end.gauges[HW_GAUGE_ARENA_COUNT] &&
	     hw_profile_seen_as(profile) == HW_ALLOCATOR_GLIBC;
	     arena++) {
		const uint64_t *row = profile->end.arenas[arena];
		struct hw_arena_waste waste = hw_pinning_arena(profile, arena);

		json_array_append_new(
			list,
			json_pack("{sI sI sI so so so}", "arena", (json_int_t)arena, "threads",
				  (json_int_t)hw_bounded(row[HW_ARENA_THREADS]), "used_bytes",
				  (json_int_t)hw_bounded(row[HW_ARENA_USED_BYTES]),
				  "slab_waste_bytes", hw_json_whole(waste.slab_bytes),
				  "dirty_bytes", hw_json_whole(waste.dirty_bytes), "top_bytes",
				  hw_json_whole(waste.top_bytes)));
	}
	return list;
}

json_t *hw_json_event(double seconds, const char *name)
{
	return json_pack("{so so}", "seconds", hw_json_real(seconds, 6), "name",
			 hw_json_text(name));
}

json_t *hw_json_marks(const struct hw_recording *recording, const struct hw_timeline *timeline)
{
	json_t *list = json_array();

	for (size_t i = timeline->first_mark;
	     i < timeline->snapshots[timeline->count - 1].marks_past; i++)
		json_array_append_new(
			list, hw_json_event(recording->marks[i].seconds, recording->marks[i].name));
	return list;
}

/* JSON lets DEL stand in a string, but it is a control character on a terminal. */
static void dump(json_t *value, size_t flags)
{
	char *text = hw_need(json_dumps(hw_need(value), flags)), *rest = text;

	while (rest) {
		fputs(strsep(&rest, "\x7f"), stdout);
		if (rest)
			fputs("\\u007F", stdout);
	}
	free(text);
	json_decref(value);
}

void hw_json_print(json_t *value)
{
	dump(value, FLAGS | JSON_INDENT(2));
	putchar('\n');
}

void hw_show(const struct hw_query *query, json_t *document, void (*print_text)(json_t *))
{
	if (query->json)
		return hw_json_print(document);
	print_text(hw_need(document));
	json_decref(document);
}

void hw_list_begin(struct hw_list *list)
{
	list->page = hw_page_on(stdout);
	if (list->query->json)
		printf("{\"format\": %d, \"%s\": [", HW_JSON_FORMAT, list->name);
	else
		hw_print(&list->page, HW_BOLD, "%s\n", list->heading);
}

void hw_list_add(struct hw_list *list, json_t *element)
{
	if (list->query->json) {
		fputs(list->shown ? ",\n" : "\n", stdout);
		dump(element, FLAGS);
	} else {
		list->print_row(&list->page, element);
		json_decref(element);
	}
	list->shown++;
}

void hw_list_end(struct hw_list *list, size_t count, const char *name, json_t *value)
{
	if (!list->query->json) {
		hw_print_more(&list->page, 0, count, list->shown);
		if (*list->footnote.text)
			hw_print_wrapped(&list->page, 0, "%s", list->footnote.text);
		return;
	}
	fputs("\n]", stdout);
	if (name) {
		printf(", \"%s\": ", name);
		dump(value, FLAGS);
	}
	puts("}");
}
