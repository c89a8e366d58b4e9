#include "set.h"

#define ROW(title, function, ...)                                                                  \
	{                                                                                          \
		.name = (title), .play = (function), .verdict = { __VA_ARGS__ },                   \
		.only_on = "glibc"                                                                 \
	}

static const struct scenario scenarios[] = {
	ROW("c-cleared-visited-set", play_cleared_visited_set, "allocator", NULL),
	ROW("c-query-threads", play_query_threads, "allocator", NULL),
	ROW("c-stitched-panorama", play_stitched_panorama, "allocator", NULL),
	ROW("c-harvested-titles", play_harvested_titles, "fragmentation", "index_title"),
	ROW("c-shrunk-datagrams", play_shrunk_datagrams, "fragmentation", "receive_batch"),
	ROW("c-abandoned-retries", play_abandoned_retries, "leak", "schedule_retry"),
	ROW("c-shared-tiles", play_shared_tiles, "cache", "render_tile"),
	ROW("c-pipeline", play_pipeline, "healthy", NULL),
	{ 0 },
};

const struct scenario *const catalogue[] = { scenarios, NULL };
