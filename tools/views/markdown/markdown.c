/* The report for a ticket: the page's findings, in its order, with tables for its charts. */
#include "tools/views/markdown/markdown.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/commands/report/document.h"

#define SITES_SHOWN 10
#define ROWS_SHOWN 5
#define MARKS_SHOWN 20
#define SPARK_CELLS 16

struct hw_words hw_share_in_words(double share)
{
	struct hw_words words = { "-" };

	if (isfinite(share))
		snprintf(words.text, sizeof words.text, "%.*f%%",
			 share != 0 && fabs(share) < 0.0995, 100 * share);
	return words;
}

struct hw_words hw_signed_words(double change, struct hw_words (*words)(double))
{
	struct hw_words signed_words;

	snprintf(signed_words.text, sizeof signed_words.text, "%s%.38s", change > 0 ? "+" : "",
		 words(change).text);
	return signed_words;
}

static double point_of(json_t *curve, size_t point)
{
	return json_number_value(json_array_get(curve, point));
}

static double last_of(json_t *curve)
{
	return point_of(curve, json_array_size(curve) - 1);
}

/* The greatest size in each stretch of time, as a row of bars from zero to the curve's top. */
static void write_spark(FILE *out, json_t *history, json_t *curve)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	json_t *seconds = json_object_get(history, "seconds");
	double start = point_of(seconds, 0), step = (last_of(seconds) - start) / SPARK_CELLS,
	       top = 0;
	size_t count = json_array_size(curve), point = 0;

	for (size_t i = 0; i < count; i++)
		top = fmax(top, fabs(point_of(curve, i)));
	fputs(" | ", out);
	for (int cell = 1; cell <= SPARK_CELLS; cell++) {
		double most = fabs(point_of(curve, point - (point > 0)));

		for (size_t first = point;
		     point < count &&
		     (cell == SPARK_CELLS || point_of(seconds, point) <= start + cell * step);
		     point++)
			most = fmax(point > first ? most : 0, fabs(point_of(curve, point)));
		fputs(bars[top > 0 ? lround(7 * most / top) : 0], out);
	}
}

static void write_gauges(FILE *out, json_t *history)
{
	static const struct {
		const char *title, *field, *unit;
	} gauges[] = { { "Resident", "rss_bytes", "" },
		       { "Virtual", "virtual_bytes", "" },
		       { "Heap", "heap_bytes", "" },
		       { "Non-heap", "non_heap_bytes", "" },
		       { "Container", "container_bytes", "" },
		       { "Allocation rate", "allocated_bytes_per_second", "/s" } };
	json_t *operations = json_object_get(history, "operations_per_second");

	fputs("| Figure | Over time | At the end |\n| --- | --- | --: |\n", out);
	for (size_t i = 0; i < sizeof gauges / sizeof *gauges; i++) {
		json_t *curve = json_object_get(history, gauges[i].field);

		if (!json_is_array(curve))
			continue;
		fprintf(out, "| %s", gauges[i].title);
		write_spark(out, history, curve);
		fprintf(out, " | %s%s |\n", HW_BYTES(last_of(curve)), gauges[i].unit);
	}
	if (json_is_array(operations)) {
		fputs("| Operations", out);
		write_spark(out, history, operations);
		fprintf(out, " | %s/s |\n", HW_COUNT(last_of(operations)));
	}
	putc('\n', out);
}

static void write_memory(FILE *out, json_t *recording, json_t *meanings)
{
	json_t *history = json_object_get(recording, "history"),
	       *marks = json_object_get(recording, "marks"), *curve;
	double rss = last_of(json_object_get(history, "rss_bytes"));
	const char *term;

	fputs("## Memory over time\n\n", out);
	write_gauges(out, history);
	fputs("| Term of RSS | Over time | At the end | Share | Meaning |\n"
	      "| --- | --- | --: | --: | --- |\n",
	      out);
	json_object_foreach(json_object_get(history, "ledger"), term, curve)
	{
		if (last_of(curve) == 0)
			continue;
		fprintf(out, "| %s", term);
		write_spark(out, history, curve);
		HW_MARKDOWN_CELLS(out, HW_BYTES(last_of(curve)), HW_SHARE(last_of(curve) / rss),
				  hw_text_in(meanings, term));
	}
	fputs("\nEach curve has its own scale.", out);
	for (size_t i = 0; i < MIN(json_array_size(marks), MARKS_SHOWN); i++) {
		fputs(i ? ", " : " Marks: ", out);
		hw_markdown_name(out, hw_text_in(json_array_get(marks, i), "name"));
		fprintf(out, " at %s",
			HW_SECONDS(hw_number_in(json_array_get(marks, i), "seconds")));
	}
	fputs(json_array_size(marks) > MARKS_SHOWN ? ", and more.\n\n"
	      : json_array_size(marks)             ? ".\n\n"
						   : "\n\n",
	      out);
}

static int compare_sites(const void *a, const void *b, void *field)
{
	double one = hw_number_in(*(json_t *const *)a, field),
	       other = hw_number_in(*(json_t *const *)b, field);

	return (one < other) - (one > other);
}

static void write_buckets(FILE *out, json_t *recording)
{
	json_t *list = json_object_get(recording, "sites");
	const char *field = hw_text_in(recording, "ranked_by");
	size_t count = json_array_size(list);
	json_t **sites = hw_need(calloc(count + 1, sizeof(void *)));

	for (size_t i = 0; i < count; i++)
		sites[i] = json_array_get(list, i);
	qsort_r(sites, count, sizeof(void *), compare_sites, (void *)field);
	fprintf(out, "## Sources\n\nThe first %zu of %.0f sites, by %.*s bytes.\n\n",
		MIN(count, SITES_SHOWN), hw_number_in(recording, "site_count"),
		(int)strcspn(field, "_"), field);
	fputs("| Site | Live over time | Live | Growth | Pinned | Peak | Allocated |\n"
	      "| --- | --- | --: | --: | --: | --: | --: |\n",
	      out);
	for (size_t i = 0; i < MIN(count, SITES_SHOWN); i++) {
		fputs("| ", out);
		hw_markdown_frame(out, sites[i]);
		write_spark(out, json_object_get(recording, "history"),
			    json_object_get(sites[i], "curve"));
		HW_MARKDOWN_CELLS(out, HW_BYTES_IN(sites[i], "live_bytes"),
				  HW_CHANGE(hw_number_in(sites[i], "growth_bytes")),
				  HW_BYTES_IN(sites[i], "pinned_bytes"),
				  HW_BYTES_IN(sites[i], "peak_bytes"),
				  HW_BYTES_IN(sites[i], "allocated_bytes"));
	}
	putc('\n', out);
	free(sites);
}

static void write_mappings(FILE *out, json_t *mappings)
{
	if (json_array_size(mappings) == 0)
		return;
	fputs("| Outside the heap | Kind | Resident | Growth |\n| --- | --- | --: | --: |\n", out);
	for (size_t i = 0; i < MIN(json_array_size(mappings), ROWS_SHOWN); i++) {
		json_t *mapping = json_array_get(mappings, i),
		       *owner = json_object_get(mapping, "owner");

		fputs("| ", out);
		if (*hw_text_in(mapping, "name"))
			hw_markdown_name(out, hw_text_in(mapping, "name"));
		if (json_is_object(owner)) {
			fputs(*hw_text_in(mapping, "name") ? " from " : "", out);
			hw_markdown_frame(out, owner);
		}
		HW_MARKDOWN_CELLS(out, hw_text_in(mapping, "kind"),
				  HW_BYTES_IN(mapping, "resident_bytes"),
				  HW_CHANGE(hw_number_in(mapping, "growth_bytes")));
	}
	putc('\n', out);
}

static void write_fragmentation(FILE *out, json_t *recording)
{
	json_t *bins = json_object_get(recording, "bins"),
	       *ledger = json_object_get(json_object_get(recording, "verdict"), "ledger");

	fprintf(out,
		"## Fragmentation\n\nSlabs that have a live block also have %s of free room.\n\n",
		HW_BYTES_IN(ledger, "slab_waste"));
	if (json_array_size(bins) == 0)
		return;
	fputs("| Class | Utilization over time | Utilization | Waste | In use | Pinned by |\n"
	      "| --: | --- | --: | --: | --: | --- |\n",
	      out);
	for (size_t i = 0; i < MIN(json_array_size(bins), ROWS_SHOWN); i++) {
		json_t *bin = json_array_get(bins, i),
		       *site = json_array_get(json_object_get(bin, "sites"), 0);

		fprintf(out, "| %.0f B", hw_number_in(bin, "size"));
		write_spark(out, json_object_get(recording, "history"),
			    json_object_get(bin, "curve"));
		fprintf(out, " | %s | %s | %s | ", HW_SHARE(hw_number_in(bin, "utilization")),
			HW_BYTES_IN(bin, "waste_bytes"), HW_BYTES_IN(bin, "live_bytes"));
		if (hw_number_in(site, "pinned_bytes") > 0)
			hw_markdown_frame(out, site);
		else
			fputs("no sampled block", out);
		fputs(" |\n", out);
	}
	putc('\n', out);
}

static void write_next_steps(FILE *out, json_t *recording)
{
	json_t *verdict = json_object_get(recording, "verdict"),
	       *findings = json_object_get(verdict, "findings"), *each;
	size_t index;

	fputs("## Next steps\n\n### What to do\n\n", out);
	if (json_array_size(findings) == 0)
		hw_markdown_list(out, "1. ", json_object_get(verdict, "advice"));
	json_array_foreach(findings, index, each)
	{
		if (json_array_size(findings) > 1)
			fprintf(out, "For the %s finding:\n\n", hw_text_in(each, "class"));
		hw_markdown_list(out, "1. ", json_object_get(each, "advice"));
	}
	fputs("### How to reproduce it\n\n", out);
	json_array_foreach(json_object_get(recording, "reproduce"), index, each)
	{
		fprintf(out, "%s\n\n", hw_text_in(each, "purpose"));
		hw_markdown_command(out, hw_text_in(each, "command"));
	}
	fputs("### What this window could not rule out\n\n", out);
	hw_markdown_list(out, "- ", json_object_get(recording, "risks"));
}

void hw_report_write_markdown(FILE *out, json_t *document)
{
	json_t *recording = json_array_get(json_object_get(document, "recordings"), 0);

	if (recording) {
		hw_markdown_verdict(out, recording);
		write_memory(out, recording, json_object_get(document, "terms"));
		if (json_array_size(json_object_get(recording, "sites")) > 0)
			write_buckets(out, recording);
		write_mappings(out,
			       json_object_get(json_object_get(recording, "verdict"), "mappings"));
		write_fragmentation(out, recording);
		hw_markdown_churn(out, recording);
	} else {
		fputs("# Allocator settings, by experiment\n\n", out);
	}
	hw_markdown_comparison(out, document);
	if (recording)
		write_next_steps(out, recording);
	fprintf(out, "Made by %s.\n", hw_text_in(document, "generator"));
}
