/* The Markdown report's churn: by module, by lifetime, and a JavaScript heap's collections. */
#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

#include "tools/views/markdown/markdown.h"

#define GROUPS_SHOWN 5

static void write_groups(FILE *out, json_t *groups)
{
	fputs("| Module | Share | Bytes a second | Blocks a second | Short-lived | Surviving | "
	      "Busiest line |\n| --- | --: | --: | --: | --: | --: | --- |\n",
	      out);
	for (size_t i = 0; i < MIN(json_array_size(groups), GROUPS_SHOWN); i++) {
		json_t *group = json_array_get(groups, i);

		fputs("| ", out);
		hw_markdown_name(out, hw_text_in(group, "name"));
		fprintf(out, " | %s | %s | %s | %s | %s | ", HW_SHARE(hw_number_in(group, "share")),
			HW_BYTES_IN(group, "bytes_per_second"),
			HW_COUNT(hw_number_in(group, "allocations_per_second")),
			HW_SHARE(hw_number_in(group, "short_lived_share")),
			HW_BYTES_IN(group, "surviving_bytes"));
		hw_markdown_frame(out, json_object_get(group, "site"));
		fputs(" |\n", out);
	}
	putc('\n', out);
}

static void write_lifetimes(FILE *out, json_t *group)
{
	double allocated = hw_number_in(group, "allocated_bytes");
	bool listed = false;
	json_t *lifetime;
	size_t index;

	json_array_foreach(json_object_get(group, "lifetimes"), index, lifetime)
	{
		double share = fmin(hw_number_in(lifetime, "bytes") / allocated, 1),
		       bound = hw_number_in(lifetime, "under_seconds");

		if (share < 0.005)
			continue;
		fputs(listed ? ", " : "Lifetimes in the first of these, by bytes allocated: ", out);
		listed = true;
		if (bound == 0)
			fprintf(out, "%s longer", HW_SHARE(share));
		else if (bound < 1e-3)
			fprintf(out, "%s under %.0f µs", HW_SHARE(share), 1e6 * bound);
		else
			fprintf(out, "%s under %s", HW_SHARE(share), HW_SECONDS(bound));
	}
	fputs(listed ? ". The rest was not seen freed.\n\n" : "", out);
}

static void write_collections(FILE *out, json_t *script)
{
	json_t *collections = json_object_get(script, "collections"),
	       *pauses = json_object_get(script, "pauses"),
	       *delay = json_object_get(script, "event_loop_delay");

	fprintf(out, "- **JavaScript heap:** %s in use, of %s allowed\n",
		HW_BYTES_IN(script, "used_bytes"), HW_BYTES_IN(script, "limit_bytes"));
	fprintf(out, "- **Collections:** %s minor and %s major, of which heapwhy asked for %s\n",
		HW_COUNT(hw_number_in(collections, "minor")),
		HW_COUNT(hw_number_in(collections, "major")),
		HW_COUNT(hw_number_in(collections, "prompted")));
	fprintf(out, "- **Paused:** %s of the time; the longest pause was %s\n",
		HW_SHARE(hw_number_in(pauses, "share")),
		HW_SECONDS(hw_number_in(pauses, "longest_seconds")));
	if (json_is_number(json_object_get(delay, "mean_seconds")))
		fprintf(out, "- **Event-loop delay:** %.2f ms on average; the longest was %s\n",
			1e3 * hw_number_in(delay, "mean_seconds"),
			HW_SECONDS(hw_number_in(delay, "longest_seconds")));
	putc('\n', out);
}

void hw_markdown_churn(FILE *out, json_t *recording)
{
	json_t *churn = json_array_get(json_object_get(recording, "churn"), 0),
	       *groups = json_object_get(churn, "groups"),
	       *sawtooth = json_object_get(churn, "sawtooth"),
	       *script = json_object_get(json_object_get(recording, "verdict"), "javascript");

	fputs("## Churn\n\n", out);
	if (json_array_size(groups) == 0) {
		fputs("Nothing was allocated in this window.\n\n", out);
		return;
	}
	fprintf(out,
		"%s in %s blocks is allocated each second, and %s of it is freed within a second.",
		HW_BYTES_IN(churn, "bytes_per_second"),
		HW_COUNT(hw_number_in(churn, "allocations_per_second")),
		HW_SHARE(hw_number_in(churn, "short_lived_share")));
	if (json_is_object(sawtooth))
		fprintf(out, " Live memory is a sawtooth: it climbs by %s and drops, every %s.",
			HW_BYTES_IN(sawtooth, "amplitude_bytes"),
			HW_SECONDS(hw_number_in(sawtooth, "period_seconds")));
	fputs("\n\n", out);
	write_groups(out, groups);
	write_lifetimes(out, json_array_get(groups, 0));
	if (json_is_object(script))
		write_collections(out, script);
}
