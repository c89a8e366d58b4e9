#include "alloc/scan/world.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/base/lock.h"
#include "alloc/scan/glibc.h"
#include "alloc/scan/task.h"

/* A thread that is spared may well move on within this. */
#define GRACE_NS (10 * HW_MS)
#define LONGEST_NAP_NS HW_MS
#define LONGEST_BLOCKED_NS (100 * HW_MS)
/* A timeout that is no older than this may begin again. */
#define FRESH_NS (3 * HW_MS)
#define MOST_STUCK_ROUNDS 16

static bool holds_signal_back(const struct hw_task_status *status)
{
	return status->blocked & status->pending & HW_HALT_SIGNAL_BIT;
}

/* Whether one of our thread-local flags is set in another thread, or cannot be read. */
static bool may_be_set(const struct hw_world *world, const struct hw_halt_slot *slot,
		       const void *own)
{
	uintptr_t depth = (uintptr_t)__builtin_thread_pointer() - (uintptr_t)own;
	char value;

	return !hw_work_read(world->work, slot->sleeper.thread_pointer - depth, &value, 1) || value;
}

static enum hw_harm harm_to(const struct hw_world *world, const struct hw_halt_slot *slot)
{
	enum hw_harm harm = hw_task_harm(world->tasks, slot->tid, &slot->call);

	if (harm != HW_RESTARTS_UNLESS_WRAPPED)
		return harm;
	return slot->sleeper.thread_pointer && may_be_set(world, slot, &hw_restart_has_caller)
		       ? HW_HARMLESS
		       : HW_RESTARTS_TIMEOUT;
}

/* Whether it is to be left asleep. */
static bool watch(const struct hw_world *world, struct hw_halt_slot *slot,
		  const struct hw_task_status *status)
{
	enum hw_harm harm = status->state == 'S' ? harm_to(world, slot) : HW_HARMLESS;
	bool is_fresh = status->switch_count != slot->switch_count &&
			hw_now_ns() - slot->looked_ns < FRESH_NS;

	if (harm == HW_HARMLESS || (harm == HW_RESTARTS_TIMEOUT && is_fresh))
		return false;
	slot->sleeper.sp = slot->call.sp - HW_RED_ZONE_BYTES;
	slot->watched = slot->sleeper.thread_pointer && !may_be_set(world, slot, &hw_thread.busy) &&
			!may_be_set(world, slot, &hw_thread.resizing);
	return true;
}

static void approach(const struct hw_world *world, struct hw_halt_slot *slot)
{
	struct hw_task_status status;
	int64_t now_ns = hw_now_ns();

	slot->ended = hw_task_has_ended(world->tasks, slot->tid, &status);
	slot->call = hw_task_call(world->tasks, slot->tid);
	if (status.state == 'R' && slot->call.number >= 0)
		slot->ended = hw_task_has_ended(world->tasks, slot->tid, &status);
	/* The kernel's workers for io_uring are listed too, and run none of the host's code. */
	slot->ended |= slot->call.number >= 0 && !slot->call.sp && !slot->call.pc;
	slot->stuck = status.state == 'S' && hw_halt_was_put_off(slot);
	slot->watched = false;
	/* One that is awake with every signal blocked is likely starting, ending or in our handler.
	 */
	slot->spared =
		!slot->ended && (watch(world, slot, &status) || holds_signal_back(&status) ||
				 (status.state == 'S' && status.blocked & HW_HALT_SIGNAL_BIT));
	slot->switch_count = status.switch_count;
	slot->looked_ns = now_ns;
	if (slot->ended || slot->spared)
		return;

	int error = hw_halt_ask(slot);
	slot->ended = error == -ESRCH;
	slot->spared = error && !slot->ended;
}

/* Threads are listed in the same order each time, so the search begins after the last match. */
static bool is_known(const struct hw_world *world, int tid, size_t *next)
{
	for (size_t tried = 0; tried < world->slot_count; tried++)
		if (world->slots[(*next)++ % world->slot_count].tid == tid)
			return true;
	return false;
}

struct roll_call {
	const struct hw_world *world;
	size_t last; /* the slot that matched before */
};

/* glibc lists the newest thread first, and /proc the oldest. */
static void note_thread_pointer(void *context, uintptr_t thread_pointer, int tid)
{
	struct roll_call *call = context;
	size_t count = call->world->slot_count;

	for (size_t tried = 0; tried < count; tried++) {
		call->last = (call->last + count - 1) % count;
		if (call->world->slots[call->last].tid == tid) {
			call->world->slots[call->last].sleeper.thread_pointer = thread_pointer;
			return;
		}
	}
}

/* Returns how many there were, or a negative errno. */
static int approach_new_threads(struct hw_world *world)
{
	_Alignas(struct dirent64) char entries[4096];
	size_t next = 0, known_count = world->slot_count;
	int own_tid = gettid();
	bool saw_self = false;

	lseek(world->tasks, 0, SEEK_SET);
	for (ssize_t count; (count = getdents64(world->tasks, entries, sizeof entries)) > 0;) {
		const struct dirent64 *entry;

		for (char *at = entries; at < entries + count; at += entry->d_reclen) {
			entry = (const struct dirent64 *)at;
			int tid = (int)strtol(entry->d_name, NULL, 10);

			saw_self |= tid == own_tid;
			if (tid <= 0 || tid == own_tid ||
			    (known_count && is_known(world, tid, &next)))
				continue;
			if (world->slot_count == HW_MOST_THREADS)
				return -E2BIG;
			world->slots[world->slot_count++] = (struct hw_halt_slot){ .tid = tid };
		}
	}
	if (world->slot_count > known_count)
		hw_glibc_visit_running(world->work, note_thread_pointer,
				       &(struct roll_call){ world, 0 });
	for (size_t i = known_count; i < world->slot_count; i++)
		approach(world, &world->slots[i]);
	/* A listing may be cut short by a thread's end, or be of another pid namespace. */
	return saw_self ? (int)(world->slot_count - known_count) : -EAGAIN;
}

static void look_again(const struct hw_world *world, struct hw_halt_slot *slot, int64_t waited_ns)
{
	struct hw_task_status status;

	slot->ended = hw_task_has_ended(world->tasks, slot->tid, &status);
	slot->spared = !slot->ended && waited_ns > LONGEST_BLOCKED_NS && holds_signal_back(&status);
}

/* Counts the threads, and returns how many have yet to answer. */
static size_t follow_up(struct hw_world *world, int64_t waited_ns)
{
	size_t awaited = 0;

	world->halted_count = world->spared_count = world->watched_count = world->stuck_count = 0;
	for (struct hw_halt_slot *slot = world->slots; slot < world->slots + world->slot_count;
	     slot++) {
		if (slot->ended)
			continue;
		if (slot->spared || hw_halt_was_put_off(slot))
			approach(world, slot);
		else if (waited_ns > LONGEST_NAP_NS && !hw_halt_answer(slot))
			look_again(world, slot, waited_ns);

		bool halted = hw_halt_answer(slot),
		     is_awaited = !halted && !slot->spared && !slot->ended;
		world->halted_count += halted;
		slot->watched &= !halted;
		world->watched_count += slot->watched;
		world->spared_count += slot->spared && !slot->watched && !halted;
		world->stuck_count += slot->stuck && is_awaited;
		awaited += is_awaited;
	}
	return awaited;
}

int hw_world_stop(struct hw_world *world, int64_t deadline_ns, int64_t vigil_ns)
{
	int64_t start_ns = hw_now_ns();
	unsigned stuck_rounds = 0;

	*world = (struct hw_world){ .tasks = world->tasks,
				    .work = world->work,
				    .slots = hw_halt_begin() };
	if (!world->slots)
		return -ENOTSUP;
	for (int64_t waited_ns = 0; start_ns + waited_ns < deadline_ns;
	     waited_ns = hw_now_ns() - start_ns) {
		size_t awaited = follow_up(world, waited_ns);
		int added = awaited ? 0 : approach_new_threads(world);

		stuck_rounds = awaited && awaited == world->stuck_count ? stuck_rounds + 1 : 0;
		if (stuck_rounds == MOST_STUCK_ROUNDS)
			break;
		if (added < 0 && added != -EAGAIN)
			return added;
		if (!awaited && !added && (!world->spared_count || waited_ns >= GRACE_NS) &&
		    (!world->watched_count || waited_ns >= vigil_ns))
			return 0;
		hw_sleep_ns(MIN(waited_ns / 8 + 10000, LONGEST_NAP_NS));
	}
	return -EAGAIN;
}

bool hw_world_kept_still(const struct hw_world *world)
{
	for (const struct hw_halt_slot *slot = world->slots;
	     slot < world->slots + world->slot_count; slot++) {
		if (!slot->watched)
			continue;

		/* The call first: the kernel shows one only once the thread's switch is counted. */
		struct hw_system_call call = hw_task_call(world->tasks, slot->tid);
		struct hw_task_status status;
		if (memcmp(&call, &slot->call, sizeof call) != 0 ||
		    hw_task_has_ended(world->tasks, slot->tid, &status) ||
		    status.switch_count != slot->switch_count)
			return false;
	}
	return true;
}

void hw_world_resume(void)
{
	hw_halt_end();
}
