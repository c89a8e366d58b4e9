#include "tools/views/verdict.h"

#include <stdlib.h>

#include "tools/views/managed_heap.h"
#include "tools/views/mappings.h"
#include "tools/views/retention.h"

static void set(json_t *object, const char *name, json_t *value)
{
	json_object_set_new(object, name, value);
}

static json_t *json_lines(const struct hw_lines *lines)
{
	json_t *list = json_array();

	for (size_t i = 0; i < lines->count; i++)
		json_array_append_new(list, hw_json_text(lines->text[i]));
	return list;
}

static json_t *json_labels(const struct hw_finding *finding)
{
	json_t *list = json_array();

	for (size_t i = 0; i < finding->label_count; i++)
		json_array_append_new(
			list, json_pack("{so so}", "name", hw_json_text(finding->labels[i].name),
					"share", hw_json_real(finding->labels[i].share, 4)));
	return list;
}

static json_t *json_if_known(double figure)
{
	return figure > 0 ? hw_json_real(figure, 3) : json_null();
}

static json_t *json_finding(const struct hw_analysis *analysis, const struct hw_finding *finding)
{
	json_t *object = json_pack("{ss ss ss}", "class", hw_cause_names[finding->cause], "shape",
				   hw_shape_names[finding->shape], "confidence",
				   hw_confidence_names[finding->confidence]);

	set(object, "bytes", hw_json_whole(finding->bytes));
	set(object, "bytes_per_second", hw_json_real(finding->bytes_per_second, 3));
	set(object, "bytes_per_operation", json_if_known(finding->bytes_per_operation));
	set(object, "labels", json_labels(finding));
	if (finding->cause == HW_CHURN)
		set(object, "cpu_seconds", json_if_known(finding->cpu_seconds));
	if (finding->cause == HW_LEAK)
		set(object, "reachable", json_null());
	set(object, "summary", hw_json_text(finding->summary));
	set(object, "evidence", json_lines(&finding->evidence));
	set(object, "advice", json_lines(&finding->advice));
	set(object, "sites", hw_json_weighed_sites(analysis, finding->sites, finding->site_count));
	return object;
}

static json_t *json_limit(const struct hw_limit *limit)
{
	if (limit->bytes == 0)
		return json_null();
	return json_pack("{so ss so so}", "bytes", hw_json_whole(limit->bytes), "source",
			 limit->from_cgroup ? "cgroup" : "option", "headroom_bytes",
			 hw_json_whole(limit->headroom_bytes), "seconds_left",
			 limit->seconds_left < 0 ? json_null()
						 : hw_json_real(limit->seconds_left, 1));
}

static json_t *json_container(const struct hw_container *container)
{
	if (!container->known)
		return json_null();
	return json_pack("{so so so so so}", "usage_bytes", hw_json_whole(container->usage_bytes),
			 "page_cache_bytes", hw_json_whole(container->page_cache_bytes),
			 "kernel_bytes", hw_json_whole(container->kernel_bytes),
			 "other_processes_bytes", hw_json_whole(container->other_bytes),
			 "oom_kills", hw_json_whole(container->oom_kills));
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
			set(tags, key, json_string(value));
		free(copy);
		json_decref(tag);
	}
	set(process, "program", hw_json_text(recording->program));
	set(process, "pid", hw_json_whole((double)facts[HW_FACT_PID]));
	set(process, "parent_pid", hw_json_whole((double)facts[HW_FACT_PARENT_PID]));
	set(process, "started_unix_seconds",
	    hw_json_whole((double)facts[HW_FACT_START_UNIX_SECONDS]));
	set(process, "normally_on_jemalloc", json_boolean(facts[HW_FACT_NATIVE_JEMALLOC]));
	set(process, "jemalloc_version", hw_json_text(recording->jemalloc_version));
	set(process, "kill_signal",
	    facts[HW_FACT_KILL_SIGNAL] ? hw_json_whole((double)facts[HW_FACT_KILL_SIGNAL])
				       : json_null());
	set(process, "oom_killed", json_boolean(facts[HW_FACT_KILLED_BY_OOM]));
	set(process, "tags", tags);
	return process;
}

json_t *hw_json_verdict(const struct hw_analysis *analysis, const struct hw_verdict *verdict)
{
	const struct hw_recording *recording = &analysis->file.recording;
	json_t *findings = json_array();
	json_t *object = json_pack("{si ss ss ss}", "format", HW_JSON_FORMAT, "verdict",
				   hw_cause_names[verdict->cause], "confidence",
				   hw_confidence_names[verdict->confidence], "shape",
				   hw_shape_names[verdict->shape]);
	const struct hw_finding *first = verdict->finding_count ? verdict->findings : NULL;

	for (size_t i = 0; i < verdict->finding_count; i++)
		json_array_append_new(findings, json_finding(analysis, &verdict->findings[i]));
	set(object, "summary", hw_json_text(verdict->summary));
	set(object, "seconds", hw_json_real(verdict->end->seconds - verdict->from_seconds, 3));
	set(object, "from_seconds", hw_json_real(verdict->from_seconds, 3));
	set(object, "teardown_seconds", hw_json_real(analysis->teardown_seconds, 3));
	set(object, "ended", json_string(hw_recording_file_ending(&analysis->file)));
	set(object, "stopped",
	    recording->ending == HW_ENDED_DURATION ? json_string("duration") : json_null());
	set(object, "operations",
	    verdict->operations > 0 ? hw_json_whole(verdict->operations) : json_null());
	set(object, "marks", hw_json_marks(recording, &analysis->timeline));
	set(object, "rss_bytes", json_integer(verdict->end->rss_bytes));
	set(object, "peak_rss_bytes", hw_json_whole(verdict->peak.rss_bytes));
	set(object, "virtual_bytes", hw_json_whole(verdict->virtual_bytes));
	set(object, "pss_bytes",
	    verdict->pss_bytes > 0 ? hw_json_whole(verdict->pss_bytes) : json_null());
	set(object, "overhead_percent", hw_json_real(verdict->overhead_percent, 3));
	set(object, "ledger", hw_json_ledger(verdict->end->ledger));
	set(object, "findings", findings);
	set(object, "evidence", json_lines(first ? &first->evidence : &verdict->evidence));
	set(object, "advice", json_lines(first ? &first->advice : &verdict->advice));
	set(object, "notes", json_lines(&verdict->notes));
	set(object, "least_leak_bytes_per_second",
	    verdict->cause == HW_INCONCLUSIVE
		    ? json_null()
		    : hw_json_real(verdict->least_leak_bytes_per_second, 3));
	set(object, "limit", json_limit(&verdict->limit));
	set(object, "container", json_container(&verdict->container));
	set(object, "peak",
	    json_pack("{so so}", "seconds", hw_json_real(verdict->peak.seconds, 3), "sites",
		      hw_json_weighed_sites(analysis, verdict->peak.sites,
					    verdict->peak.site_count)));
	set(object, "sampling",
	    json_pack("{ss so so}", "mode", recording->facts[HW_FACT_EXACT] ? "exact" : "sampled",
		      "samples", hw_json_whole(verdict->samples), "mean_interval_bytes",
		      hw_json_whole(verdict->mean_interval_bytes)));
	set(object, "process", json_process(recording));
	hw_json_add_outside(object, analysis, verdict);
	hw_json_add_retention(object, analysis, verdict);
	hw_json_add_script(object, analysis, verdict);
	return object;
}
