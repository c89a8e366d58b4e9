/* The second reading: each process's verdict and sites, at the age that is compared. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "tools/commands/fleet/index.h"
#include "tools/views/json.h"
#include "tools/worker.h"

/* Snapshots are dated in microseconds, and one at the very age must not be lost to rounding. */
#define ROUNDING_SECONDS 1e-5

/*
 * What a site is called in every build. A program may be renamed, a script moved, and a library's
 * name has its version in it. Offsets move, so all of a module's code without names is one site.
 */
static json_t *key_of(const struct hw_recording *recording, const char *module,
		      const char *function)
{
	bool is_program = recording->program && strcmp(module, recording->program) == 0;
	char *key = hw_format("%s %s", module, function ?: ""), *end = key;

	for (const char *at = module; *at && !is_program; at++)
		if (!isdigit((unsigned char)*at) && *at != '.')
			*end++ = *at;
	memmove(end, key + strlen(module), strlen(key + strlen(module)) + 1);

	json_t *text = hw_json_text(key);
	free(key);
	return text;
}

static json_t *site_of(const struct hw_recording *recording, const struct hw_call *call)
{
	const struct hw_call none = { .function = NULL }, *known = call ?: &none;
	const char *module = call ? call->module : NULL;

	return json_pack("[o {so so so so so}]",
			 key_of(recording, basename(module ?: "?"), known->function), "name",
			 hw_json_text(hw_call_name(recording, call).text), "function",
			 hw_json_text(known->function), "file", hw_json_text(known->file), "line",
			 known->line > 0 ? json_integer(known->line) : json_null(), "module",
			 hw_json_text(module));
}

/* The reading, and then its sites as JSON. */
static void write_reading(FILE *out, const struct hw_analysis *analysis)
{
	const struct hw_call *calls[HW_FLEET_SITES];
	struct hw_reading reading;
	json_t *sites = json_array();

	hw_reading_take(&reading, calls, &analysis->profile, &analysis->verdict);
	for (size_t i = 0; i < reading.share_count; i++)
		json_array_append_new(sites, site_of(&analysis->file.recording, calls[i]));
	fwrite(&reading, sizeof reading, 1, out);
	json_dumpf(sites, out, JSON_COMPACT);
	json_decref(sites);
}

static bool has_wanted_elder(const struct hw_process *process)
{
	for (const struct hw_process *elder = process->parent; elder; elder = elder->parent)
		if (elder->wanted && elder->instance == process->instance)
			return true;
	return false;
}

static bool has_child(const struct hw_fleet *fleet, const struct hw_process *process)
{
	for (size_t i = 0; i < fleet->process_count; i++)
		if (fleet->processes[i].parent == process &&
		    fleet->processes[i].instance == process->instance)
			return true;
	return false;
}

static const char *measure(FILE *out, void *item, void *context)
{
	static struct hw_analysis analysis;
	const struct hw_fleet_index *index = context;
	const struct hw_process *process = item;
	const struct hw_member *member = &index->members[process - index->fleet.processes];
	struct hw_query query = *index->query;
	double from_seconds = fmax(index->fleet.from_seconds - process->offset_seconds, 0);
	char *from = hw_format("%.6fs", from_seconds),
	     *to = hw_format("%.6fs", fmax(process->until_seconds, member->first_seconds) +
					      ROUNDING_SECONDS);

	query.from = index->fleet.from_seconds > 0 ? from : query.from;
	query.to = to;
	/* The eldest answers for what only a whole family shows, such as workers that pile up. */
	query.is_relative = has_wanted_elder(process);
	query.alone = query.is_relative || !has_child(&index->fleet, process);
	bool opened = hw_analysis_open(&analysis, &query, member->kin.path, HW_DEPTH_VERDICT);
	if (!*analysis.file.problem &&
	    analysis.file.recording.facts[HW_FACT_PID] != member->kin.facts[HW_FACT_PID])
		hw_analysis_fail(&analysis, "%s was replaced while it was being read",
				 member->kin.path);
	else if (opened)
		write_reading(out, &analysis);
	hw_analysis_close(&analysis);
	free(from);
	free(to);
	return analysis.problem;
}

static uint32_t number_place(struct hw_fleet_index *index, json_t *place)
{
	char *text = hw_need(json_dumps(place, JSON_COMPACT));
	uint32_t number = hw_dictionary_number(&index->place_keys, text);

	if (number == json_array_size(index->places))
		json_array_append(index->places, place);
	free(text);
	return number;
}

/* Sites that have one key, such as static functions of one name, become one share. */
static void number_shares(struct hw_fleet_index *index, struct hw_reading *reading, json_t *sites)
{
	size_t count = reading->share_count;

	reading->share_count = 0;
	for (size_t i = 0; i < count; i++) {
		json_t *site = json_array_get(sites, i);
		struct hw_share share = reading->shares[i];

		share.key = hw_dictionary_number(&index->site_keys,
						 json_string_value(json_array_get(site, 0)) ?: "");
		share.place = number_place(index, json_array_get(site, 1));
		hw_reading_add_share(reading, &share);
	}
}

static void take_reading(struct hw_outcome *outcome, void *item, void *context)
{
	struct hw_fleet_index *index = context;
	struct hw_process *process = item;
	size_t size = sizeof process->reading;

	if (outcome->problem)
		return hw_fleet_index_skip(
			index, index->members[process - index->fleet.processes].kin.path,
			outcome->problem);
	hw_fleet_index_keep_warnings(index, outcome);

	json_t *sites = hw_need(json_loadb(outcome->bytes + size, outcome->count - size, 0, NULL));
	memcpy(&process->reading, outcome->bytes, size);
	number_shares(index, &process->reading, sites);
	process->has_reading = true;
	json_decref(sites);
}

void hw_fleet_index_measure(struct hw_fleet_index *index)
{
	struct hw_pool pool = { .job = measure, .take = take_reading, .context = index };

	index->places = hw_need(json_array());
	for (size_t i = 0; i < index->fleet.process_count; i++)
		if (index->fleet.processes[i].wanted)
			hw_pool_add(&pool, &index->fleet.processes[i]);
	hw_pool_drain(&pool);
}
