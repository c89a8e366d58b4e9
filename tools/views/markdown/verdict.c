/* The Markdown report's first part: the verdict and its findings. */
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "tools/views/markdown/markdown.h"

#define SITES_SHOWN 5
#define FRAMES_SHOWN 12
#define PROCESSES_SHOWN 10

static void write_limit(FILE *out, json_t *limit)
{
	if (!json_is_object(limit)) {
		fputs("- **Limit:** none known\n", out);
		return;
	}
	fprintf(out, "- **Limit:** %s, ", HW_BYTES_IN(limit, "bytes"));
	if (hw_number_in(limit, "headroom_bytes") > 0)
		fprintf(out, "with %s of headroom\n", HW_BYTES_IN(limit, "headroom_bytes"));
	else
		fputs("already reached\n", out);
	if (json_is_number(json_object_get(limit, "seconds_left")))
		fprintf(out, "- **Time left:** %s at this rate\n",
			HW_SECONDS(hw_number_in(limit, "seconds_left")));
}

static void write_figures(FILE *out, json_t *recording, json_t *verdict)
{
	json_t *kills = json_object_get(recording, "kills"), *value;
	const char *key;
	size_t index;

	fputs("- **Recording:** ", out);
	hw_markdown_name(out, hw_text_in(recording, "name"));
	fprintf(out, ", %s studied", HW_SECONDS(hw_number_in(verdict, "seconds")));
	json_object_foreach(json_object_get(json_object_get(verdict, "process"), "tags"), key,
			    value)
	{
		fputs(", ", out);
		hw_markdown_name(out, key);
		fputs(": ", out);
		hw_markdown_name(out, json_string_value(value));
	}
	fprintf(out, "\n- **Confidence:** %s\n- **Shape:** %s", hw_text_in(verdict, "confidence"),
		hw_text_in(verdict, "shape"));
	json_array_foreach(json_object_get(verdict, "findings"), index,
			   value) if (hw_number_in(value, "bytes_per_second") > 0 &&
				      strcmp(hw_text_in(value, "class"), "churn") != 0)
		fprintf(out, "\n- **Growth:** +%s, of the %s finding",
			HW_RATE(hw_number_in(value, "bytes_per_second")),
			hw_text_in(value, "class"));
	fprintf(out, "\n- **RSS:** %s, peak %s\n", HW_BYTES_IN(verdict, "rss_bytes"),
		HW_BYTES_IN(verdict, "peak_rss_bytes"));
	write_limit(out, json_object_get(verdict, "limit"));
	fputs(json_array_size(kills) ? "- **Kills:**" : "- **Kills:** none in this window", out);
	json_array_foreach(kills, index, value)
		fprintf(out, "%s %s at %s", index ? "," : "", hw_text_in(value, "name"),
			HW_SECONDS(hw_number_in(value, "seconds")));
	fputs("\n\n", out);
}

static void write_stack(FILE *out, json_t *stack)
{
	size_t depth = json_array_size(stack);

	if (depth == 0)
		return;
	fputs("The first site's heaviest stack, innermost first:\n\n", out);
	for (size_t i = 0; i < MIN(depth, FRAMES_SHOWN); i++) {
		fprintf(out, "%zu. ", i + 1);
		hw_markdown_frame(out, json_array_get(stack, i));
		fputs(i + 1 == FRAMES_SHOWN && depth > FRAMES_SHOWN ? ", and further callers\n"
								    : "\n",
		      out);
	}
	putc('\n', out);
}

static void write_retainers(FILE *out, json_t *finding)
{
	json_t *retainers = json_object_get(finding, "retainers"),
	       *lost = json_object_get(finding, "lost_chain"), *each;
	size_t index;

	json_array_foreach(retainers, index, each)
	{
		fprintf(out, "%s1. %s: ", index ? "" : "Held by:\n\n", HW_BYTES_IN(each, "bytes"));
		hw_markdown_sentence(out, hw_text_in(each, "summary"));
		fputs(index + 1 < json_array_size(retainers) ? "\n" : "\n\n", out);
	}
	json_array_foreach(lost, index, each)
	{
		fputs(index ? " → " : "Lost, and nothing points to the first of these: ", out);
		hw_markdown_frame(out, each);
		fputs(index + 1 < json_array_size(lost) ? "" : "\n\n", out);
	}
}

static void write_finding(FILE *out, json_t *finding, bool is_first)
{
	json_t *sites = json_object_get(finding, "sites");

	fprintf(out, "### %s: %s, %s, %s confidence\n\n", hw_text_in(finding, "class"),
		HW_BYTES_IN(finding, "bytes"), hw_text_in(finding, "shape"),
		hw_text_in(finding, "confidence"));
	if (!is_first) {
		hw_markdown_sentence(out, hw_text_in(finding, "summary"));
		fputs("\n\n", out);
	}
	hw_markdown_list(out, "- ", json_object_get(finding, "evidence"));
	if (json_array_size(sites) == 0)
		return;
	fputs("| Where | Its part | 95% range |\n| --- | --: | --: |\n", out);
	for (size_t i = 0; i < MIN(json_array_size(sites), SITES_SHOWN); i++) {
		json_t *site = json_array_get(sites, i);

		fputs("| ", out);
		hw_markdown_frame(out, site);
		if (hw_number_in(site, "bytes_low") == hw_number_in(site, "bytes_high"))
			HW_MARKDOWN_CELLS(out, HW_BYTES_IN(site, "bytes"), "-");
		else
			fprintf(out, " | %s | %s to %s |\n", HW_BYTES_IN(site, "bytes"),
				HW_BYTES_IN(site, "bytes_low"), HW_BYTES_IN(site, "bytes_high"));
	}
	putc('\n', out);
	write_retainers(out, finding);
	write_stack(out, json_object_get(json_array_get(sites, 0), "stack"));
}

static void write_processes(FILE *out, json_t *processes)
{
	size_t count = json_array_size(processes);

	if (count < 2)
		return;
	fprintf(out,
		"### Processes\n\nThere are %zu, worst first. The rest of this report is of the "
		"first.\n\n"
		"| Program | Recording | Pid | Verdict | RSS | Growth |\n| --- | --- | --: | --- | "
		"--: | --: |\n",
		count);
	for (size_t i = 0; i < MIN(count, PROCESSES_SHOWN); i++) {
		json_t *process = json_array_get(processes, i);
		double rate = hw_number_in(process, "bytes_per_second");

		fputs("| ", out);
		hw_markdown_name(out, hw_text_in(process, "program"));
		fputs(" | ", out);
		hw_markdown_name(out, basename(hw_text_in(process, "recording")));
		fprintf(out, " | %.0f", hw_number_in(process, "pid"));
		HW_MARKDOWN_CELLS(out, hw_text_in(process, "verdict"),
				  HW_BYTES_IN(process, "rss_bytes"),
				  rate > 0 ? hw_signed_words(rate, hw_rate_in_words).text : "-");
	}
	putc('\n', out);
}

void hw_markdown_verdict(FILE *out, json_t *recording)
{
	json_t *verdict = json_object_get(recording, "verdict"),
	       *findings = json_object_get(verdict, "findings"), *finding;
	const char *program = hw_text_in(json_object_get(verdict, "process"), "program");
	size_t index;

	fputs("# Memory of ", out);
	hw_markdown_name(out, *program ? program : hw_text_in(recording, "name"));
	fprintf(out, ": %s\n\n", hw_text_in(verdict, "verdict"));
	hw_markdown_sentence(out, hw_text_in(verdict, "summary"));
	fputs("\n\n## Verdict\n\n", out);
	write_figures(out, recording, verdict);
	hw_markdown_list(out, "> - ", json_object_get(verdict, "notes"));
	if (strcmp(hw_text_in(verdict, "verdict"), "healthy") == 0)
		hw_markdown_list(out, "* ", json_object_get(verdict, "evidence"));
	json_array_foreach(findings, index, finding) write_finding(out, finding, index == 0);
	write_processes(out, json_object_get(verdict, "processes"));
}
