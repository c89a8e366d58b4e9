#include "tools/commands/report/document.h"

#include <config.h>
#include <stdlib.h>

#include "tools/commands/diff/comparison.h"
#include "tools/words/words.h"

#define MOST_CHANGED_SITES 20

static const char *const term_meanings[HW_TERMS] = {
	[HW_LIVE] = "What the program asked for and still holds",
	[HW_ROUNDING] = "Blocks rounded up to the allocator's sizes",
	[HW_SLAB_WASTE] = "Free space on pages that a live block keeps resident",
	[HW_THREAD_CACHE] = "Freed blocks that threads keep for reuse",
	[HW_DIRTY] = "Freed pages not yet returned to the kernel",
	[HW_MUZZY] = "Freed pages that the kernel may take back",
	[HW_METADATA] = "The allocator's own tables and headers",
	[HW_UNTOUCHED] = "Allocated, but never made resident",
	[HW_SWAPPED] = "Allocated, and now in swap",
	[HW_HUGE_PAGES] = "Resident only as part of a huge page",
	[HW_STACKS] = "Threads' stacks",
	[HW_OTHER_ANONYMOUS] = "Direct mappings, static data, a runtime's own heap",
	[HW_FILES] = "Code, mapped files and shared memory",
	[HW_PROFILER] = "heapwhy's own tables",
	[HW_UNEXPLAINED] = "The remainder",
};

static json_t *json_terms(const char *const texts[HW_TERMS])
{
	json_t *terms = json_object();

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		json_object_set_new(terms, hw_term_names[term], json_string(texts[term]));
	return terms;
}

static json_t *json_comparison(const struct hw_analysis *before, const struct hw_analysis *after)
{
	struct hw_comparison comparison;

	hw_comparison_build(&comparison, before, after);
	json_t *object = hw_json_diff(&comparison, MOST_CHANGED_SITES);
	hw_comparison_free(&comparison);
	return object;
}

static const char *path_at(const struct hw_query *query, size_t index)
{
	return query->path_count > 1 ? query->paths[index] : query->path;
}

/* Its base name, unless another file has that too. */
static json_t *json_name(const struct hw_query *query, const char *path)
{
	for (size_t i = 0; i < query->path_count; i++)
		if (strcmp(path_at(query, i), path) != 0 &&
		    strcmp(basename(path_at(query, i)), basename(path)) == 0)
			return hw_json_text(path);
	return hw_json_text(strcmp(path, "-") == 0 ? "standard input" : basename(path));
}

json_t *hw_report_document(const struct hw_query *query)
{
	static struct hw_analysis subjects[HW_REPORT_MOST_FILES];
	json_t *recordings = json_array(), *comparisons = json_array(), *tunings = json_array();
	struct hw_analysis *subject = subjects;
	size_t sites_in_focus = 0;

	if (query->path_count > HW_REPORT_MOST_FILES)
		hw_die("a report takes at most %d files, not %zu; `heapwhy fleet` sums up more",
		       HW_REPORT_MOST_FILES, query->path_count);
	for (size_t i = 0; i == 0 || i < query->path_count; i++) {
		const char *path = path_at(query, i);
		json_t *part = hw_report_read_tuning(path);

		if (part) {
			json_array_append_new(tunings, part);
		} else {
			hw_analysis_require(subject, query, path, HW_DEPTH_VERDICT);
			sites_in_focus += subject->family.site_count;
			part = hw_report_recording(subject);
			json_array_append_new(recordings, part);
			if (subject > subjects)
				json_array_append_new(comparisons,
						      json_comparison(subjects, subject));
			subject++;
		}
		json_object_set_new(part, "name", json_name(query, path));
	}
	for (struct hw_analysis *opened = subjects; opened < subject; opened++)
		hw_analysis_close(opened);
	if (query->focus.count > 0 && subject > subjects && sites_in_focus == 0)
		hw_die("no stack matches --focus");
	return hw_need(json_pack("{si ss so so so so so}", "format", HW_JSON_FORMAT, "generator",
				 PACKAGE_STRING, "terms", json_terms(term_meanings), "term_names",
				 json_terms(hw_term_words), "recordings", recordings, "comparisons",
				 comparisons, "tunings", tunings));
}
