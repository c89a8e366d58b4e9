/* tools/words/live.h: sentences that leaks, caches and the workload have in common. */
#pragma once
#include "tools/words/verdict.h"

/* The subject of a summary. */
struct hw_sentence hw_memory_in_words(const struct hw_telling *telling);
struct hw_words hw_rise_in_words(const struct hw_telling *telling);

static inline bool hw_is_partly_untouched(const struct hw_finding *finding)
{
	return finding->site_count &&
	       finding->sites->untouched_bytes > finding->sites->live_bytes / 8;
}

/* `meaning` follows the sentence on their ages. */
void hw_tell_blocks(struct hw_telling *telling, const char *meaning);
void hw_tell_pools(struct hw_telling *telling);
void hw_tell_reservation(struct hw_telling *telling);
void hw_tell_untouched(struct hw_telling *telling);
