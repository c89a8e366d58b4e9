#include "alloc/mappings/owners.h"

#include <errno.h>
#include <sys/param.h>

#include "alloc/base/lock.h"
#include "alloc/base/state.h"
#include "alloc/channel/channel.h"
#include "alloc/mappings/threads.h"
#include "alloc/sampling/buckets.h"

#define SLOTS 1024
/* Entries that are passed over in looking for one thread. */
#define ENTRIES_PER_THREAD 64
/* Long enough for a thread that was preempted to run again. */
#define NAPS 200
#define NAP_NS 50000

/* With no bucket, it unmaps. */
static struct slot {
	struct hw_owned change;
	uint64_t filled; /* its place in the queue, plus one */
} slots[SLOTS];

static _Alignas(64) uint64_t joined;
static _Alignas(64) uint64_t applied;
static uint64_t stuck_at = UINT64_MAX;
static bool locked, changing;
static struct hw_owned_table table;

static void publish(uint32_t id, const struct hw_owned *owned)
{
	struct hw_owned *copy = HW_LOAD(hw_tracking) ? hw_channel_reach(HW_ARRAY_OWNED, id) : NULL;

	if (copy)
		*copy = *owned;
}

static const struct hw_owned *change_at(uint64_t place)
{
	const struct slot *slot = &slots[place % SLOTS];

	return HW_LOAD(slot->filled) == place + 1 ? &slot->change : NULL;
}

/* A wrapper is known by its having several callers, even ones that no census ever meets. */
static void note_unmapped(uint32_t bucket)
{
	if (bucket && !HW_LOAD(hw_buckets_at(bucket)->counters->allocated_blocks))
		hw_buckets_adjust(bucket, &(struct hw_bucket_change){ .allocated_blocks = 1,
								      .freed_blocks = 1 });
}

static void apply_queue(void)
{
	uint64_t place = HW_LOAD(applied);

	HW_STORE(changing, true);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	table.on_change = publish;
	for (const struct hw_owned *change; (change = change_at(place)); place++) {
		if (change->bucket)
			hw_owned_put(&table, change);
		else
			note_unmapped(
				hw_owned_cut(&table, change->start, change->end, change->ticket));
	}
	HW_STORE(applied, place);
	HW_STORE(changing, false);
}

/* Not from within our own code, where the table's memory may be locked by this very thread. */
static void try_to_apply(void)
{
	if (hw_thread.busy)
		return;

	int saved_errno = errno;
	hw_thread.busy = true;
	/* A thread that found it locked has left its change to us. */
	while (change_at(HW_LOAD(applied)) && !HW_SWAP(locked, true)) {
		apply_queue();
		(void)HW_SWAP(locked, false);
	}
	hw_thread.busy = false;
	errno = saved_errno;
}

/* A queue that stays stuck is waited for once. Then changes are lost until it moves. */
HW_SLOW bool make_room(uint64_t full_at)
{
	for (int naps = 0; naps < NAPS; naps++) {
		try_to_apply();
		if (HW_LOAD(applied) != full_at)
			return true;
		if (hw_thread.busy || HW_LOAD(stuck_at) == full_at)
			return false;
		hw_sleep_ns(NAP_NS);
	}
	HW_STORE(stuck_at, full_at);
	return false;
}

HW_INLINE void join_queue(struct hw_owned change)
{
	uint64_t place;

	for (;;) {
		uint64_t done = HW_LOAD(applied);

		place = HW_LOAD(joined);
		if (HW_UNLIKELY(place - done >= SLOTS)) {
			if (!make_room(done))
				return;
		} else if (HW_CAS(joined, &place, place + 1)) {
			break;
		}
	}
	change.ticket = change.bucket ? place : change.ticket;
	slots[place % SLOTS].change = change;
	HW_STORE(slots[place % SLOTS].filled, place + 1);
	try_to_apply();
}

uint64_t hw_owners_ticket(void)
{
	return HW_LOAD(joined);
}

void hw_owners_add(const struct hw_owned *owned)
{
	join_queue(*owned);
}

void hw_owners_remove(uintptr_t start, uintptr_t end, uint64_t ticket)
{
	join_queue((struct hw_owned){ .start = start, .end = end, .ticket = ticket });
}

void hw_owners_after_fork(void)
{
	if (changing)
		table.root = table.spare = table.nodes.used = 0;
	if (locked)
		locked = changing = false;
	/* The threads that were about to fill these are gone. */
	for (uint64_t place = applied; place < joined; place++)
		if (!change_at(place))
			slots[place % SLOTS] = (struct slot){ .filled = place + 1 };
	for (uint32_t id = 1; id < table.nodes.used; id++)
		if (hw_owned_at(&table, id)->end)
			publish(id, hw_owned_at(&table, id));
}

void hw_owners_check_threads(uint32_t most)
{
	static uint32_t id;
	int saved_errno = errno;

	if (HW_SWAP(locked, true))
		return;

	bool was_busy = HW_SWAP(hw_thread.busy, true);
	apply_queue();
	for (uint32_t left = MIN(table.nodes.used, most * ENTRIES_PER_THREAD); left > 1 && most > 0;
	     left--) {
		struct hw_owned *owned = hw_owned_at(&table, id = id % (table.nodes.used - 1) + 1);

		if (!owned->end || !owned->thread_depth)
			continue;
		owned->thread_state = (uint8_t)hw_threads_state(owned);
		publish(id, owned);
		most--;
	}
	HW_STORE(locked, false);
	hw_thread.busy = was_busy;
	errno = saved_errno;
}

static void read_batch(struct hw_owners_reader *reader, uintptr_t address)
{
	reader->count = reader->next = 0;
	for (int naps = 0; HW_SWAP(locked, true); naps++) {
		reader->finished = reader->failed = naps == NAPS;
		if (reader->failed)
			return;
		hw_sleep_ns(NAP_NS);
	}
	apply_queue();
	while (reader->count < HW_OWNERS_BATCH && !reader->finished) {
		const struct hw_owned *owned = hw_owned_above(&table, address);

		reader->finished = !owned;
		if (owned) {
			reader->batch[reader->count++] = *owned;
			address = owned->end;
		}
	}
	HW_STORE(locked, false);
}

const struct hw_owned *hw_owners_above(struct hw_owners_reader *reader, uintptr_t address)
{
	while (reader->next < reader->count && reader->batch[reader->next].end <= address)
		reader->next++;
	if (reader->next == reader->count && !reader->finished)
		read_batch(reader, address);
	return reader->next < reader->count ? &reader->batch[reader->next] : NULL;
}
