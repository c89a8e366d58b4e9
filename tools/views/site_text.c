#include "tools/views/site_text.h"

#include <sys/param.h>

/* Long enough for what tells one path from another. */
#define PATH_COLUMNS 32
#define MOST_CALLERS 3
#define AMOUNT_COLUMNS 10
#define OWN_FRAME_COLUMNS 50

static const char *end_of_path(const char *path)
{
	while (strlen(path + (*path == '/')) > PATH_COLUMNS && strchr(path, '/'))
		path = strchr(path, '/') + 1;
	return path;
}

struct hw_name hw_frame_name(json_t *call)
{
	const char *module = hw_text_in(call, "module");
	struct hw_name name = { "code with no stack" };

	if (*hw_text_in(call, "function"))
		snprintf(name.text, sizeof name.text, "%s", hw_text_in(call, "function"));
	else if (*module && hw_number_in(call, "offset") > 0)
		snprintf(name.text, sizeof name.text, "%.120s+0x%llx", module,
			 json_integer_value(json_object_get(call, "offset")));
	else if (*module)
		snprintf(name.text, sizeof name.text, "%s", module);
	return name;
}

static bool is_same_call(json_t *one, json_t *other)
{
	static const char *const keys[] = { "function", "line", "module", "offset" };
	bool same = true;

	for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
		same &= json_equal(json_object_get(one, keys[i]), json_object_get(other, keys[i]));
	return same;
}

static void print_place(struct hw_page *page, json_t *call, bool whole_path)
{
	const char *file = hw_text_in(call, "file");

	if (*file && hw_number_in(call, "line") > 0)
		hw_print(page, HW_CYAN, "  %s:%.0f", whole_path ? file : end_of_path(file),
			 hw_number_in(call, "line"));
	else if (*hw_text_in(call, "function"))
		hw_print(page, HW_CYAN, "  %s", hw_text_in(call, "module"));
}

static void print_callers(struct hw_page *page, json_t *site)
{
	const char *callee = NULL;
	bool past_site = false;
	size_t count = 0;
	json_t *call;

	for (size_t i = 0; (call = json_array_get(hw_at(site, "stack"), i)); i++) {
		const char *function = hw_text_in(call, "function");
		bool is_caller = past_site;

		past_site |= is_same_call(call, site);
		callee = !past_site && *function ? function : callee;
		/* What an address calls may be the best name that there is for it. */
		if (past_site && !is_caller && !*function && callee &&
		    page->column + 14 + (int)strlen(callee) <= page->width)
			hw_print(page, HW_PLAIN, ", which calls %s", callee);
		if (!is_caller || !*function || hw_has(call, "wrapper") ||
		    strcmp(function, "_start") == 0)
			continue;
		if (count++ == MOST_CALLERS ||
		    page->column + 4 + (int)strlen(function) > page->width)
			return;
		hw_print(page, HW_FAINT, " %s %s", page->unicode ? "←" : "<-", function);
	}
}

static void print_call(struct hw_page *page, json_t *call)
{
	struct hw_name name = hw_frame_name(call);
	int room = MAX(page->width - page->column - 20, 24);
	bool cut = (int)strlen(name.text) > room;

	hw_print(page, HW_BOLD, "%.*s%s", cut ? room - 3 : room, name.text, cut ? "..." : "");
	print_place(page, call, false);
}

void hw_print_site_of(struct hw_page *page, json_t *site)
{
	print_call(page, site);
	print_callers(page, site);
	hw_print_newline(page);
}

void hw_print_weighed_site(struct hw_page *page, const char *label, const char *amount,
			   json_t *site)
{
	json_t *own = json_object_get(site, "own_frame");

	hw_print_label(page, label);
	hw_print(page, HW_PLAIN, "%-9s ", amount);
	if (!*hw_text_in(own, "function") || is_same_call(own, site))
		return hw_print_site_of(page, site);
	print_call(page, site);
	if (page->column + OWN_FRAME_COLUMNS > page->width) {
		hw_print_newline(page);
		hw_print_up_to(page, HW_LABEL_COLUMNS + AMOUNT_COLUMNS);
	} else {
		hw_print(page, HW_PLAIN, "; ");
	}
	hw_print(page, HW_PLAIN, "in your code: ");
	print_call(page, own);
	hw_print_newline(page);
}

void hw_print_sites(struct hw_page *page, const char *label, json_t *sites, size_t most)
{
	for (size_t i = 0; i < MIN(json_array_size(sites), most); i++)
		hw_print_weighed_site(page, i == 0 ? label : "",
				      HW_BYTES_IN(json_array_get(sites, i), "bytes"),
				      json_array_get(sites, i));
}

void hw_print_stack(struct hw_page *page, json_t *site, int indent)
{
	json_t *call;

	for (size_t i = 0; (call = json_array_get(hw_at(site, "stack"), i)); i++) {
		hw_print_up_to(page, indent);
		hw_print(page, is_same_call(call, site) ? HW_BOLD : HW_PLAIN, "%s",
			 *hw_text_in(call, "function") ? hw_text_in(call, "function")
						       : hw_frame_name(call).text);
		print_place(page, call, true);
		hw_print_newline(page);
	}
}
