#include "alloc/scan/writer.h"

#include <link.h>
#include <sys/param.h>

#include "alloc/channel/channel.h"
#include "alloc/channel/journal.h"
#include "alloc/scan/glibc.h"
#include "alloc/stack/frames.h"

#define MOST_BUCKETS 4096
#define MOST_LINKS 1024
/* In the file, at the most that is usual. A link may bring a frame with it. */
#define BUCKET_BYTES 20
#define LINK_BYTES 32
#define BATCH_NUMBERS 1024

struct batch {
	size_t count;
	uint64_t numbers[BATCH_NUMBERS]; /* the part, the columns, then rows */
};

/* Picks the heaviest of many without sorting them: offer every weight, and then ask of each. */
struct podium {
	uint32_t places[HW_CLASSES];
};

static void flush(struct batch *batch)
{
	sigset_t before;

	if (batch->count > 2 && hw_frames_lock(&before)) {
		hw_encode_numbers(hw_journal_encoder(), HW_RECORD_SCAN, batch->numbers,
				  batch->count);
		hw_encoder_flush(hw_journal_encoder());
		hw_frames_unlock(&before);
	}
	batch->count = 2;
}

static void add_row(struct batch *batch, const uint64_t *row)
{
	size_t columns = batch->numbers[1];

	if (batch->count + columns > BATCH_NUMBERS)
		flush(batch);
	memcpy(batch->numbers + batch->count, row, columns * sizeof *row);
	batch->count += columns;
}

static void offer(struct podium *podium, uint64_t weight)
{
	podium->places[hw_class_of(weight)] += weight > 0;
}

static void keep_heaviest(struct podium *podium, uint32_t most)
{
	for (unsigned rank = HW_CLASSES; rank-- > 0;) {
		podium->places[rank] = MIN(podium->places[rank], most);
		most -= podium->places[rank];
	}
}

static bool wins(struct podium *podium, uint64_t weight)
{
	uint32_t *places = &podium->places[hw_class_of(weight)];

	return *places && (*places)--;
}

/* A lost byte is of more interest than a held one. */
static uint64_t weight_of(const struct hw_bucket_fates *bucket)
{
	const struct hw_block_tally *fates = bucket->fates;

	return fates[HW_REACHABLE].bytes + fates[HW_REACHABLE].blocks + bucket->doubtful_bytes +
	       64 * (fates[HW_LOST].bytes + fates[HW_LOST].blocks +
		     fates[HW_INDIRECTLY_LOST].bytes + fates[HW_INDIRECTLY_LOST].blocks);
}

static void write_buckets(const struct hw_summary *summary, uint32_t most)
{
	struct batch batch = { 2, { HW_SCAN_BUCKETS, HW_SCAN_BUCKET_COLUMNS } };
	struct podium podium = { { 0 } };

	for (uint32_t id = 1; id < summary->bucket_count; id++)
		offer(&podium, weight_of(&summary->buckets[id]));
	keep_heaviest(&podium, most);
	for (uint32_t id = 1; id < summary->bucket_count; id++) {
		uint64_t row[HW_SCAN_BUCKET_COLUMNS];

		if (!wins(&podium, weight_of(&summary->buckets[id])))
			continue;
		row[0] = id - 1;
		memcpy(row + 1, summary->buckets[id].fates, sizeof summary->buckets[id].fates);
		row[HW_SCAN_BUCKET_DOUBTFUL_BYTES] = summary->buckets[id].doubtful_bytes;
		add_row(&batch, row);
	}
	flush(&batch);
}

/* The links with the most bytes, those that lead to the most, and a way to each from its root. */
static void choose_links(struct hw_summary *summary, uint32_t most)
{
	struct hw_link *links = summary->links, *past = links + summary->link_count;
	struct podium own = { { 0 } }, retained = { { 0 } };

	for (const struct hw_link *link = links + 1; link < past; link++) {
		offer(&own, link->tally.bytes);
		offer(&retained, link->retained_bytes);
	}
	keep_heaviest(&own, most / 2);
	keep_heaviest(&retained, most / 4);
	for (struct hw_link *link = links + 1; link < past; link++) {
		bool is_heavy = wins(&own, link->tally.bytes);

		if (!wins(&retained, link->retained_bytes) && !is_heavy)
			continue;
		for (struct hw_link *step = link; step > links && !step->chosen && most > 0;
		     step = &links[step->via], most--)
			step->chosen = true;
	}
}

/* Defines a frame for the root, and returns its index plus one; or 0. */
static uint32_t define_variable(struct hw_seed seed)
{
	const struct hw_thread_variables *variables =
		seed.root == HW_ROOT_THREAD_LOCAL ? hw_glibc_variables_at(seed.place) : NULL;
	struct dl_find_object object;

	if ((seed.root != HW_ROOT_GLOBAL && !variables) ||
	    _dl_find_object(hw_pointer(variables ? variables->object : seed.place), &object) != 0)
		return 0;

	/* Modules are known through their frames, so each gets one, at an address that is no code.
	 */
	struct hw_frame *anchor =
		hw_frames_find((uintptr_t)object.dlfo_link_map->l_ld + 1, HW_LOAD(hw_frames_epoch));
	sigset_t before;
	if (!anchor || !hw_frames_lock(&before))
		return 0;

	uint32_t index = hw_journal_define_variable(
		anchor->module,
		variables ? anchor->module->identity.bias + variables->depth_bytes - seed.place
			  : seed.place,
		variables ? HW_FRAME_THREAD_VARIABLE : HW_FRAME_VARIABLE);
	hw_frames_unlock(&before);
	return index + 1;
}

static void write_links(struct hw_summary *summary)
{
	struct batch batch = { 2, { HW_SCAN_LINKS, HW_LINK_COLUMNS } };

	for (const struct hw_link *link = summary->links + 1;
	     link < summary->links + summary->link_count; link++) {
		struct hw_root_group *group = &summary->groups[link->group];

		if (!link->chosen)
			continue;
		if (!group->named)
			group->variable = define_variable(group->seed);
		group->named = true;
		add_row(&batch, (const uint64_t[HW_LINK_COLUMNS]){
					[HW_LINK_ROOT] = group->seed.root,
					[HW_LINK_VARIABLE] = group->variable,
					[HW_LINK_FROM] = link->from,
					[HW_LINK_TO] = link->to - 1,
					[HW_LINK_BYTES] = link->tally.bytes,
					[HW_LINK_BLOCKS] = link->tally.blocks,
					[HW_LINK_MAPPER] = group->mapper,
				});
	}
	flush(&batch);
}

static uint32_t journal_bytes(void)
{
	return HW_LOAD(hw_channel->lengths[HW_ARRAY_JOURNAL]);
}

uint64_t hw_scan_write_details(struct hw_summary *summary, uint64_t most_bytes)
{
	uint32_t before = journal_bytes();

	write_buckets(summary, (uint32_t)MIN(most_bytes / 2 / BUCKET_BYTES, MOST_BUCKETS));
	choose_links(summary, (uint32_t)MIN(most_bytes / 2 / LINK_BYTES, MOST_LINKS));
	write_links(summary);
	return journal_bytes() - before;
}

uint64_t hw_scan_write_summary(const uint64_t row[HW_SCAN_COLUMNS])
{
	static struct batch batch = { 2, { HW_SCAN_SUMMARY, HW_SCAN_COLUMNS } };
	uint32_t before = journal_bytes();

	add_row(&batch, row);
	flush(&batch);
	return journal_bytes() - before;
}
