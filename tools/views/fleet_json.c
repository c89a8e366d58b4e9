#include "tools/views/fleet.h"

#include <math.h>

static json_t *json_name(const struct hw_fleet_index *index, uint32_t group)
{
	return hw_json_text(hw_group_name(index, group).text);
}

static json_t *json_amount(enum hw_aspect aspect, double amount)
{
	return aspect == HW_ASPECT_GROWTH ? hw_json_real(amount, 3) : hw_json_whole(amount);
}

static json_t *json_site(const struct hw_fleet_index *index, uint32_t place, enum hw_aspect aspect,
			 double amount)
{
	json_t *site = json_copy(json_array_get(index->places, place));

	hw_set(site, aspect == HW_ASPECT_GROWTH ? "bytes_per_second" : "bytes",
	       json_amount(aspect, amount));
	return site;
}

static json_t *json_fastest(const struct hw_fleet_index *index, const struct hw_instance *instance)
{
	const struct hw_share *share = hw_reading_fastest_share(&instance->reading);

	if (!instance->reading.growing)
		return json_null();
	return json_pack("{so so so}", "path",
			 hw_json_text(index->members[instance->root].kin.path), "bytes_per_second",
			 hw_json_real(instance->reading.bytes_per_second, 3), "site",
			 share ? json_site(index, share->place, HW_ASPECT_GROWTH,
					   share->amounts[HW_ASPECT_GROWTH])
			       : json_null());
}

static json_t *json_range(const struct hw_group *group, enum hw_aspect aspect)
{
	return json_pack("[o o]", json_amount(aspect, group->spreads[aspect].low),
			 json_amount(aspect, group->spreads[aspect].high));
}

static json_t *json_group(const struct hw_fleet_index *index, const struct hw_group *group)
{
	const struct hw_spread *growth = &group->spreads[HW_ASPECT_GROWTH];
	json_t *object = json_object(), *verdicts = json_object();
	int64_t ledger[HW_TERMS];

	for (enum hw_term term = 0; term < HW_TERMS; term++)
		ledger[term] = llround(group->ledger[term]);
	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		if (group->cause_counts[cause])
			hw_set(verdicts, hw_cause_names[cause],
			       hw_json_whole((double)group->cause_counts[cause]));
	hw_set(object, "name", json_name(index, group->id));
	hw_set(object, "instances", hw_json_whole((double)group->instance_count));
	hw_set(object, "verdict", json_string(hw_cause_names[group->cause]));
	hw_set(object, "rss_bytes", hw_json_whole(group->spreads[HW_ASPECT_SIZE].median));
	hw_set(object, "bytes_per_second", hw_json_real(growth->median, 3));
	hw_set(object, "trend",
	       json_string(growth->count == 0 ? "unknown"
			   : group->grows || fabs(growth->median) > group->least_bytes_per_second
				   ? "changing"
				   : "level"));
	hw_set(object, "rss_bytes_range", json_range(group, HW_ASPECT_SIZE));
	hw_set(object, "bytes_per_second_range", json_range(group, HW_ASPECT_GROWTH));
	hw_set(object, "processes", hw_json_whole((double)group->process_count));
	hw_set(object, "compared",
	       hw_json_whole(group->is_of_age ? (double)group->member_count : 0));
	hw_set(object, "growing", hw_json_whole((double)group->growing_count));
	hw_set(object, "verdicts", verdicts);
	hw_set(object, "median_age_seconds", hw_json_real(group->median_seconds, 3));
	hw_set(object, "oldest_age_seconds", hw_json_real(group->oldest_seconds, 3));
	hw_set(object, "ledger", hw_json_ledger(ledger));
	hw_set(object, "shared_bytes", hw_json_whole(group->shared_bytes));
	hw_set(object, "fastest", json_fastest(index, group->fastest));
	return object;
}

static json_t *json_difference(const struct hw_fleet_index *index,
			       const struct hw_difference *difference)
{
	enum hw_aspect aspect = difference->aspect;
	json_t *object = json_object();

	hw_set(object, "group", json_name(index, difference->group->id));
	hw_set(object, "reference", json_name(index, difference->reference->id));
	hw_set(object, "in",
	       json_string(aspect == HW_ASPECT_GROWTH ? "bytes_per_second" : "rss_bytes"));
	hw_set(object, "value", json_amount(aspect, difference->group->spreads[aspect].median));
	hw_set(object, "reference_value",
	       json_amount(aspect, difference->reference->spreads[aspect].median));
	hw_set(object, "confidence", json_string(hw_confidence_names[difference->confidence]));
	hw_set(object, "term",
	       aspect == HW_ASPECT_SIZE ? json_string(hw_term_names[difference->term])
					: json_null());
	hw_set(object, "site",
	       difference->has_site
		       ? json_site(index, difference->place, aspect, difference->site_amount)
		       : json_null());
	return object;
}

static json_t *json_server(const struct hw_fleet_index *index, const struct hw_instance *instance)
{
	const struct hw_member *root = &index->members[instance->root];
	json_t *object = json_object();

	hw_set(object, "path", hw_json_text(root->kin.path));
	hw_set(object, "program", hw_json_text(index->programs.texts[root->program]));
	hw_set(object, "pid", hw_json_whole((double)root->kin.facts[HW_FACT_PID]));
	hw_set(object, "group", json_name(index, instance->group));
	hw_set(object, "processes", hw_json_whole((double)instance->processes));
	hw_set(object, "pss_bytes", hw_json_whole(instance->reading.pss_bytes));
	hw_set(object, "estimated_processes", hw_json_whole((double)instance->estimated_count));
	hw_set(object, "summed_rss_bytes", hw_json_whole(instance->reading.rss_bytes));
	return object;
}

static json_t *json_skipped(const struct hw_skipped *skipped)
{
	return json_pack("{so so}", "path", hw_json_text(skipped->path), "problem",
			 hw_json_text(skipped->problem));
}

json_t *hw_json_fleet(const struct hw_fleet_index *index)
{
	const struct hw_fleet *fleet = &index->fleet;
	json_t *object = json_pack("{si so}", "format", HW_JSON_FORMAT, "by",
				   hw_json_text(index->tag ?: "age"));

	hw_set(object, "age_seconds",
	       fleet->age_seconds > 0 ? hw_json_real(fleet->age_seconds, 3) : json_null());
	hw_set(object, "summary", hw_fleet_sentences(index));
	hw_set(object, "notes", hw_fleet_notes(index));
	hw_set(object, "groups",
	       HW_JSON_ARRAY(i, fleet->group_count, json_group(index, &fleet->groups[i])));
	hw_set(object, "differences",
	       HW_JSON_ARRAY(i, fleet->difference_count,
			     json_difference(index, &fleet->differences[i])));
	hw_set(object, "servers",
	       HW_JSON_ARRAY(i, fleet->instance_count,
			     fleet->instances[i].processes > 1
				     ? json_server(index, &fleet->instances[i])
				     : NULL));
	hw_set(object, "skipped",
	       HW_JSON_ARRAY(i, index->skipped_count, json_skipped(&index->skipped[i])));
	return object;
}
