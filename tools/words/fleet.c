/* What a comparison found, in words. Both views show these. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "stats/units.h"
#include "tools/views/fleet.h"
#include "tools/views/json.h"

static struct hw_words round_age(double seconds)
{
	struct hw_words words = hw_seconds_in_words(seconds);

	if (seconds == 60 || seconds == 3600 || seconds == 86400)
		snprintf(words.text, sizeof words.text, "1 %s",
			 seconds == 60     ? "min"
			 : seconds == 3600 ? "h"
					   : "day");
	char *decimals = strstr(words.text, ".0 ");
	if (decimals)
		memmove(decimals, decimals + 2, strlen(decimals + 2) + 1);
	return words;
}

struct hw_group_name hw_group_name(const struct hw_fleet_index *roll, uint32_t id)
{
	struct hw_group_name name;

	if (roll->tag)
		snprintf(name.text, sizeof name.text, "%s", roll->groups.texts[id]);
	else if (id == 0)
		snprintf(name.text, sizeof name.text, "under %s",
			 round_age(hw_age_band_seconds(1)).text);
	else if (id + 1 == HW_AGE_BANDS)
		snprintf(name.text, sizeof name.text, "over %s",
			 round_age(hw_age_band_seconds(id)).text);
	else
		snprintf(name.text, sizeof name.text, "%s to %s",
			 round_age(hw_age_band_seconds(id)).text,
			 round_age(hw_age_band_seconds(id + 1)).text);
	return name;
}

static void say_name(FILE *out, const struct hw_fleet_index *roll, const struct hw_group *group)
{
	struct hw_group_name name = hw_group_name(roll, group->id);

	/* A bare 2.3 would read as a quantity. */
	if (!roll->tag || !isalpha((unsigned char)*name.text))
		fprintf(out, "%s ", roll->tag ?: "the group aged");
	fputs(name.text, out);
}

static void say_place(FILE *out, const struct hw_fleet_index *roll, uint32_t number)
{
	json_t *place = json_array_get(roll->places, number);
	const char *file = json_string_value(json_object_get(place, "file"));
	json_int_t line = json_integer_value(json_object_get(place, "line"));

	fprintf(out, " at %s", json_string_value(json_object_get(place, "name")));
	if (file && line > 0)
		fprintf(out, " (%s:%lld)", basename(file), line);
}

static void say_growth(FILE *out, const struct hw_fleet_index *roll, const struct hw_group *group)
{
	say_name(out, roll, group);
	if (group->grows)
		fprintf(out, " grows %s", HW_RATE(group->spreads[HW_ASPECT_GROWTH].median));
	else
		fputs(group->growing_count ? " is mostly level" : " is level", out);
}

static void say_growth_difference(FILE *out, const struct hw_fleet_index *roll,
				  const struct hw_difference *difference)
{
	const struct hw_group *sides[] = { difference->group, difference->reference };

	for (size_t i = 0; i < 2; i++) {
		fputs(i ? "; " : "", out);
		say_growth(out, roll, sides[i]);
		if (!difference->has_site || sides[i] != hw_difference_higher(difference))
			continue;
		if (hw_difference_lower(difference)->grows)
			fprintf(out, ", of which an extra %s", HW_RATE(difference->site_amount));
		say_place(out, roll, difference->place);
	}
}

static void say_size_difference(FILE *out, const struct hw_fleet_index *roll,
				const struct hw_difference *difference)
{
	say_name(out, roll, difference->group);
	fprintf(out, " takes %s, against %s for ",
		HW_BYTES(difference->group->spreads[HW_ASPECT_SIZE].median),
		HW_BYTES(difference->reference->spreads[HW_ASPECT_SIZE].median));
	say_name(out, roll, difference->reference);
	fprintf(out, ": %s %s in `%s`", HW_BYTES(difference->term_bytes),
		difference->is_lower ? "less" : "more", hw_term_names[difference->term]);
	if (difference->has_site) {
		fprintf(out, ", and %s %s", HW_BYTES(difference->site_amount),
			difference->is_lower ? "less" : "more");
		say_place(out, roll, difference->place);
	}
}

static void say_fastest(FILE *out, const struct hw_fleet_index *roll, const struct hw_group *group)
{
	const struct hw_share *share = hw_reading_fastest_share(&group->fastest->reading);

	if (group->grows) {
		say_growth(out, roll, group);
		fputs(share ? ", mostly" : "", out);
	} else {
		fputs("In ", out);
		say_name(out, roll, group);
		fprintf(out, ", %zu of %zu instances %s unlike the others: %s by %s",
			group->growing_count, group->member_count,
			group->growing_count == 1 ? "grows" : "grow",
			roll->members[group->fastest->root].path,
			HW_RATE(group->fastest->reading.bytes_per_second));
	}
	if (share)
		say_place(out, roll, share->place);
}

static void say_no_difference(FILE *out, const struct hw_fleet *fleet)
{
	if (fleet->compared_count > 1)
		fputs("No group differs from the rest by more than noise", out);
	else if (fleet->group_count == 1)
		fputs("There is only one group, and nothing to compare it with", out);
	else
		fputs("Fewer than two groups have a verdict, so there is nothing to compare; "
		      "`heapwhy verdict FILE` says why",
		      out);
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

json_t *hw_fleet_sentences(const struct hw_fleet_index *roll)
{
	const struct hw_fleet *fleet = &roll->fleet;
	json_t *sentences = json_array();
	char *text;
	size_t size;
	FILE *out = hw_need(open_memstream(&text, &size));

	/* Each ends with a zero, which no name holds. */
	for (size_t i = 0; i < fleet->difference_count; i++) {
		const struct hw_difference *difference = &fleet->differences[i];

		if (follows_from_growth(fleet, difference))
			continue;
		(difference->aspect == HW_ASPECT_GROWTH
			 ? say_growth_difference
			 : say_size_difference)(out, roll, difference);
		fprintf(out, " (%s confidence).%c", hw_confidence_names[difference->confidence], 0);
	}
	if (fleet->difference_count == 0) {
		say_no_difference(out, fleet);
		fprintf(out, ".%c", 0);
	}
	for (size_t i = 0; i < fleet->group_count; i++) {
		if (fleet->groups[i].growing_count == 0 ||
		    growth_was_told(fleet, &fleet->groups[i]))
			continue;
		say_fastest(out, roll, &fleet->groups[i]);
		fprintf(out, ".%c", 0);
	}
	fclose(out);
	for (char *sentence = text; sentence < text + size; sentence += strlen(sentence) + 1) {
		if (!roll->tag && *sentence == 't')
			*sentence = 'T';
		json_array_append_new(sentences, hw_json_text(sentence));
	}
	free(text);
	return sentences;
}
