/* The Markdown report's first part: the verdict and its findings. */
#include "tools/views/markdown/markdown.h"

#define SITES_SHOWN 5
#define FRAMES_SHOWN 12
#define PROCESSES_SHOWN 10

static void write_figures(struct hw_markdown *md, json_t *recording, json_t *verdict)
{
	json_t *limit = hw_at(verdict, "limit"), *kills = hw_at(recording, "kills"), *each;
	const char *key;
	bool is_growing = false;

	hw_markdown_fill(md, recording,
			 "- **Recording:** {name:name}, {verdict.seconds:seconds} studied");
	json_object_foreach(hw_at(verdict, "process.tags"), key, each)
	{
		json_t *tag = json_pack("[s O]", key, each);

		hw_markdown_fill(md, tag, ", {0:name}: {1:name}");
		json_decref(tag);
	}
	hw_markdown_fill(md, verdict, "\n- **Confidence:** {confidence}\n");
	for (size_t i = 0; (each = json_array_get(hw_at(verdict, "findings"), i)); i++) {
		if (hw_number_in(each, "bytes_per_second") <= 0 || hw_says(each, "class", "churn"))
			continue;
		hw_markdown_fill(
			md, each,
			"- **Growth:** {bytes_per_second:+growth}, {shape}, of the {class} "
			"finding\n");
		is_growing = true;
	}
	if (!is_growing)
		hw_markdown_fill(md, verdict, "- **Shape:** {shape}\n");
	hw_markdown_fill(
		md, verdict,
		"- **RSS:** {rss_bytes:bytes}, peak {peak_rss_bytes:bytes}\n- **Limit:** ");
	hw_markdown_fill(md, limit, json_is_object(limit) ? "{summary}\n" : "none known\n");
	fputs(json_array_size(kills) ? "- **Kills:** " : "- **Kills:** none in this window\n\n",
	      md->out);
	hw_markdown_join(md, kills, SIZE_MAX, "", "{name} at {seconds:seconds}", ", ", "\n\n");
}

static void write_stack(struct hw_markdown *md, json_t *stack)
{
	size_t depth = json_array_size(stack);

	if (depth == 0)
		return;
	fputs("The first site's heaviest stack, innermost first:\n", md->out);
	for (size_t i = 0; i < depth && i < FRAMES_SHOWN; i++)
		hw_markdown_fill(md, json_array_get(stack, i),
				 hw_words("\n%zu. {:frame}", i + 1).text);
	fputs(depth > FRAMES_SHOWN ? ", and further callers\n\n" : "\n\n", md->out);
}

static void write_finding(struct hw_markdown *md, json_t *finding, bool is_first)
{
	json_t *sites = hw_at(finding, "sites"), *site;

	hw_markdown_fill(md, finding,
			 "### {class}: {bytes:bytes}, {shape}, {confidence} confidence\n\n");
	if (!is_first)
		hw_markdown_fill(md, finding, "{summary}\n\n");
	hw_markdown_sentences(md, hw_at(finding, "evidence"), "-");
	if (json_array_size(sites) == 0)
		return;
	fputs("| Where | Its part | 95% range |\n| --- | --: | --: |\n", md->out);
	for (size_t i = 0; i < SITES_SHOWN && (site = json_array_get(sites, i)); i++) {
		bool exact = hw_number_in(site, "bytes_low") == hw_number_in(site, "bytes_high");

		hw_markdown_fill(md, site, "| {:frame} | {bytes:bytes} | ");
		hw_markdown_fill(md, site,
				 exact ? "- |\n" : "{bytes_low:bytes} to {bytes_high:bytes} |\n");
	}
	putc('\n', md->out);
	hw_markdown_rows(md, hw_at(finding, "retainers"), SIZE_MAX, "Held by:\n\n",
			 "1. {bytes:bytes}: {summary}");
	hw_markdown_join(md, hw_at(finding, "lost_chain"), SIZE_MAX,
			 "Lost, and nothing points to the first of these: ", "{:frame}", " → ",
			 "\n\n");
	write_stack(md, hw_at(sites, "0.stack"));
}

static void write_processes(struct hw_markdown *md, json_t *processes)
{
	fprintf(md->out,
		"### Processes\n\n"
		"There are %zu, worst first. The rest of this report is of the first.\n\n",
		json_array_size(processes));
	hw_markdown_rows(md, processes, PROCESSES_SHOWN,
			 "| Program | Recording | Pid | Verdict | RSS | Growth |\n"
			 "| --- | --- | --: | --- | --: | --: |\n",
			 "| {program:name} | {recording:basename} | {pid:whole} | {verdict} "
			 "| {rss_bytes:bytes} | {bytes_per_second:+growth} |");
}

void hw_markdown_verdict(struct hw_markdown *md, json_t *recording)
{
	json_t *verdict = hw_at(recording, "verdict"), *finding;

	hw_markdown_fill(md, recording,
			 *hw_text_in(verdict, "process.program")
				 ? "# Memory of {verdict.process.program:name}"
				 : "# Memory of {name:name}");
	hw_markdown_fill(md, verdict, ": {verdict}\n\n{summary}\n\n## Verdict\n\n");
	write_figures(md, recording, verdict);
	hw_markdown_sentences(md, hw_at(verdict, "notes"), "> -");
	if (hw_says(verdict, "verdict", "healthy"))
		hw_markdown_sentences(md, hw_at(verdict, "evidence"), "*");
	for (size_t i = 0; (finding = json_array_get(hw_at(verdict, "findings"), i)); i++)
		write_finding(md, finding, i == 0);
	if (hw_has(verdict, "processes.1"))
		write_processes(md, hw_at(verdict, "processes"));
}
