/*
 * tests/support/forge.h: writes the recording of a process that never ran, so that time can be an
 * argument. Its heap has no waste but what is asked for. Its frames have no names: site N is at
 * offset FORGE_OFFSET(N) of the module "forged".
 */
#pragma once
#include "stats/ages.h"
#include "stats/format/encoder.h"

#define FORGE_OFFSET(site) (0x10000 + 16 * (uint64_t)(site))

struct forge_site {
	unsigned size_class;
	uint64_t live_blocks, frees;
};

struct forge {
	struct forge_site *sites;
	size_t site_count;
	uint64_t blocks[HW_CLASSES], written_blocks[HW_CLASSES];
	/* Set any that the heap does not decide, such as the cgroup's. */
	uint64_t gauges[HW_GAUGES], written_gauges[HW_GAUGES];
	bool skips_census; /* so that other anonymous memory shows only in RSS */
	struct hw_encoder encoder;
};

/* `sites` is room for all that will be added. */
void forge_begin(struct forge *forge, struct forge_site *sites, hw_sink *sink, void *context);
/* Blocks of a size that is a class's own. Returns the site's number. */
size_t forge_add_site(struct forge *forge, uint64_t block_bytes);
/* Sets a site's live bytes, after `replaced_blocks` more were allocated and freed. */
void forge_hold(struct forge *forge, size_t site, double bytes, uint64_t replaced_blocks);
/* A survey with one site's life table, for the next snapshot.  */
void forge_ages(struct forge *forge, size_t site, const struct hw_ages *ages,
		uint64_t sample_bytes);
/* What `run` adds after a death. */
void forge_kill(struct forge *forge, int signal, bool by_oom);
void forge_snapshot(struct forge *forge, double seconds);
/* Returns the sink's first error. */
int forge_end(struct forge *forge);
