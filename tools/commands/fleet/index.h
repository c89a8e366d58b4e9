/*
 * tools/commands/fleet/index.h: reads a fleet's recordings, and keeps the names that its numbers
 * stand for.
 *
 * Each recording is read twice, in workers: for its age and parent, and then up to the age that is
 * compared. About 1.5 KiB of it stays in memory.
 */
#pragma once
#include "stats/fleet/fleet.h"
#include "tools/dictionary.h"
#include "tools/listing.h"
#include "tools/query.h"
#include "tools/relatives.h"

struct hw_member {
	struct hw_kin kin;
	uint32_t program, tags;
	double first_seconds; /* of its window's first snapshot */
};

struct hw_skipped {
	const char *path, *problem;
};

struct hw_fleet_index {
	const struct hw_query *query;
	const char *tag; /* NULL to group by age */
	struct hw_fleet fleet;

	struct hw_listing listing;
	struct hw_member *members; /* one for each process */
	struct hw_skipped *skipped;
	size_t skipped_count, tagged_count;
	struct hw_dictionary groups, tag_keys, programs, warnings;
	/* By place: {name, function, file, line, module}. */
	json_t *places;

	struct hw_dictionary tag_sets, site_keys, place_keys;
};

/* Fills in the fleet's processes. Those that cannot be read are skipped. */
void hw_fleet_index_build(struct hw_fleet_index *index);
/* Takes the readings that the fleet's plan wants. */
void hw_fleet_index_measure(struct hw_fleet_index *index);
void hw_fleet_index_skip(struct hw_fleet_index *index, const char *path, const char *problem);

struct hw_outcome;
void hw_fleet_index_keep_warnings(struct hw_fleet_index *index, struct hw_outcome *outcome);
