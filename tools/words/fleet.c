#include "tools/words/fleet.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "tools/views/json.h"
#include "tools/words/words.h"

#define MOST_SERVERS 5

static struct hw_phrase __attribute__((format(printf, 1, 2))) phrase(const char *format, ...)
{
	struct hw_phrase words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof words.text, format, arguments);
	va_end(arguments);
	return words;
}

#define PHRASE(...) (phrase(__VA_ARGS__).text)
#define ADD(sentences, ...) json_array_append_new(sentences, hw_json_text(PHRASE(__VA_ARGS__)))

static struct hw_words round_age(double seconds)
{
	if (seconds == 60 || seconds == 3600 || seconds == 86400)
		return hw_words(seconds == 60 ? "1 min" : seconds == 3600 ? "1 h" : "1 day");

	struct hw_words words = hw_seconds_in_words(seconds);
	char *decimals = strstr(words.text, ".0 ");
	if (decimals)
		memmove(decimals, decimals + 2, strlen(decimals + 2) + 1);
	return words;
}

struct hw_phrase hw_group_name(const struct hw_fleet_index *index, uint32_t id)
{
	if (index->tag)
		return phrase("%.255s", index->groups.texts[id]);
	if (id == 0)
		return phrase("under %s", round_age(hw_age_band_seconds(1)).text);
	if (id + 1 == HW_AGE_BANDS)
		return phrase("over %s", round_age(hw_age_band_seconds(id)).text);
	return phrase("%s to %s", round_age(hw_age_band_seconds(id)).text,
		      round_age(hw_age_band_seconds(id + 1)).text);
}

static struct hw_phrase subject(const struct hw_fleet_index *index, const struct hw_group *group,
				bool opens)
{
	struct hw_phrase name = hw_group_name(index, group->id);

	if (!index->tag)
		return phrase("%s group aged %s", opens ? "The" : "the", name.text);
	/* A bare 2.3 would read as a quantity. */
	return isalpha((unsigned char)*name.text) ? name : phrase("%s %s", index->tag, name.text);
}

static struct hw_phrase at_place(const struct hw_fleet_index *index, uint32_t number)
{
	json_t *place = json_array_get(index->places, number);
	const char *name = hw_text_in(place, "name"), *file = hw_text_in(place, "file");
	double line = hw_number_in(place, "line");

	return *file && line > 0 ? phrase(" at %s (%s:%.0f)", name, basename(file), line)
				 : phrase(" at %s", name);
}

static struct hw_phrase growth_of(const struct hw_fleet_index *index, const struct hw_group *group,
				  bool opens)
{
	return phrase("%s %s", subject(index, group, opens).text,
		      group->grows
			      ? PHRASE("grows %s", HW_RATE(group->spreads[HW_ASPECT_GROWTH].median))
		      : group->growing_count ? "is mostly level"
					     : "is level");
}

static struct hw_phrase growth_difference(const struct hw_fleet_index *index,
					  const struct hw_difference *difference)
{
	struct hw_phrase site = { "" };

	if (difference->has_site)
		site = at_place(index, difference->place);
	if (difference->has_site && hw_difference_lower(difference)->grows)
		site = phrase(", of which an extra %s%s", HW_RATE(difference->site_amount),
			      site.text);
	return phrase("%s%s; %s%s", growth_of(index, difference->group, true).text,
		      difference->is_lower ? "" : site.text,
		      growth_of(index, difference->reference, false).text,
		      difference->is_lower ? site.text : "");
}

static struct hw_phrase size_difference(const struct hw_fleet_index *index,
					const struct hw_difference *difference)
{
	const char *more = difference->is_lower ? "less" : "more";

	return phrase("%s takes %s, against %s for %s: %s %s in `%s`%s",
		      subject(index, difference->group, true).text,
		      HW_BYTES(difference->group->spreads[HW_ASPECT_SIZE].median),
		      HW_BYTES(difference->reference->spreads[HW_ASPECT_SIZE].median),
		      subject(index, difference->reference, false).text,
		      HW_BYTES(difference->term_bytes), more, hw_term_names[difference->term],
		      difference->has_site
			      ? PHRASE(", and %s %s%s", HW_BYTES(difference->site_amount), more,
				       at_place(index, difference->place).text)
			      : "");
}

static void add_fastest(json_t *sentences, const struct hw_fleet_index *index,
			const struct hw_group *group)
{
	const struct hw_share *share = hw_reading_fastest_share(&group->fastest->reading);
	struct hw_phrase site = share ? at_place(index, share->place) : (struct hw_phrase){ "" };

	if (group->grows)
		ADD(sentences, "%s%s%s.", growth_of(index, group, true).text,
		    share ? ", mostly" : "", site.text);
	else
		ADD(sentences, "In %s, %zu of %zu instances %s unlike the others: %s by %s%s.",
		    subject(index, group, false).text, group->growing_count, group->member_count,
		    group->growing_count == 1 ? "grows" : "grow",
		    index->members[group->fastest->root].kin.path,
		    HW_RATE(group->fastest->reading.bytes_per_second), site.text);
}

static bool growth_was_told(const struct hw_fleet *fleet, const struct hw_group *group)
{
	for (size_t i = 0; i < fleet->difference_count; i++)
		if (fleet->differences[i].aspect == HW_ASPECT_GROWTH &&
		    (fleet->differences[i].group == group ||
		     fleet->differences[i].reference == group))
			return group->grows;
	return false;
}

/* That what grows at a site is also larger there goes without saying. */
static bool follows_from_growth(const struct hw_fleet *fleet, const struct hw_difference *size)
{
	for (const struct hw_difference *at = fleet->differences;
	     at < size && at->aspect == HW_ASPECT_GROWTH; at++)
		if (at->group == size->group && at->has_site && size->has_site &&
		    at->key == size->key)
			return size->aspect == HW_ASPECT_SIZE;
	return false;
}

json_t *hw_fleet_sentences(const struct hw_fleet_index *index)
{
	const struct hw_fleet *fleet = &index->fleet;
	json_t *sentences = json_array();

	for (size_t i = 0; i < fleet->difference_count; i++) {
		const struct hw_difference *difference = &fleet->differences[i];

		if (!follows_from_growth(fleet, difference))
			ADD(sentences, "%s (%s confidence).",
			    (difference->aspect == HW_ASPECT_GROWTH
				     ? growth_difference
				     : size_difference)(index, difference)
				    .text,
			    hw_confidence_names[difference->confidence]);
	}
	if (fleet->difference_count == 0)
		ADD(sentences, fleet->compared_count > 1
				       ? "No group differs from the rest by more than noise."
			       : fleet->group_count == 1
				       ? "There is only one group, and nothing to compare it with."
				       : "Fewer than two groups have a verdict, so there is "
					 "nothing to compare; `heapwhy verdict FILE` says why.");
	for (size_t i = 0; i < fleet->group_count; i++)
		if (fleet->groups[i].growing_count > 0 &&
		    !growth_was_told(fleet, &fleet->groups[i]))
			add_fastest(sentences, index, &fleet->groups[i]);
	return sentences;
}

json_t *hw_fleet_notes(const struct hw_fleet_index *index)
{
	const struct hw_fleet *fleet = &index->fleet;
	json_t *notes = json_array();
	double oldest = 0;
	size_t count = 0;

	for (size_t i = 0; i < fleet->instance_count; i++) {
		const struct hw_instance *instance = &fleet->instances[i];
		const struct hw_member *root = &index->members[instance->root];

		if (instance->processes > 1 && count++ < MOST_SERVERS)
			ADD(notes,
			    "%s (%s) is %zu processes: %s%s by PSS, where their RSS "
			    "adds up to %s.",
			    index->programs.texts[root->program], root->kin.path,
			    instance->processes, instance->estimated_count ? "about " : "",
			    HW_BYTES(instance->reading.pss_bytes),
			    HW_BYTES(instance->reading.rss_bytes));
	}
	if (count > MOST_SERVERS)
		ADD(notes, "--json lists all %zu servers with workers.", count);
	for (size_t i = 0; i < fleet->group_count; i++)
		oldest = fmax(oldest, fleet->groups[i].oldest_seconds);
	if (fleet->age_seconds == 0)
		ADD(notes, "Figures are medians, with each instance at its own age.");
	else
		ADD(notes, "Figures are medians, with each instance as it was at the age of %s.%s",
		    HW_SECONDS(fleet->age_seconds),
		    oldest > 2 * fleet->age_seconds ? " Some have run much longer: see `--by "
						      "age`, or give a later age with `--to`."
						    : "");
	return notes;
}
