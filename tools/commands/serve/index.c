/* The page at /: a row for each recording. It has no script. */
#include <stdlib.h>

#include "tools/commands/serve/routes.h"
#include "tools/views/text.h"
#include "tools/words/words.h"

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
	"small { display: block; opacity: .75 }\n"
	".leak { color: #d8342c } .healthy { color: #23863f }\n"
	"</style>\n<h1>Recordings</h1>\n";

static const char headings[] =
	"<table>\n<tr><th>report<th>verdict<th>tags<th class=\"number\">RSS<th class=\"number\">age"
	"<th>state<th>profile\n";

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

static const char *text_of(const struct hw_entry *entry, const char *name)
{
	return json_string_value(json_object_get(entry->summary, name));
}

static double number_of(const struct hw_entry *entry, const char *name)
{
	return json_number_value(json_object_get(entry->summary, name));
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

static void put_row(FILE *out, const struct hw_entry *entry)
{
	const char *verdict = text_of(entry, "verdict");

	fprintf(out, "<tr><td><a href=\"report/%s\">", entry->id);
	put_text(out, entry->path);
	fputs("</a><small>", out);
	put_text(out, text_of(entry, "program"));
	fprintf(out, ", pid %.0f</small><td><b class=\"%s\">%s</b><small>", number_of(entry, "pid"),
		verdict, verdict);
	put_text(out, text_of(entry, "summary"));
	fputs("</small><td>", out);
	put_tags(out, json_object_get(entry->summary, "tags"));
	fprintf(out,
		"<td class=\"number\">%s<td class=\"number\">%s<td>%s"
		"<td><a href=\"debug/pprof/heap?id=%s\" download=\"heap.pb.gz\">pprof</a>\n",
		HW_BYTES(number_of(entry, "rss_bytes")), HW_SECONDS(number_of(entry, "seconds")),
		text_of(entry, "ended"), entry->id);
}

static void put_unread_row(FILE *out, const struct hw_entry *entry)
{
	fputs("<tr><td>", out);
	put_text(out, entry->path);
	fputs("<td colspan=\"6\">", out);
	put_text(out, entry->problem ?: "It is being read.");
	fputc('\n', out);
}

void hw_index_write(FILE *out, const struct hw_catalogue *catalogue)
{
	fputs(opening, out);
	fputs(catalogue->count ? headings : "<p>There are none yet.\n", out);
	for (size_t i = 0; i < catalogue->count; i++)
		(catalogue->entries[i]->summary ? put_row : put_unread_row)(out,
									    catalogue->entries[i]);
	fputs(catalogue->count ? "</table>\n" : "", out);
	if (catalogue->omitted_count)
		fprintf(out, "<p>%zu older recordings are left out; see --max-recordings.\n",
			catalogue->omitted_count);
	fputs("<p>For Prometheus: <a href=\"metrics\">/metrics</a>. For profilers: "
	      "<a href=\"debug/pprof/heap\" "
	      "download=\"heap.pb.gz\">/debug/pprof/heap</a>.\n</html>\n",
	      out);
}
