#include "set.h"

#define ROW(title, function, ...)                                                                  \
	{                                                                                          \
		.name = (title), .play = (function), .verdict = { __VA_ARGS__ }                    \
	}

static const struct scenario scenarios[] = {
	ROW("a-aborted-compression", play_aborted_compression, "leak", "compress_response"),
	ROW("a-orphaned-fragments", play_orphaned_fragments, "leak", "hold_fragment"),
	ROW("a-pinned-configurations", play_pinned_configurations, "leak", "add_route"),
	ROW("a-recycled-workers", play_recycled_workers, "leak", "audit_request"),
	ROW("a-squeezed-cache", play_squeezed_cache, "leak", "open_cursor"),
	ROW("a-stalled-epoch", play_stalled_epoch, "leak", "publish_version"),
	ROW("a-buffer-free-list", play_buffer_free_list, "cache", "begin_transfer"),
	ROW("a-interned-symbols", play_interned_symbols, "cache", "intern_symbol"),
	/* On glibc, a run that ends just after a flush still has that table's pages resident. */
	{ .name = "a-memtable",
	  .play = play_memtable,
	  .verdict = { "workload", "insert_row" },
	  .on_glibc = { { "workload", "insert_row" }, "allocator" } },
	/* Only the blocks' ages, which stay level, tell it from a backlog. */
	{ .name = "a-rising-calls",
	  .play = play_rising_calls,
	  .verdict = { "workload", "accept_call" },
	  .tolerated = "inconclusive" },
	ROW("a-order-book", play_order_book, "fragmentation", "place_order"),
	{ .name = "a-parked-importers",
	  .play = play_parked_importers,
	  .verdict = { "allocator" },
	  .malloc_conf = "narenas:8" },
	ROW("a-fiber-stacks", play_fiber_stacks, "non-heap", "spawn_fiber"),
	ROW("a-message-trees", play_message_trees, "churn", "parse_value"),
	ROW("a-mailboxes", play_mailboxes, "healthy", NULL),
	ROW("a-refreshed-records", play_refreshed_records, "healthy", NULL),
	{ 0 },
};

const struct scenario *const catalogue[] = { scenarios, NULL };
