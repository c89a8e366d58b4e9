#include "tools/commands/serve/routes.h"

#include <stdlib.h>

#include "tools/commands/export/pprof.h"
#include "tools/commands/report/document.h"

#define HTML "text/html; charset=utf-8"
#define REPORTS "/report/"
#define TAG_PREFIX "tag."
#define MOST_MERGED 128
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* The first two have the four values of Go's. Grafana Alloy has no room for a fifth. */
static const struct {
	const char *url;
	struct hw_pprof_shape shape;
} profiles[] = {
	{ "/debug/pprof/heap",
	  { HW_VALUE_ALLOCATIONS, HW_VALUE_LIVE, HW_VALUE_LIVE, .is_scraped = true } },
	{ "/debug/pprof/allocs",
	  { HW_VALUE_ALLOCATIONS, HW_VALUE_LIVE, HW_VALUE_ALLOCATED, .is_scraped = true } },
	{ "/debug/pprof/pinned",
	  { HW_VALUE_PINNED, HW_VALUE_PINNED, HW_VALUE_PINNED, .is_scraped = true } },
};

/* NULL if the URL is no profile's. */
static const struct hw_pprof_shape *shape_at(const char *url)
{
	for (size_t i = 0; i < sizeof profiles / sizeof *profiles; i++)
		if (strcmp(url, profiles[i].url) == 0)
			return &profiles[i].shape;
	return NULL;
}

struct hw_answer hw_refusal(unsigned status, const char *reason)
{
	char *body = hw_format("%s\n", reason);

	return (struct hw_answer){ status, HW_PLAIN_TEXT, body, strlen(body), NULL };
}

static struct hw_answer written(const char *type,
				void (*write)(FILE *, const struct hw_catalogue *),
				const struct hw_catalogue *catalogue)
{
	struct hw_answer answer = { .status = MHD_HTTP_OK, .type = type };
	FILE *out = hw_need(open_memstream(&answer.body, &answer.size));

	write(out, catalogue);
	hw_close_memory(out);
	return answer;
}

static void write_metrics(FILE *out, const struct hw_catalogue *catalogue)
{
	const char **measured = hw_need(calloc(catalogue->count + 1, sizeof(char *)));
	size_t count = 0, active = 0, unreadable = 0;

	for (size_t i = 0; i < catalogue->count; i++) {
		const struct hw_entry *entry = catalogue->entries[i];

		if (entry->metrics)
			measured[count++] = entry->metrics;
		active += hw_entry_is_active(entry);
		unreadable += entry->problem != NULL;
	}
	fprintf(out,
		"# HELP heapwhy_recordings How many recordings the server has found.\n"
		"# TYPE heapwhy_recordings gauge\n"
		"heapwhy_recordings{state=\"active\"} %zu\n"
		"heapwhy_recordings{state=\"finished\"} %zu\n"
		"heapwhy_recordings{state=\"unreadable\"} %zu\n"
		"heapwhy_recordings{state=\"pending\"} %zu\n"
		"heapwhy_recordings{state=\"omitted\"} %zu\n",
		active, count - active, unreadable, catalogue->count - count - unreadable,
		catalogue->omitted_count);
	hw_metrics_print(out, measured, count);
	free(measured);
}

static bool is_report(const char *url)
{
	return strncmp(url, REPORTS, strlen(REPORTS)) == 0;
}

static const struct hw_entry *reported_entry(const struct hw_request *request)
{
	for (size_t i = 0; i < request->catalogue->count; i++)
		if (strcmp(request->catalogue->entries[i]->id, request->url + strlen(REPORTS)) == 0)
			return request->catalogue->entries[i];
	return NULL;
}

static const char *write_report(FILE *out, const struct hw_request *request)
{
	struct hw_query query = hw_entry_query(request->catalogue, reported_entry(request));
	json_t *document = hw_report_document(&query);

	hw_set(document, "served", json_true());
	hw_report_write_page(out, document);
	return "";
}

static struct hw_answer route_report(const struct hw_request *request)
{
	const struct hw_entry *entry = reported_entry(request);

	if (!entry)
		return hw_refusal(MHD_HTTP_NOT_FOUND, "There is no such recording; / lists them.");
	if (entry->problem)
		return hw_refusal(MHD_HTTP_NOT_FOUND, entry->problem);
	return (struct hw_answer){ .status = MHD_HTTP_OK, .type = HTML, .job = write_report };
}

struct match {
	const struct hw_entry *entry;
	bool failed;
};

/* Profilers send parameters of their own, such as `seconds` and `gc`, which select nothing. */
static enum MHD_Result test_parameter(void *context, enum MHD_ValueKind kind, const char *key,
				      const char *value)
{
	struct match *match = context;
	json_t *summary = match->entry->summary;
	const char *actual = value ?: "";
	char pid[24];

	(void)kind;
	sprintf(pid, "%lld", json_integer_value(json_object_get(summary, "pid")));
	if (strcmp(key, "id") == 0)
		actual = match->entry->id;
	else if (strcmp(key, "pid") == 0)
		actual = pid;
	else if (strcmp(key, "program") == 0)
		actual = json_string_value(json_object_get(summary, "program"));
	else if (strncmp(key, TAG_PREFIX, strlen(TAG_PREFIX)) == 0)
		actual = json_string_value(json_object_get(json_object_get(summary, "tags"),
							   key + strlen(TAG_PREFIX)));
	match->failed |= strcmp(actual ?: "", value ?: "") != 0;
	return MHD_YES;
}

/* Those that match and are active; or, if none is active, all that match. Returns how many. */
static size_t select_entries(const struct hw_request *request,
			     const struct hw_entry *chosen[MOST_MERGED])
{
	size_t count = 0;

	for (int pass = 0; pass < 2 && count == 0; pass++) {
		for (size_t i = 0; i < request->catalogue->count; i++) {
			struct match match = { request->catalogue->entries[i], false };

			if (!match.entry->summary ||
			    (pass == 0 && !hw_entry_is_active(match.entry)))
				continue;
			MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND,
						  test_parameter, &match);
			if (!match.failed && count++ < MOST_MERGED)
				chosen[count - 1] = match.entry;
		}
	}
	return count;
}

/* A file may have gone since it was listed. That fails the request only if no other is left. */
static const char *write_profile(FILE *out, const struct hw_request *request)
{
	static struct hw_analysis analysis;
	const struct hw_entry *chosen[MOST_MERGED];
	struct hw_pprof *pprof = hw_pprof_new(shape_at(request->url));
	bool has_any = false;

	for (size_t i = 0, count = select_entries(request, chosen); i < count; i++) {
		struct hw_query query = hw_entry_query(request->catalogue, chosen[i]);

		/* Profilers subtract one scrape's allocations from the next's. */
		query.from = NULL;
		if (hw_analysis_open(&analysis, &query, chosen[i]->path, HW_DEPTH_FINAL_PROFILE)) {
			hw_pprof_add(pprof, &analysis);
			has_any = true;
		}
		hw_analysis_close(&analysis);
	}
	hw_pprof_write(out, pprof);
	return has_any ? "" : analysis.problem;
}

static struct hw_answer route_profile(const struct hw_request *request)
{
	const struct hw_entry *chosen[MOST_MERGED];
	size_t count = select_entries(request, chosen);

	if (count == 0)
		return hw_refusal(MHD_HTTP_NOT_FOUND, "No recording matches; / lists them.");
	if (count > MOST_MERGED)
		return hw_refusal(
			MHD_HTTP_BAD_REQUEST,
			"A profile merges at most " TEXT(
				MOST_MERGED) " recordings. "
					     "Choose with ?id=, ?pid=, ?program= or ?tag.KEY=.");
	return (struct hw_answer){ .status = MHD_HTTP_OK,
				   .type = "application/octet-stream",
				   .job = write_profile };
}

bool hw_route_exists(const char *url)
{
	return strcmp(url, "/") == 0 || strcmp(url, "/metrics") == 0 || shape_at(url) ||
	       is_report(url);
}

struct hw_answer hw_route(const struct hw_request *request)
{
	if (strcmp(request->url, "/") == 0)
		return written(HTML, hw_index_write, request->catalogue);
	if (strcmp(request->url, "/metrics") == 0)
		return written("text/plain; version=0.0.4; charset=utf-8", write_metrics,
			       request->catalogue);
	return is_report(request->url) ? route_report(request) : route_profile(request);
}
