/* The page at /: a row for each family, and below it one for each process. It has no script. */
#include <stdlib.h>
#include <time.h>

#include "tools/commands/serve/routes.h"
#include "tools/views/json.h"
#include "tools/views/text.h"

static const char opening[] =
	"<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n"
	"<title>heapwhy: recordings</title>\n<style>\n"
	":root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }\n"
	"body { margin: 2rem auto; max-width: 80rem; padding: 0 1rem }\n"
	"table { border-collapse: collapse; width: 100% }\n"
	"th, td { border-bottom: 1px solid #8884; padding: .5rem .7rem; text-align: left;"
	" vertical-align: top }\n"
	"td:first-child { overflow-wrap: anywhere; min-width: 10rem }\n"
	"td div { white-space: nowrap }\n"
	".number { text-align: right; white-space: nowrap }\n"
	".member td:first-child { padding-left: 2rem }\n"
	"small { display: block; opacity: .75 }\n"
	".leak { color: #d8342c } .healthy { color: #23863f }\n"
	"time { white-space: nowrap }\n"
	"@media (max-width: 50rem) {\n"
	" tr { display: flex; flex-wrap: wrap; gap: 0 1rem; padding: .6rem 0;"
	" border-bottom: 1px solid #8884 }\n"
	" tr:has(th), td:empty { display: none }\n"
	" td, .member td:first-child { border: 0; padding: .1rem 0 }\n"
	" td:nth-child(-n+3) { width: 100%; overflow-wrap: anywhere }\n"
	" td div { white-space: normal } .member { padding-left: 1.5rem }\n"
	"}\n"
	"</style>\n<h1>Recordings</h1>\n";

static const char headings[] =
	"<table>\n<tr><th>report<th>verdict<th>tags<th class=\"number\">RSS<th>started (UTC)"
	"<th class=\"number\">age<th>state<th>profile\n";

static void put_text(FILE *out, const char *text)
{
	char *safe = hw_format("%s", text ?: "");

	hw_text_make_safe(safe);
	for (const char *at = safe; *at; at++) {
		if (strchr("&<>\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	free(safe);
}

static void put_tags(FILE *out, json_t *tags)
{
	for (void *at = json_object_iter(tags); at; at = json_object_iter_next(tags, at)) {
		fputs("<div>", out);
		put_text(out, json_object_iter_key(at));
		fputs(":&nbsp;", out);
		put_text(out, json_string_value(json_object_iter_value(at)));
		fputs("</div>", out);
	}
}

/* Every cause that was found, since the one that leads need not be the one that still grows. */
static void put_causes(FILE *out, json_t *process)
{
	const char *verdict = hw_text_in(process, "verdict"), *cause;
	json_t *causes = json_object_get(process, "causes"),
	       *named = json_pack("{sb}", verdict, true);

	fprintf(out, "<b class=\"%s\">%s</b>", verdict, verdict);
	for (size_t i = 0; (cause = json_string_value(json_array_get(causes, i))); i++) {
		if (!json_object_get(named, cause))
			fprintf(out, " + <b class=\"%s\">%s</b>", cause, cause);
		hw_set(named, cause, json_true());
	}
	json_decref(named);
}

static void put_start(FILE *out, json_t *summary)
{
	double seconds = hw_number_in(summary, "started_unix_seconds");
	/* A damaged recording may have any number. */
	time_t start = seconds < 0x1p40 ? (time_t)seconds : 0;
	struct tm parts;
	char text[32];

	if (start > 0 && gmtime_r(&start, &parts) && strftime(text, sizeof text, "%F %T", &parts))
		fprintf(out, "<time>%s</time>", text);
}

static const char *state_of(json_t *summary)
{
	if (hw_has(summary, "kill_signal"))
		return hw_has(summary, "oom_killed") ? "OOM-killed" : "killed";
	if (hw_says(summary, "ended", "running"))
		return "running";
	return hw_says(summary, "ended", "exit") ? "exited" : "cut&nbsp;off";
}

/* `process` has the first cells, and the `entry` the rest unless it is NULL. */
static void put_row(FILE *out, const char *path, json_t *process, const struct hw_entry *entry)
{
	double rate = hw_number_in(process, "bytes_per_second");
	json_t *summary = entry ? entry->summary : NULL;

	fputs(process == summary ? "<tr><td>" : "<tr class=\"member\"><td>", out);
	if (summary)
		fprintf(out, "<a href=\"report/%s\">", entry->id);
	put_text(out, path);
	fputs(summary ? "</a><small>" : "<small>", out);
	put_text(out, hw_text_in(process, "program"));
	fprintf(out, ", pid %.0f</small><td>", hw_number_in(process, "pid"));
	put_causes(out, process);
	fputs("<small>", out);
	put_text(out, rate > 0 ? hw_sentence("+%s", HW_RATE(rate)).text
			       : hw_text_in(process, "summary"));
	fputs("</small><td>", out);
	put_tags(out, json_object_get(process, "tags"));
	fprintf(out, "<td class=\"number\">%s<td>", HW_BYTES_IN(process, "rss_bytes"));
	put_start(out, summary);
	if (summary)
		fprintf(out,
			"<td class=\"number\">%s<td>%s"
			"<td><a href=\"debug/pprof/heap?id=%s\" "
			"download=\"heap.pb.gz\">pprof</a>\n",
			HW_SECONDS(hw_number_in(summary, "seconds")), state_of(summary), entry->id);
	else
		fputs("<td colspan=\"3\">\n", out);
}

static void put_family(FILE *out, const struct hw_catalogue *catalogue, const struct hw_entry *root)
{
	json_t *processes = json_object_get(root->summary, "processes");

	put_row(out, root->path, root->summary, root);
	for (size_t i = 0; json_array_size(processes) > 1 && i < json_array_size(processes); i++) {
		json_t *process = json_array_get(processes, i);
		const char *path = hw_text_in(process, "recording");
		const struct hw_entry *entry = NULL;

		for (size_t j = 0; j < catalogue->count && !entry; j++)
			if (strcmp(catalogue->entries[j]->path, path) == 0)
				entry = catalogue->entries[j];
		put_row(out, basename(path), process, entry);
	}
}

static void put_unread_row(FILE *out, const struct hw_entry *entry)
{
	fputs("<tr><td>", out);
	put_text(out, entry->path);
	fputs("<td colspan=\"7\">", out);
	put_text(out, entry->problem ?: "It is being read.");
	fputc('\n', out);
}

void hw_index_write(FILE *out, const struct hw_catalogue *catalogue)
{
	fputs(opening, out);
	fputs(catalogue->count ? headings : "<p>There are none yet.\n", out);
	for (size_t i = 0; i < catalogue->count; i++)
		if (!catalogue->entries[i]->summary)
			put_unread_row(out, catalogue->entries[i]);
		else if (!catalogue->entries[i]->is_member)
			put_family(out, catalogue, catalogue->entries[i]);
	fputs(catalogue->count ? "</table>\n" : "", out);
	if (catalogue->omitted_count)
		fprintf(out, "<p>%zu older recordings are left out; see --max-recordings.\n",
			catalogue->omitted_count);
	fputs("<p>For Prometheus: <a href=\"metrics\">/metrics</a>. For profilers: "
	      "<a href=\"debug/pprof/heap\" "
	      "download=\"heap.pb.gz\">/debug/pprof/heap</a> and "
	      "<a href=\"debug/pprof/pinned\" "
	      "download=\"pinned.pb.gz\">/debug/pprof/pinned</a>.\n</html>\n",
	      out);
}
