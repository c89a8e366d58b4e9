#include "alloc/mappings/owners.h"

#include <errno.h>

#include "alloc/base/lock.h"
#include "alloc/sampling/buckets.h"

#define SLOTS 1024
#define BATCH 128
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

static const struct hw_owned *change_at(uint64_t place)
{
	const struct slot *slot = &slots[place % SLOTS];

	return HW_LOAD(slot->filled) == place + 1 ? &slot->change : NULL;
}

/* A wrapper is known by its having several callers, even ones that no census ever meets. */
static void note_unmapped(uint32_t bucket)
{
	if (bucket && !HW_LOAD(hw_buckets_at(bucket)->allocated_blocks))
		hw_buckets_adjust(bucket, &(struct hw_bucket_change){ .allocated_blocks = 1,
								      .freed_blocks = 1 });
}

static bool undoes(const struct hw_owned *later, const struct hw_owned *added)
{
	return later && !later->bucket && later->start == added->start &&
	       later->end == added->end && later->ticket > added->ticket;
}

static void apply_queue(void)
{
	uint64_t place = HW_LOAD(applied), cleared_start = 0, cleared_end = 0;

	HW_STORE(changing, true);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	for (const struct hw_owned *change; (change = change_at(place)); place++) {
		if (!change->bucket) {
			note_unmapped(
				hw_owned_cut(&table, change->start, change->end, change->ticket));
		} else if (!undoes(change_at(place + 1), change)) {
			hw_owned_put(&table, change);
			cleared_end = 0;
		} else {
			/* A loop gets the same address each time, and never reaches the table. */
			if (change->start != cleared_start || change->end != cleared_end)
				hw_owned_cut(&table, change->start, change->end, UINT64_MAX);
			cleared_start = change->start;
			cleared_end = change->end;
			note_unmapped(change->bucket);
			place++;
		}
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
	if (!HW_SWAP(locked, true)) {
		apply_queue();
		HW_STORE(locked, false);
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
	if (HW_UNLIKELY(place % BATCH == BATCH - 1))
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
	/* A signal handler forked from within our code, which will carry on. */
	if (hw_thread.busy)
		return;
	if (changing)
		table.root = table.spare = 0;
	if (locked)
		locked = changing = false;
	/* The threads that were about to fill these are gone. */
	for (uint64_t place = applied; place < joined; place++)
		if (!change_at(place))
			slots[place % SLOTS] = (struct slot){ .filled = place + 1 };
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
