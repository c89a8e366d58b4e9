#include "tools/views/verdict.h"
#include "tools/words/verdict.h"

#include "stats/verdict/mappings.h"

static const char *const root_names[HW_ROOTS] = { "global", "thread-local", "mapping",
						  "stack",  "stack",        "none" };
static const char *const occasion_names[HW_SCAN_OCCASIONS] = { "schedule", "request", "exit" };
static const char *const fate_names[HW_FATES][2] = {
	{ "reachable_bytes", "reachable_blocks" },
	{ "lost_bytes", "lost_blocks" },
	{ "indirectly_lost_bytes", "indirectly_lost_blocks" },
};

static json_t *whole_if(bool known, double value)
{
	return known ? hw_json_whole(value) : json_null();
}

static json_t *json_chain(const struct hw_recording *recording, const struct hw_retainer *retainer)
{
	json_t *chain = json_array();

	for (const struct hw_step *step = retainer->steps;
	     step < retainer->steps + retainer->step_count; step++) {
		json_t *object = hw_json_call(recording, step->call);

		hw_set(object, "bytes", hw_json_whole(step->amount.bytes));
		hw_set(object, "blocks", hw_json_whole(step->amount.blocks));
		hw_set(object, "direct", json_boolean(step->direct));
		json_array_append_new(chain, object);
	}
	return chain;
}

static json_t *json_retainers(const struct hw_recording *recording,
			      const struct hw_retainers *retainers)
{
	json_t *list = json_array();

	for (const struct hw_retainer *retainer = retainers->all;
	     retainer < retainers->all + retainers->count; retainer++) {
		json_t *place = hw_json_call(recording, retainer->name),
		       *name = json_object_get(place, "function");
		bool is_mapping = retainer->root == HW_ROOT_MAPPING;

		json_array_append_new(
			list,
			json_pack("{ss sO? sO? ss? sO sO so so so so so}", "root",
				  root_names[retainer->root], "variable", is_mapping ? NULL : name,
				  "mapped_by", is_mapping ? name : NULL, "runtime",
				  hw_runtime_words[retainer->runtime].name, "module",
				  json_object_get(place, "module"), "offset",
				  json_object_get(place, "offset"), "summary",
				  hw_json_text(hw_retainer_in_words(recording, retainer).text),
				  "bytes", hw_json_whole(retainer->held.bytes), "blocks",
				  hw_json_whole(retainer->held.blocks), "retained_bytes",
				  hw_json_whole(retainer->retained_bytes), "chain",
				  json_chain(recording, retainer)));
		json_decref(place);
	}
	return list;
}

static void add_holding(json_t *object, const struct hw_recording *recording,
			const struct hw_holding *holding)
{
	hw_set(object, "reachable",
	       holding->known ? json_boolean(holding->reachable) : json_null());
	hw_set(object, "lost_bytes", whole_if(holding->known, holding->lost_bytes));
	hw_set(object, "held_bytes", whole_if(holding->known, holding->held_bytes));
	hw_set(object, "retainers", json_retainers(recording, &holding->retainers));
	hw_set(object, "lost_chain", json_chain(recording, &holding->retainers.lost));
}

/* With a retainer's fields. The leak's chief site is taken to have made what the first one holds.
 */
static json_t *json_holders(const struct hw_analysis *analysis)
{
	const struct hw_holders *holders = &analysis->verdict.retention.holders;
	const struct hw_finding *leak = hw_verdict_finding(&analysis->verdict, HW_LEAK);
	struct hw_name maker = hw_call_name(&analysis->file.recording, leak->sites->call);
	json_t *list = json_array();

	for (const struct hw_holder *holder = holders->all; holder < holders->all + holders->count;
	     holder++) {
		struct hw_cursor steps = holder->steps, first = hw_cursor_bytes(&steps);
		bool has_variable = hw_cursor_left(&first) > 1 && *first.at == HW_HOLDER_VARIABLE;

		json_array_append_new(
			list,
			json_pack("{ss so? sn ss sn sn so so so so s[]}", "root", "javascript",
				  "variable",
				  has_variable ? json_stringn((const char *)first.at + 1,
							      hw_cursor_left(&first) - 1)
					       : NULL,
				  "mapped_by", "runtime", hw_runtime_words[HW_V8].name, "module",
				  "offset", "summary",
				  hw_json_text(hw_holder_in_words(
						       holder,
						       holder == holders->all && !hw_is_spread(leak)
							       ? maker.text
							       : NULL)
						       .text),
				  "bytes", hw_json_whole(holder->bytes), "blocks",
				  hw_json_whole(holder->objects), "retained_bytes",
				  hw_json_whole(holder->bytes), "chain"));
	}
	return list;
}

static json_t *json_former(const struct hw_recording *recording,
			   const struct hw_former_holding *former)
{
	return former->retainers.count
		       ? json_pack("{so so so}", "seconds", hw_json_real(former->seconds, 3),
				   "bytes", hw_json_whole(former->bytes), "retainers",
				   json_retainers(recording, &former->retainers))
		       : json_null();
}

static void add_fates(json_t *object, const struct hw_scan *scan,
		      const struct hw_amount fates[HW_FATES])
{
	for (enum hw_fate fate = 0; fate < HW_FATES; fate++) {
		bool known = fate == HW_REACHABLE ? hw_scan_has_figures(scan)
						  : scan->outcome == HW_SCAN_COMPLETE;

		hw_set(object, fate_names[fate][0], whole_if(known, fates[fate].bytes));
		hw_set(object, fate_names[fate][1], whole_if(known, fates[fate].blocks));
	}
}

static json_t *json_scan(const struct hw_analysis *analysis,
			 const struct hw_scan_findings *findings)
{
	const struct hw_scan *scan = &findings->scan;

	if (!findings->known)
		return json_null();

	json_t *object = json_pack(
		"{so ss ss ss? so so}", "seconds", hw_json_real(scan->seconds, 3), "occasion",
		occasion_names[scan->occasion], "outcome", hw_scan_outcome_names[scan->outcome],
		"problem", hw_scan_outcome_reasons[scan->outcome], "pause_seconds",
		hw_json_real(scan->pause_seconds, 6), "threads", hw_json_whole(scan->threads));
	json_t *sites =
		hw_json_weighed_sites(analysis, findings->lost_sites, findings->lost_site_count);
	add_fates(object, scan, scan->totals);
	hw_set(object, "summary", hw_json_text(hw_scan_in_words(scan).text));
	hw_set(object, "doubtful_bytes",
	       whole_if(scan->outcome == HW_SCAN_COMPLETE, scan->doubtful.bytes));
	hw_set(object, "doubtful_blocks",
	       whole_if(scan->outcome == HW_SCAN_COMPLETE, scan->doubtful.blocks));
	for (size_t i = 0; i < findings->lost_site_count; i++)
		add_fates(json_array_get(sites, i), scan, findings->lost_fates[i]);
	hw_set(object, "retainers",
	       json_retainers(&analysis->file.recording, &findings->retainers));
	hw_set(object, "lost_sites", sites);
	return object;
}

void hw_json_add_holding(json_t *leak, const struct hw_analysis *analysis)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_retention *retention = &analysis->verdict.retention;
	json_t *sites = json_object_get(leak, "sites");

	add_holding(leak, recording, &retention->leak);
	hw_set(leak, "formerly_held", json_former(recording, &retention->former));
	hw_set(leak, "scan_seconds",
	       retention->leak.known ? hw_json_real(retention->judge.scan.seconds, 3)
				     : json_null());
	hw_set(leak, "scan", json_scan(analysis, &retention->judge));
	if (retention->holders.count > 0) {
		hw_set(leak, "retainers", json_holders(analysis));
		hw_set(leak, "scan_seconds", hw_json_real(retention->holders.seconds, 3));
		hw_set(leak, "scan", json_scan(analysis, &retention->latest));
	}
	for (size_t place = 0; place < json_array_size(sites); place++)
		add_holding(json_array_get(sites, place), recording, &retention->leak_sites[place]);
}

json_t *hw_json_scans(const struct hw_analysis *analysis)
{
	const struct hw_retention *retention = &analysis->verdict.retention;
	json_t *scan = json_scan(analysis, &retention->latest);

	if (retention->known) {
		hw_set(scan, "count", hw_json_whole(retention->count));
		hw_set(scan, "total_pause_seconds", hw_json_real(retention->pause_seconds, 6));
		hw_set(scan, "longest_pause_seconds",
		       hw_json_real(retention->longest_pause_seconds, 6));
		hw_set(scan, "pause_summary", hw_json_text(hw_pauses_in_words(retention).text));
		hw_set(scan, "at_exit", json_scan(analysis, &retention->at_exit));
	}
	return scan;
}
