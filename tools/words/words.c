#include "tools/words/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct hw_words hw_words(const char *format, ...)
{
	struct hw_words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof words.text, format, arguments);
	va_end(arguments);
	return words;
}

static struct hw_words figure(double value, const char *unit)
{
	return hw_words("%.*f%s", fabs(value) < 99.95 ? 1 : 0, value, unit);
}

static struct hw_words whole(double value, const char *unit)
{
	return hw_words("%.0f%s", round(value) + 0.0, unit);
}

struct hw_words hw_bytes_in_words(double bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB" };
	unsigned unit = 0;

	for (; fabs(bytes) >= 1023.5 && unit < 5; unit++)
		bytes /= 1024;
	return unit ? figure(bytes, units[unit]) : whole(bytes, units[unit]);
}

struct hw_words hw_seconds_in_words(double seconds)
{
	if (seconds < 0.9995)
		return whole(seconds * 1000, " ms");
	if (seconds < 120)
		return figure(seconds, " s");
	if (seconds < 7200)
		return figure(seconds / 60, " min");
	return seconds < 172800 ? figure(seconds / 3600, " h") : figure(seconds / 86400, " days");
}

struct hw_words hw_count_in_words(double count)
{
	if (count < 9999.5)
		return whole(count, "");
	if (count < 999500)
		return figure(count / 1e3, "k");
	return count < 9.995e8 ? figure(count / 1e6, "M") : figure(count / 1e9, "G");
}

struct hw_words hw_rate_in_words(double bytes_per_second)
{
	static const struct {
		double seconds;
		const char *name;
	} spans[] = { { 1, "/s" }, { 60, "/min" }, { 3600, "/h" }, { 86400, "/day" } };
	unsigned span = 0;

	while (span < 3 && fabs(bytes_per_second) * spans[span].seconds < 100 * HW_KIB)
		span++;
	return hw_words("%s%s", HW_BYTES(bytes_per_second * spans[span].seconds), spans[span].name);
}

struct hw_words hw_growth_in_words(double bytes_per_second)
{
	return bytes_per_second == 0 ? hw_words("none") : hw_rate_in_words(bytes_per_second);
}

struct hw_name hw_call_name(const struct hw_recording *recording, const struct hw_call *call)
{
	struct hw_name name = { "code with no stack" };

	if (call && call->function) {
		if (snprintf(name.text, 121, "%s", call->function) > 120)
			memcpy(name.text + 117, "...", 4);
	} else if (call) {
		const struct hw_recorded_frame *frame = &recording->frames[call->frame];
		const struct hw_module_identity *module = &recording->modules[frame->module];

		if (module->named)
			snprintf(name.text, sizeof name.text, "%s", module->path);
		else
			snprintf(name.text, sizeof name.text, "%.120s+0x%" PRIx64,
				 hw_module_name(module), frame->address - module->bias);
	}
	return name;
}

void hw_line(struct hw_lines *lines, const char *format, ...)
{
	va_list arguments;

	if (lines->count == HW_MAX_LINES)
		return;
	va_start(arguments, format);
	vsnprintf(lines->text[lines->count++], HW_LINE_BYTES, format, arguments);
	va_end(arguments);
}

struct hw_sentence hw_sentence(const char *format, ...)
{
	struct hw_sentence sentence;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
	va_end(arguments);
	return sentence;
}

const char *const hw_term_words[HW_TERMS] = {
	[HW_LIVE] = "live data",
	[HW_ROUNDING] = "size rounding",
	[HW_SLAB_WASTE] = "gaps between blocks",
	[HW_THREAD_CACHE] = "thread caches",
	[HW_DIRTY] = "freed but kept",
	[HW_MUZZY] = "freed, reclaimable",
	[HW_METADATA] = "allocator's tables",
	[HW_UNTOUCHED] = "never touched",
	[HW_SWAPPED] = "in swap",
	[HW_HUGE_PAGES] = "unused huge pages",
	[HW_STACKS] = "thread stacks",
	[HW_OTHER_ANONYMOUS] = "not from malloc",
	[HW_FILES] = "code and files",
	[HW_PROFILER] = "heapwhy itself",
	[HW_UNEXPLAINED] = "unexplained",
};
