#include <inttypes.h>
#include <stdlib.h>

#include "tools/commands/export/samples.h"
#include "tools/dictionary.h"

struct folding {
	const struct hw_analysis *analysis;
	enum hw_value value;
	struct hw_dictionary stacks;
	struct line {
		const char *stack;
		uint64_t total;
	} * lines;
};

/* The format has no escapes, and a semicolon would split a name into two calls. */
static void put_call(FILE *out, const struct hw_recording *recording, const struct hw_call *call)
{
	char *text = hw_call_text(recording, call);

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	fprintf(out, "%s%s", ftell(out) > 0 ? ";" : "", text);
	free(text);
}

static char *fold(const struct hw_analysis *analysis, const struct hw_export_sample *sample)
{
	char *text;
	size_t size;
	FILE *out = hw_need(open_memstream(&text, &size));

	if (sample->depth == 0)
		put_call(out, &analysis->file.recording, NULL);
	for (size_t depth = sample->depth; depth-- > 0;) {
		const struct hw_call *calls;
		size_t count = hw_symbols_calls(analysis->symbols, sample->frames[depth], &calls);

		while (count-- > (depth ? 0 : sample->hidden_calls))
			put_call(out, &analysis->file.recording, &calls[count]);
	}
	fclose(out);
	return hw_need(text);
}

static void add_sample(const struct hw_export_sample *sample, void *context)
{
	struct folding *folding = context;
	uint32_t count = folding->stacks.count;

	if (sample->values[folding->value] == 0)
		return;
	char *stack = fold(folding->analysis, sample);
	uint32_t number = hw_dictionary_number(&folding->stacks, stack);
	if (number == count)
		hw_check_memory(HW_APPEND(folding->lines, count,
					  (struct line){ folding->stacks.texts[number], 0 }));
	folding->lines[number].total += (uint64_t)sample->values[folding->value];
	free(stack);
}

static int compare_lines(const void *one, const void *other)
{
	return strcmp(((const struct line *)one)->stack, ((const struct line *)other)->stack);
}

void hw_folded_write(FILE *out, const struct hw_analysis *analysis, enum hw_value value,
		     bool with_wrappers)
{
	struct folding folding = { .analysis = analysis, .value = value };

	hw_samples_visit(analysis, with_wrappers, false, add_sample, &folding);
	if (folding.lines)
		qsort(folding.lines, folding.stacks.count, sizeof *folding.lines, compare_lines);
	for (uint32_t i = 0; folding.lines && i < folding.stacks.count; i++)
		fprintf(out, "%s %" PRIu64 "\n", folding.lines[i].stack, folding.lines[i].total);
	free(folding.lines);
}
