/* Workers own a shard each. In one, a bad record is retried for ever, and each try is noted. */
#include "set.h"

#define SHARDS 4

static struct note {
	struct note *older;
} * rows, *attempts;
static size_t poisoned;

static OWN_FRAME void load_row(void)
{
	struct note *row = touched(malloc(2000), 2000);

	row->older = rows;
	rows = row;
}

static OWN_FRAME void note_attempt(void)
{
	size_t size = draw_count(800, 2500);
	struct note *attempt = touched(malloc(size), size);

	attempt->older = attempts;
	attempts = attempt;
}

static void serve_shard(size_t shard)
{
	double tries = draw_real(13e3, 19e3), begins_at = draw_real(0.15, 0.3);
	struct traffic traffic = { 0 };

	/* The sick worker is never the largest. */
	for (size_t left = shard == poisoned ? 1500 : draw_count(18000, 22000); left; left--)
		load_row();
	while (gateway_tick())
		for (size_t due = traffic_due(&traffic, tries); due; due--)
			if (shard == poisoned && run_progress() > begins_at)
				note_attempt();
}

void play_poisoned_shard(void)
{
	poisoned = draw_count(0, SHARDS - 1);
	gateway_open(draw_real(13, 19), 3);
	family_run(SHARDS, serve_shard);
}
