#include "set.h"

static const struct scenario scenarios[] = {
	{ .name = "b-copied-handlers", .play = play_copied_handlers, .verdict = { "leak" } },
	{ .name = "b-poisoned-shard",
	  .play = play_poisoned_shard,
	  .verdict = { "leak", "note_attempt" } },
	{ .name = "b-thread-contexts",
	  .play = play_thread_contexts,
	  .verdict = { "leak", "transcode" } },
	{ .name = "b-unfreed-patterns",
	  .play = play_unfreed_patterns,
	  .verdict = { "leak", "apply_filter" } },
	{ .name = "b-resized-cache",
	  .play = play_resized_cache,
	  .verdict = { "cache", "store_thumbnail" } },
	{ .name = "b-undo-history",
	  .play = play_undo_history,
	  .verdict = { "cache", "edit_path" } },
	{ .name = "b-buffered-uploads",
	  .play = play_buffered_uploads,
	  .verdict = { "workload", "receive_to" } },
	/* glibc keeps all of the spool's pages once it has drained. */
	{ .name = "b-outage-spool",
	  .play = play_outage_spool,
	  .verdict = { "workload", "queue_event" },
	  .on_glibc = { { "allocator" } } },
	{ .name = "b-staged-jobs",
	  .play = play_staged_jobs,
	  .verdict = { "workload", "read_record" } },
	/* glibc shrinks in place, so there the packed documents pin every page. */
	{ .name = "b-compacted-documents",
	  .play = play_compacted_documents,
	  .verdict = { "fragmentation", "store_draft" },
	  .on_glibc = { { "fragmentation", "pack_document" } } },
	/* glibc does not round up: the rest of each descriptor's page is free space. */
	{ .name = "b-aligned-descriptors",
	  .play = play_aligned_descriptors,
	  .verdict = { "allocator", "create_descriptor" },
	  .on_glibc = { { "fragmentation", "create_descriptor" } } },
	{ .name = "b-static-counters", .play = play_static_counters, .verdict = { "non-heap" } },
	{ .name = "b-copied-settings",
	  .play = play_copied_settings,
	  .verdict = { "churn", "score_candidate" } },
	/* On glibc, RSS is level, and the finished tasks' pages come to about a third of it. */
	{ .name = "b-draining-work-list",
	  .play = play_draining_work_list,
	  .verdict = { "healthy" },
	  .on_glibc = { { "allocator" }, "healthy" } },
	{ .name = "b-shared-model", .play = play_shared_model, .verdict = { "healthy" } },
	{ 0 },
};

const struct scenario *const catalogue[] = { scenarios, NULL };
