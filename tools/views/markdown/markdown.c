/* The report for a ticket: the page's findings, in its order, with tables for its charts. */
#include "tools/views/markdown/markdown.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/commands/report/document.h"
#include "tools/views/churn.h"

#define SITES_SHOWN 10
#define ROWS_SHOWN 5
#define MARKS_SHOWN 20
#define ARENAS_SHOWN 32

static void write_gauges(struct hw_markdown *md, json_t *history)
{
	static const char *const gauges[][2] = {
		{ "rss_bytes", "| Resident | {:spark} | {:bytes} |\n" },
		{ "virtual_bytes", "| Virtual | {:spark} | {:bytes} |\n" },
		{ "heap_bytes", "| Heap | {:spark} | {:bytes} |\n" },
		{ "non_heap_bytes", "| Non-heap | {:spark} | {:bytes} |\n" },
		{ "container_bytes", "| Container | {:spark} | {:bytes} |\n" },
		{ "allocated_bytes_per_second", "| Allocation rate | {:spark} | {:bytes}/s |\n" },
		{ "operations_per_second", "| Operations | {:spark} | {:count}/s |\n" },
	};

	fputs("| Figure | Over time | At the end |\n| --- | --- | --: |\n", md->out);
	for (size_t i = 0; i < sizeof gauges / sizeof *gauges; i++)
		if (hw_has(history, gauges[i][0]))
			hw_markdown_fill(md, hw_at(history, gauges[i][0]), gauges[i][1]);
}

static void write_memory(struct hw_markdown *md, json_t *recording, json_t *document)
{
	json_t *verdict = hw_at(recording, "verdict"), *marks = hw_at(recording, "marks"), *curve;
	const char *term;

	fputs("## Memory over time\n\n", md->out);
	write_gauges(md, hw_at(recording, "history"));
	fputs("\n| Part of RSS | Over time | At the end | Share | Meaning |\n"
	      "| --- | --- | --: | --: | --- |\n",
	      md->out);
	json_object_foreach(hw_at(recording, "history.parts"), term, curve)
	{
		double bytes = json_number_value(json_array_get(curve, json_array_size(curve) - 1));
		json_t *row =
			json_pack("[O O o? O]", hw_at(hw_at(document, "term_names"), term), curve,
				  json_real(bytes / hw_number_in(verdict, "rss_bytes")),
				  hw_at(hw_at(document, "terms"), term));

		if (bytes != 0)
			hw_markdown_fill(md, row,
					 "| {0} | {1:spark} | {1:bytes} | {2:share} | {3} |\n");
		json_decref(row);
	}
	fputs("\nEach curve has its own scale.", md->out);
	hw_markdown_join(md, marks, MARKS_SHOWN, " Marks: ", "{name:name} at {seconds:seconds}",
			 ", ", json_array_size(marks) > MARKS_SHOWN ? ", and more." : ".");
	fputs("\n\n", md->out);
}

static int compare_sites(const void *a, const void *b, void *field)
{
	double one = hw_number_in(*(json_t *const *)a, field),
	       other = hw_number_in(*(json_t *const *)b, field);

	return (one < other) - (one > other);
}

static void write_ages(struct hw_markdown *md, json_t *site)
{
	json_t *bands = json_array(), *band;

	for (size_t i = 0; (band = json_array_get(hw_at(site, "ages"), i)); i++)
		if (hw_number_in(band, "live_bytes") + hw_number_in(band, "freed_bytes") > 0)
			json_array_append(bands, band);
	hw_markdown_rows(
		md, bands, SIZE_MAX,
		"The ages of the first site's blocks:\n\n"
		"| Age | Still live | Freed at that age |\n| --- | --: | --: |\n",
		"| up to {under_seconds:seconds} | {live_bytes:bytes} | {freed_bytes:bytes} |");
	json_decref(bands);
}

static void write_remainder(struct hw_markdown *md, json_t *recording, const char *table)
{
	json_t *sentence = json_object_get(hw_at(recording, "remainders"), table);

	if (json_string_length(sentence) > 0)
		hw_markdown_fill(md, sentence, "{}\n\n");
}

static void write_sources(struct hw_markdown *md, json_t *recording)
{
	json_t *list = hw_at(recording, "sites");
	const char *field = hw_text_in(recording, "ranked_by");
	size_t count = json_array_size(list);
	json_t **sites = hw_need(calloc(count + 1, sizeof(void *)));

	for (size_t i = 0; i < count; i++)
		sites[i] = json_array_get(list, i);
	qsort_r(sites, count, sizeof(void *), compare_sites, (void *)field);
	fprintf(md->out,
		"## Sources\n\nThe first %zu of %.0f sites, by %.*s bytes.\n\n"
		"| Site | Live over time | Live | Growth | Pinned | Peak | Allocated |\n"
		"| --- | --- | --: | --: | --: | --: | --: |\n",
		MIN(count, SITES_SHOWN), hw_number_in(recording, "site_count"),
		(int)strcspn(field, "_"), field);
	for (size_t i = 0; i < MIN(count, SITES_SHOWN); i++)
		hw_markdown_fill(
			md, sites[i],
			"| {:frame} | {curve:spark} | {live_bytes:bytes} | {growth_bytes:+bytes} "
			"| {pinned_bytes:bytes} | {peak_bytes:bytes} | {allocated_bytes:bytes} "
			"|\n");
	putc('\n', md->out);
	write_remainder(md, recording, "sites");
	write_ages(md, *sites);
	free(sites);
}

static void write_mappings(struct hw_markdown *md, json_t *mappings)
{
	json_t *mapping;

	fputs("| Outside the heap | Kind | Resident | Growth |\n| --- | --- | --: | --: |\n",
	      md->out);
	for (size_t i = 0; i < ROWS_SHOWN && (mapping = json_array_get(mappings, i)); i++) {
		bool named = *hw_text_in(mapping, "name");

		hw_markdown_fill(md, mapping, named ? "| {name:name}" : "| ");
		if (hw_has(mapping, "owner"))
			hw_markdown_fill(md, mapping,
					 named ? " from {owner:frame}" : "{owner:frame}");
		hw_markdown_fill(md, mapping,
				 " | {kind} | {resident_bytes:bytes} | {growth_bytes:+bytes} |\n");
	}
	putc('\n', md->out);
}

static void write_fragmentation(struct hw_markdown *md, json_t *recording)
{
	json_t *bins = hw_at(recording, "bins"), *bin;

	hw_markdown_fill(md, recording,
			 json_is_true(hw_at(recording, "sees_waste"))
				 ? "## Fragmentation\n\nPages that have a live block also have "
				   "{verdict.ledger.slab_waste:bytes} of free room.\n\n"
				 : "## Fragmentation\n\nheapwhy cannot see into this heap, so its "
				   "fragmentation is not known.\n\n");
	write_remainder(md, recording, "bins");
	if (json_array_size(bins) == 0)
		return;
	if (hw_number_in(bins, "0.dirty_bytes") > 0)
		fputs("Waste also counts the whole free pages that lie beneath a class's "
		      "blocks.\n\n",
		      md->out);
	fputs("| Class | Utilization over time | Utilization | Waste | In use | Pinned by |\n"
	      "| --: | --- | --: | --: | --: | --- |\n",
	      md->out);
	for (size_t i = 0; i < ROWS_SHOWN && (bin = json_array_get(bins, i)); i++) {
		bool pinned = hw_number_in(bin, "sites.0.pinned_bytes") > 0;

		hw_markdown_fill(md, bin,
				 "| {size:whole} B | {curve:spark} | {utilization:share} "
				 "| {waste_bytes:bytes} | {live_bytes:bytes} | ");
		hw_markdown_fill(md, bin, pinned ? "{sites.0:frame} |\n" : "no sampled block |\n");
	}
	putc('\n', md->out);
	if (hw_has(recording, "verdict.arenas.1"))
		hw_markdown_rows(md, hw_at(recording, "verdict.arenas"), ARENAS_SHOWN,
				 "At the last walk of the heap:\n\n"
				 "| glibc's arena | Threads | In use | Free beside live blocks "
				 "| Free in whole pages |\n| --: | --: | --: | --: | --: |\n",
				 "| {arena:whole} | {threads:whole} | {used_bytes:bytes} "
				 "| {slab_waste_bytes:bytes} | {dirty_bytes:bytes} |");
}

static void write_churn(struct hw_markdown *md, json_t *churn)
{
	json_t *lifetimes = json_array(), *each;

	hw_markdown_join(md, hw_at(churn, "summary"), SIZE_MAX, "## Churn\n\n", "{}", " ", "\n\n");
	hw_markdown_rows(
		md, hw_at(churn, "groups"), ROWS_SHOWN,
		"| Module | Share | Bytes a second | Blocks a second | Short-lived | Long-lived "
		"| Busiest line |\n| --- | --: | --: | --: | --: | --: | --- |\n",
		"| {name:name} | {share:share} | {bytes_per_second:bytes} "
		"| {allocations_per_second:count} | {short_lived_share:share} "
		"| {surviving_bytes:bytes} | {site:frame} |");
	for (size_t i = 0; (each = json_array_get(hw_at(churn, "groups.0.lifetimes"), i)); i++)
		if (hw_number_in(each, "share") >= HW_LEAST_LIFETIME_SHARE)
			json_array_append(lifetimes, each);
	hw_markdown_join(md, lifetimes, SIZE_MAX,
			 "Lifetimes in the first of these, by bytes allocated: ",
			 "{share:share} {name}", ", ", ". The rest was not seen freed.\n\n");
	json_decref(lifetimes);
}

static void write_collections(struct hw_markdown *md, json_t *heap)
{
	hw_markdown_fill(
		md, heap,
		"- **JavaScript heap:** {used_bytes:bytes} in use, of {limit_bytes:bytes} allowed\n"
		"- **Collections:** {collections.minor:count} minor and {collections.major:count} "
		"major, of which heapwhy asked for {collections.prompted:count}\n"
		"- **Paused:** {pauses.share:share} of the time; "
		"the longest pause was {pauses.longest_seconds:seconds}\n");
	if (hw_has(heap, "event_loop_delay.mean_seconds"))
		hw_markdown_fill(md, hw_at(heap, "event_loop_delay"),
				 "- **Event-loop delay:** {mean_seconds:ms} on average; "
				 "the longest was {longest_seconds:seconds}\n");
	putc('\n', md->out);
}

static void write_next_steps(struct hw_markdown *md, json_t *recording)
{
	json_t *findings = hw_at(recording, "verdict.findings"), *finding;

	fputs("## Next steps\n\n### What to do\n\n", md->out);
	if (json_array_size(findings) == 0)
		hw_markdown_sentences(md, hw_at(recording, "verdict.advice"), "1.");
	for (size_t i = 0; (finding = json_array_get(findings, i)); i++) {
		if (json_array_size(findings) > 1)
			hw_markdown_fill(md, finding, "For the {class} finding:\n\n");
		hw_markdown_sentences(md, hw_at(finding, "advice"), "1.");
	}
	hw_markdown_rows(md, hw_at(recording, "reproduce"), SIZE_MAX, "### How to reproduce it\n",
			 "\n{purpose}\n\n{command:command}");
	fputs("### What this window could not rule out\n\n", md->out);
	hw_markdown_sentences(md, hw_at(recording, "risks"), "-");
}

void hw_report_write_markdown(FILE *out, json_t *document)
{
	json_t *recording = hw_at(document, "recordings.0");
	struct hw_markdown md = { out, hw_at(recording, "history.seconds") };

	if (recording) {
		hw_markdown_verdict(&md, recording);
		write_memory(&md, recording, document);
		if (hw_has(recording, "sites.0"))
			write_sources(&md, recording);
		if (hw_has(recording, "verdict.mappings.0"))
			write_mappings(&md, hw_at(recording, "verdict.mappings"));
		write_remainder(&md, recording, "mappings");
		write_fragmentation(&md, recording);
		write_churn(&md, hw_at(recording, "churn.0"));
		if (hw_has(recording, "verdict.javascript"))
			write_collections(&md, hw_at(recording, "verdict.javascript"));
	} else {
		fputs("# Allocator settings, by experiment\n\n", out);
	}
	hw_markdown_comparison(&md, document);
	if (recording)
		write_next_steps(&md, recording);
	hw_markdown_fill(&md, document, "Made by {generator}.\n");
}
