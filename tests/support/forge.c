#include "tests/support/forge.h"

#define CALLERS 12
#define PAGE_BYTES 4096
#define FILE_BYTES (4 << 20)

static void fact(struct forge *forge, enum hw_fact which, uint64_t value)
{
	hw_encode_row(&forge->encoder, HW_TABLE_FACTS, which, &value);
}

static void frame(struct forge *forge, uint64_t offset)
{
	hw_encode_numbers(&forge->encoder, HW_RECORD_FRAME, (uint64_t[]){ 0, offset, 0 }, 3);
}

void forge_begin(struct forge *forge, struct forge_site *sites, hw_sink *sink, void *context)
{
	memset(forge, 0, sizeof *forge);
	forge->sites = sites;
	hw_encoder_init(&forge->encoder, sink, context);
	hw_encode_file_header(&forge->encoder);
	fact(forge, HW_FACT_PID, 1);
	fact(forge, HW_FACT_EXACT, 1);
	fact(forge, HW_FACT_PAGE_BYTES, PAGE_BYTES);
	fact(forge, HW_FACT_NATIVE_JEMALLOC, 1);
	hw_encode_text(&forge->encoder, HW_TEXT_PROGRAM, "forged");
	hw_encode_module(&forge->encoder, &(struct hw_module_identity){ .path = "forged" });
	for (uint64_t caller = 0; caller < CALLERS; caller++)
		frame(forge, 16 * (caller + 1));
}

size_t forge_add_site(struct forge *forge, uint64_t block_bytes)
{
	size_t site = forge->site_count++;
	uint64_t stack[2 + CALLERS] = { 0, CALLERS + site };

	for (uint64_t caller = 0; caller < CALLERS; caller++)
		stack[2 + caller] = caller;
	forge->sites[site] = (struct forge_site){ .size_class = hw_class_of(block_bytes) };
	frame(forge, FORGE_OFFSET(site));
	hw_encode_numbers(&forge->encoder, HW_RECORD_STACK, stack, 2 + CALLERS);
	hw_encode_numbers(&forge->encoder, HW_RECORD_BUCKET,
			  (uint64_t[]){ site, forge->sites[site].size_class }, 2);
	return site;
}

void forge_hold(struct forge *forge, size_t site, double bytes, uint64_t replaced_blocks)
{
	struct forge_site *held = &forge->sites[site];
	uint64_t size = hw_class_bytes(held->size_class), blocks = (uint64_t)bytes / size;

	held->frees +=
		replaced_blocks + (held->live_blocks > blocks ? held->live_blocks - blocks : 0);
	forge->blocks[held->size_class] += blocks - held->live_blocks;
	held->live_blocks = blocks;

	const uint64_t counts[HW_COUNTS] = {
		[HW_COUNT_LIVE_BYTES] = blocks * size,
		[HW_COUNT_LIVE_BLOCKS] = blocks,
		[HW_COUNT_FREED_BYTES] = held->frees * size,
		[HW_COUNT_FREES] = held->frees,
		[HW_COUNT_SAMPLES] = 1000,
	};
	hw_encode_row(&forge->encoder, HW_TABLE_COUNTS, site, counts);
}

void forge_ages(struct forge *forge, size_t site, const struct hw_ages *ages, uint64_t sample_bytes)
{
	uint64_t numbers[4 + 3 * HW_CLASSES] = { (uint64_t)(ages->seconds * 1e6), site,
						 sample_bytes, HW_CLASSES };

	for (unsigned age_class = 0; age_class < HW_CLASSES; age_class++) {
		numbers[4 + 3 * age_class] = age_class;
		numbers[5 + 3 * age_class] = (uint64_t)ages->live_bytes[age_class];
		numbers[6 + 3 * age_class] = (uint64_t)ages->dead_bytes[age_class];
	}
	hw_encode_numbers(&forge->encoder, HW_RECORD_SURVEY, numbers, 1);
	hw_encode_numbers(&forge->encoder, HW_RECORD_AGES, numbers,
			  sizeof numbers / sizeof *numbers);
}

void forge_kill(struct forge *forge, int signal, bool by_oom)
{
	fact(forge, HW_FACT_KILL_SIGNAL, (uint64_t)signal);
	fact(forge, HW_FACT_KILLED_BY_OOM, by_oom);
}

void forge_snapshot(struct forge *forge, double seconds)
{
	uint64_t *gauges = forge->gauges, heap = 0;

	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++) {
		heap += forge->blocks[size_class] * hw_class_bytes(size_class);
		if (forge->blocks[size_class] != forge->written_blocks[size_class])
			hw_encode_row(&forge->encoder, HW_TABLE_BINS, size_class,
				      (uint64_t[HW_BIN_COLUMNS]){ forge->blocks[size_class], 0 });
		forge->written_blocks[size_class] = forge->blocks[size_class];
	}
	gauges[HW_GAUGE_ACTIVE] = heap;
	gauges[HW_GAUGE_RSS_ANONYMOUS] = heap + gauges[HW_GAUGE_DIRTY] +
					 gauges[HW_GAUGE_OTHER_ANONYMOUS] - gauges[HW_GAUGE_SWAP];
	gauges[HW_GAUGE_RSS_FILES] = FILE_BYTES;
	if (gauges[HW_GAUGE_RSS_ANONYMOUS] + FILE_BYTES > gauges[HW_GAUGE_RSS_PEAK])
		gauges[HW_GAUGE_RSS_PEAK] = gauges[HW_GAUGE_RSS_ANONYMOUS] + FILE_BYTES;
	if (forge->skips_census)
		gauges[HW_GAUGE_OTHER_ANONYMOUS] = forge->written_gauges[HW_GAUGE_OTHER_ANONYMOUS];
	else
		gauges[HW_GAUGE_CENSUS_COUNT]++;
	for (enum hw_gauge gauge = 0; gauge < HW_GAUGES; gauge++)
		if (gauges[gauge] != forge->written_gauges[gauge])
			hw_encode_row(&forge->encoder, HW_TABLE_GAUGES, gauge, &gauges[gauge]);
	memcpy(forge->written_gauges, gauges, sizeof forge->written_gauges);
	hw_encode_numbers(&forge->encoder, HW_RECORD_SNAPSHOT,
			  &(uint64_t){ (uint64_t)(seconds * 1e6) }, 1);
}

int forge_end(struct forge *forge)
{
	hw_encode_numbers(&forge->encoder, HW_RECORD_END, &(uint64_t){ HW_END_EXIT }, 1);
	return hw_encoder_flush(&forge->encoder);
}
