#include "tools/views/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/views/mappings.h"
#include "tools/words/verdict.h"

/* Workers have the same findings, which need not all be listed. */
#define MOST_FINDINGS 32

static void set_words(json_t *object, const struct hw_telling *telling)
{
	hw_set(object, "summary", hw_json_text(telling->summary));
	hw_set(object, "evidence", hw_json_lines(&telling->evidence));
	hw_set(object, "advice", hw_json_lines(&telling->advice));
}

static json_t *json_labels(const struct hw_finding *finding)
{
	return HW_JSON_ARRAY(i, finding->label_count,
			     json_pack("{so so}", "name", hw_json_text(finding->labels[i].name),
				       "share", hw_json_real(finding->labels[i].share, 4)));
}

static json_t *json_if_known(double figure)
{
	return figure > 0 ? hw_json_real(figure, 3) : json_null();
}

static json_t *json_finding(const struct hw_analysis *analysis, const struct hw_finding *finding)
{
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_telling telling;
	json_t *object =
		json_pack("{ss ss ss ss}", "class", hw_cause_names[finding->cause], "kind",
			  hw_kind_names[finding->kind], "shape", hw_shape_names[finding->shape],
			  "confidence", hw_confidence_names[finding->confidence]);

	hw_set(object, "process",
	       json_pack("{so so}", "pid", hw_json_whole((double)recording->facts[HW_FACT_PID]),
			 "program", hw_json_text(recording->program)));
	hw_set(object, "bytes", hw_json_whole(finding->bytes));
	hw_set(object, "bytes_per_second", hw_json_real(finding->bytes_per_second, 3));
	hw_set(object, "bytes_per_operation", json_if_known(finding->bytes_per_operation));
	hw_set(object, "labels", json_labels(finding));
	if (finding->cause == HW_CHURN)
		hw_set(object, "cpu_seconds", json_if_known(finding->churn.cpu_seconds));
	if (finding->cause == HW_LEAK)
		hw_set(object, "reachable", json_null());
	hw_tell_finding(&telling, &analysis->profile, &analysis->verdict, finding);
	set_words(object, &telling);
	hw_set(object, "sites",
	       hw_json_weighed_sites(analysis, finding->sites, finding->site_count));
	if (finding == hw_verdict_finding(&analysis->verdict, HW_LEAK))
		hw_json_add_holding(object, analysis);
	return object;
}

json_t *hw_json_findings(const struct hw_analysis *analysis)
{
	return HW_JSON_ARRAY(i, analysis->verdict.finding_count,
			     json_finding(analysis, &analysis->verdict.findings[i]));
}

static json_t *json_limit(const struct hw_limit *limit)
{
	if (limit->bytes == 0)
		return json_null();
	return json_pack("{so so sb so so ss so so}", "bytes", hw_json_whole(limit->bytes),
			 "bytes_per_second", hw_json_real(limit->bytes_per_second, 3), "throttles",
			 limit->throttles, "swap_bytes", hw_json_whole(limit->swap_bytes),
			 "summary", hw_json_text(hw_limit_in_words(limit).text), "source",
			 limit->from_cgroup ? "cgroup" : "option", "headroom_bytes",
			 hw_json_whole(limit->headroom_bytes), "seconds_left",
			 limit->seconds_left < 0 ? json_null()
						 : hw_json_real(limit->seconds_left, 1));
}

static json_t *json_container(const struct hw_container *container)
{
	static const char *const names[HW_CHARGES][2] = {
		{ "tmpfs", "tmpfs_bytes" },
		{ "kernel", "kernel_bytes" },
		{ "sockets", "sockets_bytes" },
		{ "page_cache", "page_cache_bytes" },
		{ "other_processes", "other_processes_bytes" },
	};

	if (!container->known)
		return json_null();

	json_t *growth = json_object(),
	       *object =
		       json_pack("{so so so}", "usage_bytes", hw_json_whole(container->usage_bytes),
				 "reclaimable_bytes", hw_json_whole(container->reclaimable_bytes),
				 "oom_kills", hw_json_whole(container->oom_kills));
	for (enum hw_charge charge = 0; charge < HW_CHARGES; charge++) {
		hw_set(growth, names[charge][0], hw_json_whole(container->growth_bytes[charge]));
		hw_set(object, names[charge][1], hw_json_whole(container->bytes[charge]));
	}
	hw_set(object, "growth_bytes", growth);
	hw_set(object, "summary", hw_json_text(hw_container_in_words(container).text));
	return object;
}

static json_t *json_peak(const struct hw_analysis *analysis, const struct hw_peak *peak)
{
	json_t *maker =
		peak->maker == HW_PEAK_UNSEEN
			? json_null()
			: json_pack(
				  "{so ss so}", "bytes", hw_json_whole(peak->maker_bytes), "term",
				  hw_term_names[peak->maker == HW_PEAK_SITE ? HW_LIVE : peak->term],
				  "mapping",
				  peak->maker == HW_PEAK_MAPPING
					  ? hw_json_mapping(analysis, &peak->mapping)
					  : json_null());

	return json_pack("{so sb si so so}", "seconds", hw_json_real(peak->seconds, 3), "passed",
			 peak->notable, "count", (int)peak->count, "made_of", maker, "sites",
			 hw_json_weighed_sites(analysis, peak->sites, peak->site_count));
}

static json_t *json_size(const struct hw_size *size)
{
	return json_pack("{so so so so}", "block_bytes", hw_json_whole(size->block_bytes),
			 "live_blocks", hw_json_whole(size->blocks), "live_bytes",
			 hw_json_whole(size->live_bytes), "growth_bytes",
			 hw_json_whole(size->growth_bytes));
}

static const char *mode_of(const struct hw_recording *recording)
{
	static const char *const modes[] = {
		[HW_FROM_START] = "sampled", [HW_WATCHED] = "watched", [HW_ATTACHED] = "attached"
	};

	return recording->facts[HW_FACT_EXACT] ? "exact" : modes[hw_recording_arrival(recording)];
}

static json_t *json_process(const struct hw_recording *recording)
{
	const uint64_t *facts = recording->facts;
	json_t *process = json_object(), *tags = json_object();

	for (size_t i = 0; i < recording->tag_count; i++) {
		json_t *tag = hw_json_text(recording->tags[i]);
		char *copy = hw_format("%s", json_string_value(tag)), *value = copy;
		const char *key = strsep(&value, ":");

		if (value)
			hw_set(tags, key, json_string(value));
		free(copy);
		json_decref(tag);
	}
	hw_set(process, "program", hw_json_text(recording->program));
	hw_set(process, "pid", hw_json_whole((double)facts[HW_FACT_PID]));
	hw_set(process, "parent_pid", hw_json_whole((double)facts[HW_FACT_PARENT_PID]));
	hw_set(process, "started_unix_seconds",
	       hw_json_whole((double)facts[HW_FACT_START_UNIX_SECONDS]));
	hw_set(process, "allocator",
	       facts[HW_FACT_BYPASSED] && !(facts[HW_FACT_ARRIVAL] && recording->allocator_name)
		       ? json_null()
		       : hw_json_text(hw_allocator_name(recording)));
	hw_set(process, "normally_on_jemalloc", json_boolean(facts[HW_FACT_NATIVE_JEMALLOC]));
	hw_set(process, "allocator_version", hw_json_text(recording->allocator_version));
	hw_set(process, "jemalloc_version",
	       hw_json_text(hw_recording_allocator(recording) == HW_ALLOCATOR_JEMALLOC
				    ? recording->allocator_version
				    : NULL));
	hw_set(process, "kill_signal",
	       facts[HW_FACT_KILL_SIGNAL] ? hw_json_whole((double)facts[HW_FACT_KILL_SIGNAL])
					  : json_null());
	hw_set(process, "oom_killed", json_boolean(facts[HW_FACT_KILLED_BY_OOM]));
	hw_set(process, "tags", tags);
	return process;
}

static void add_figures(json_t *object, const struct hw_analysis *analysis)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_verdict *verdict = &analysis->verdict;
	int64_t parts[HW_TERMS];

	hw_set(object, "seconds", hw_json_real(verdict->end->seconds - verdict->from_seconds, 3));
	hw_set(object, "from_seconds", hw_json_real(verdict->from_seconds, 3));
	hw_set(object, "teardown_seconds", hw_json_real(analysis->teardown_seconds, 3));
	hw_set(object, "ended", json_string(hw_recording_file_ending(&analysis->file)));
	hw_set(object, "stopped",
	       recording->ending == HW_ENDED_DURATION ? json_string("duration") : json_null());
	hw_set(object, "operations",
	       verdict->operations > 0 ? hw_json_whole(verdict->operations) : json_null());
	hw_set(object, "marks", hw_json_marks(recording, &analysis->timeline));
	hw_set(object, "rss_bytes", json_integer(verdict->end->rss_bytes));
	hw_set(object, "peak_rss_bytes", hw_json_whole(verdict->peak.rss_bytes));
	hw_set(object, "arenas", hw_json_arenas(&analysis->profile));
	hw_set(object, "virtual_bytes", hw_json_whole(verdict->virtual_bytes));
	hw_set(object, "pss_bytes",
	       verdict->pss_bytes > 0 ? hw_json_whole(verdict->pss_bytes) : json_null());
	hw_set(object, "recorder_bytes", hw_json_whole(verdict->recorder_bytes));
	hw_set(object, "overhead_percent", hw_json_real(verdict->overhead_percent, 3));
	hw_set(object, "ledger", hw_json_ledger(verdict->end->ledger));
	hw_snapshot_parts(verdict->end, parts);
	hw_set(object, "parts", hw_json_ledger(parts));
	hw_set(object, "least_leak_bytes_per_second",
	       verdict->cause == HW_INCONCLUSIVE
		       ? json_null()
		       : hw_json_real(verdict->least_leak_bytes_per_second, 3));
	hw_set(object, "peak", json_peak(analysis, &verdict->peak));
	hw_set(object, "holders",
	       hw_json_weighed_sites(analysis, verdict->holders, verdict->holder_count));
	hw_set(object, "sizes",
	       HW_JSON_ARRAY(i, verdict->size_count, json_size(&verdict->sizes[i])));

	double walked = (double)analysis->profile.end.gauges[HW_GAUGE_WALKED_PERMILLE] / 1000;
	hw_set(object, "sampling",
	       json_pack("{ss so so so}", "mode", mode_of(recording), "samples",
			 hw_json_whole(verdict->samples), "mean_interval_bytes",
			 hw_json_whole(verdict->mean_interval_bytes), "walked_share",
			 walked > 0 ? hw_json_real(fmin(walked, 1), 3) : json_null()));
	hw_set(object, "process", json_process(recording));
	hw_json_add_outside(object, analysis, verdict);
	hw_set(object, "scan", hw_json_scans(analysis));
	hw_set(object, "javascript", hw_json_managed_heaps(&verdict->managed, HW_V8));
	hw_set(object, "java", hw_json_managed_heaps(&verdict->managed, HW_JVM));
}

json_t *hw_json_history(const struct hw_profile *profile, int points)
{
	const struct hw_snapshot *snapshot = profile->snapshots, *last = hw_profile_last(profile);
	double start = snapshot->seconds, step = (last->seconds - start) / points;
	json_t *rss = json_array(), *live = json_array(), *data = json_array();

	for (int point = 1; point <= points; point++) {
		int64_t most = 0, parts[HW_TERMS];

		while (snapshot < last &&
		       (point == points || snapshot[1].seconds <= start + step * point)) {
			snapshot++;
			most = MAX(most, snapshot->rss_bytes);
		}
		json_array_append_new(rss, json_integer(most ?: snapshot->rss_bytes));
		json_array_append_new(live, json_integer(snapshot->ledger[HW_LIVE]));
		/* As the ledger is shown: what is resident of it, and a collected heap too. */
		hw_snapshot_parts(snapshot, parts);
		json_array_append_new(
			data, hw_json_whole((double)parts[HW_LIVE] + snapshot->managed_bytes));
	}
	return json_pack("{so so so}", "rss_bytes", rss, "live_bytes", live, "data_bytes", data);
}

static json_t *json_member(const struct hw_family *family, const struct hw_family_member *member)
{
	const struct hw_portrait *portrait = &family->portraits[member->number];

	return json_pack("{so so so ss so so sb}", "pid", hw_json_whole((double)portrait->pid),
			 "program", hw_json_text(portrait->program), "recording",
			 hw_json_text(portrait->path), "verdict", hw_cause_names[member->cause],
			 "rss_bytes", hw_json_whole(member->rss_bytes), "bytes_per_second",
			 hw_json_real(member->bytes_per_second, 3), "present", member->is_present);
}

json_t *hw_json_member_verdict(const struct hw_analysis *root, const struct hw_analysis *member)
{
	const struct hw_family *family = &root->family;
	const struct hw_analysis *lead = family->lead, *head = family->head;
	const struct hw_verdict *verdict = &lead->verdict;
	struct hw_lines notes = { 0 };
	struct hw_telling telling;
	json_t *object = json_pack("{si ss ss ss}", "format", HW_JSON_FORMAT, "verdict",
				   hw_cause_names[verdict->cause], "confidence",
				   hw_confidence_names[verdict->confidence], "shape",
				   hw_shape_names[verdict->shape]);

	hw_tell_verdict(&telling, &lead->profile, verdict);
	hw_tell_family(&telling, family->members, family->count);
	hw_tell_notes(&notes, &lead->profile, verdict);
	if (lead != head)
		hw_note_non_heap(&notes, &head->profile, &head->verdict);
	hw_note_family(&notes, family->members, family->count, family->left_out,
		       family->relatives.former_path);
	set_words(object, &telling);
	add_figures(object, member);
	hw_set(object, "findings", hw_json_findings(member));
	hw_set(object, "processes",
	       HW_JSON_ARRAY(i, family->count, json_member(family, &family->members[i])));
	hw_set(object, "notes", hw_json_lines(&notes));
	hw_set(object, "limit", json_limit(&head->verdict.limit));
	hw_set(object, "container", json_container(&head->verdict.container));
	return object;
}

json_t *hw_json_verdict(const struct hw_analysis *root)
{
	const struct hw_family *family = &root->family;
	json_t *object = hw_json_member_verdict(root, root), *findings = json_array();

	for (size_t i = 0; i < family->count && json_array_size(findings) < MOST_FINDINGS; i++)
		if (family->members[i].gates)
			json_array_extend(findings,
					  family->portraits[family->members[i].number].findings);
	hw_set(object, "findings", findings);
	return object;
}

json_t *hw_json_window(const struct hw_analysis *analysis, int points)
{
	const struct hw_profile *profile = &analysis->profile;
	const struct hw_timeline *timeline = &analysis->timeline;

	return json_pack("{sf sf sb so?}", "from_seconds",
			 profile->snapshots->number ? profile->snapshots->seconds : 0, "to_seconds",
			 hw_profile_last(profile)->seconds, "ends_early",
			 timeline->snapshots[timeline->count - 1].number + 1 <
				 analysis->file.recording.snapshot_count,
			 "history",
			 profile->snapshot_count > 2 ? hw_json_history(profile, points) : NULL);
}
