#include "tools/commands/diff/bounds.h"
#include "tools/commands/diff/comparison.h"
#include "tools/options.h"
#include "tools/views/json.h"
#include "tools/words/verdict.h"

#define USUAL_SITES 10

static char *fail_above;

/* Returns whether any tripped. A gate that cannot be judged must not pass in silence. */
static bool check_gates(struct hw_comparison *comparison)
{
	const struct hw_diff *diff = &comparison->diff;
	bool tripped = false;

	for (enum hw_side side = 0; side < HW_SIDES; side++)
		if (comparison->gate_count && !hw_diff_run_was_recorded(&diff->runs[side]))
			hw_die("--fail-above: %s has no figures. %s",
			       comparison->analyses[side]->query->path,
			       hw_verdict_summary(diff->runs[side].profile,
						  diff->runs[side].verdict)
				       .text);
	if (comparison->gate_count)
		hw_comparison_check_gates(comparison);
	for (size_t i = 0; i < comparison->gate_count; i++) {
		const struct hw_gate *gate = &comparison->gates[i];

		if (gate->bound.kind == HW_BOUND_PER_OPERATION &&
		    diff->basis != HW_BASIS_OPERATIONS)
			hw_die("--fail-above: a limit per operation needs both runs to call "
			       "heapwhy_count_operations, and no leak that follows the clock");
		tripped |= gate->ruling == HW_GATE_TRIPPED;
		if (gate->ruling == HW_GATE_UNKNOWN)
			hw_warn("warning: growth is not checked, since a run is inconclusive");
	}
	return tripped;
}

static bool broke_off(const struct hw_analysis *root)
{
	const struct hw_verdict *verdict = &root->family.head->verdict;

	return verdict->death.killed || verdict->doubt == HW_DOUBT_TOO_SHORT;
}

static int run(struct hw_query *query)
{
	static struct hw_analysis before, after;
	static struct hw_comparison comparison;
	size_t gate_count = 0;

	if (query->path_count != HW_SIDES)
		hw_die("diff needs two recordings, and was given %zu: heapwhy diff BEFORE AFTER",
		       query->path_count);
	size_t most = hw_query_rows(query, USUAL_SITES);
	struct hw_gate *gates = fail_above ? hw_bounds_parse(fail_above, &gate_count) : NULL;

	hw_analysis_require(&before, query, query->paths[HW_BEFORE], HW_DEPTH_VERDICT);
	hw_analysis_require(&after, query, query->paths[HW_AFTER], HW_DEPTH_VERDICT);
	hw_comparison_build(&comparison, &before, &after);
	if (query->focus.count > 0 && before.family.site_count + after.family.site_count == 0)
		hw_die("no stack matches --focus");
	comparison.gates = gates;
	comparison.gate_count = gate_count;
	bool tripped = check_gates(&comparison);
	hw_show(query, hw_json_diff(&comparison, most), hw_print_diff);
	if (gate_count && !tripped && broke_off(&after) && !broke_off(&before)) {
		hw_finish_output(0);
		hw_die("--fail-above: %s was killed or ended at once, so no limit can be said to "
		       "hold",
		       query->paths[HW_AFTER]);
	}
	return hw_finish_output(tripped ? HW_EXIT_GATE : 0);
}

static const struct hw_option options[] = {
	{ "--fail-above", "TERM=LIMIT,...", hw_take_list, &fail_above,
	  .help = "exit with 1 if any rose by more, as in slab_waste=10%,rss=50M; TERM is rss, "
		  "peak, growth, cpu, allocations or a ledger term" },
	{ HW_OPTION_ALONE },
	{ HW_OPTION_TOP("list N sites, or all; by default 10, and all in JSON") },
	{ 0 },
};

const struct hw_command hw_diff_command = {
	.name = "diff",
	.summary = "Compare two runs: is the problem gone, smaller, or only moved",
	.usage = "[OPTION...] BEFORE AFTER",
	.operands = HW_READS_MANY,
	.options = options,
	.run = run,
};
