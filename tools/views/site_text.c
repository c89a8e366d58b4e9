#include "tools/views/site_text.h"

#include <sys/param.h>

/* Long enough for what tells one path from another. */
#define PATH_COLUMNS 32
#define MOST_CALLERS 3

static const char *end_of_path(const char *path)
{
	while (strlen(path) > PATH_COLUMNS && strchr(path, '/'))
		path = strchr(path, '/') + 1;
	return path;
}

static void print_place(struct hw_page *page, const struct hw_recording *recording,
			const struct hw_call *call, bool whole_path)
{
	if (call->file && call->line > 0)
		hw_print(page, HW_CYAN, "  %s:%d",
			 whole_path ? call->file : end_of_path(call->file), call->line);
	else if (call->function)
		hw_print(
			page, HW_CYAN, "  %s",
			hw_module_name(&recording->modules[recording->frames[call->frame].module]));
}

/* Calls `visit` on each call of a stack, innermost first, until it returns false. */
static void visit_calls(const struct hw_analysis *analysis, uint32_t index,
			bool (*visit)(void *, const struct hw_call *), void *context)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_recorded_stack *stack = &recording->stacks[index];

	for (size_t depth = 0; depth < stack->depth; depth++) {
		const struct hw_call *calls;
		size_t count = hw_symbols_calls(
			analysis->symbols, recording->stack_frames[stack->first + depth], &calls);

		for (size_t i = 0; i < count; i++)
			if (!visit(context, &calls[i]))
				return;
	}
}

struct line {
	struct hw_page *page;
	const struct hw_recording *recording;
	const struct hw_call *site;
	bool past_site;
	int count;
};

static bool print_caller(void *context, const struct hw_call *call)
{
	struct line *line = context;
	bool is_caller = line->past_site;

	line->past_site |= call == line->site;
	if (!is_caller || !call->function || call->wrapper_hint == HW_HINT_WRAPPER ||
	    strcmp(call->function, "_start") == 0)
		return true;
	if (line->page->column + 4 + (int)strlen(call->function) > line->page->width)
		return false;
	hw_print(line->page, HW_FAINT, " %s %s", line->page->unicode ? "←" : "<-", call->function);
	return ++line->count < MOST_CALLERS;
}

void hw_print_site(struct hw_page *page, const struct hw_analysis *analysis,
		   const struct hw_site *site)
{
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_name name = hw_call_name(recording, site->call);
	int room = MAX(page->width - page->column - 20, 24);
	bool cut = (int)strlen(name.text) > room;

	hw_print(page, HW_BOLD, "%.*s%s", cut ? room - 3 : room, name.text, cut ? "..." : "");
	if (site->call) {
		print_place(page, recording, site->call, false);
		visit_calls(
			analysis, site->stack, print_caller,
			&(struct line){ .page = page, .recording = recording, .site = site->call });
	}
	hw_print_newline(page);
}

static bool print_call(void *context, const struct hw_call *call)
{
	struct line *line = context;

	hw_print_up_to(line->page, line->count);
	hw_print(line->page, call == line->site ? HW_BOLD : HW_PLAIN, "%s",
		 call->function ?: hw_call_name(line->recording, call).text);
	print_place(line->page, line->recording, call, true);
	hw_print_newline(line->page);
	return true;
}

void hw_print_stack(struct hw_page *page, const struct hw_analysis *analysis,
		    const struct hw_site *site, int indent)
{
	visit_calls(analysis, site->stack, print_call,
		    &(struct line){ .page = page,
				    .recording = &analysis->file.recording,
				    .site = site->call,
				    .count = indent });
}
