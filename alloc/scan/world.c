#include "alloc/scan/world.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "alloc/base/lines.h"
#include "alloc/base/lock.h"

/* A thread that is spared may well move on within this. */
#define GRACE_NS (10 * HW_MS)
#define LONGEST_NAP_NS HW_MS
#define LONGEST_BLOCKED_NS (100 * HW_MS)
#define MOST_STUCK_ROUNDS 16

struct status {
	char state;
	uint64_t blocked, pending;
};

static int read_task_file(const struct hw_world *world, int tid, const char *name,
			  hw_line_visitor *visit, void *context)
{
	char path[32];

	snprintf(path, sizeof path, "%d/%s", tid, name);
	int file = openat(world->tasks, path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return -errno;
	/* One read. A second would sample the thread again. */
	int error = hw_lines_read_some(file, 0, visit, context);
	close(file);
	return error == -E2BIG ? 0 : error;
}

static void take_status(void *context, char *line)
{
	struct status *status = context;

	if (strncmp(line, "State:\t", 7) == 0)
		status->state = line[7];
	else if (strncmp(line, "SigBlk:\t", 8) == 0)
		status->blocked = strtoull(line + 8, NULL, 16);
	else if (strncmp(line, "SigPnd:\t", 8) == 0)
		status->pending = strtoull(line + 8, NULL, 16);
}

/* "NUMBER ARGUMENT... SP PC", or "-1 SP PC", or "running". */
static void take_call(void *context, char *line)
{
	struct hw_system_call *call = context;
	char *at;
	long number = strtol(line, &at, 10);

	if (at == line || number < 0)
		return;
	for (size_t i = 0; i < 6; i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	call->number = number;
}

static bool has_ended(const struct hw_world *world, int tid, struct status *status)
{
	int error = read_task_file(world, tid, "status", take_status, status);

	return error == -ENOENT || error == -ESRCH || status->state == 'Z' || status->state == 'X';
}

static bool holds_signal_back(const struct status *status)
{
	return status->blocked & status->pending & HW_HALT_SIGNAL_BIT;
}

static void approach(const struct hw_world *world, struct hw_halt_slot *slot)
{
	struct status status = { 0 };

	slot->call.number = -1;
	slot->ended = has_ended(world, slot->tid, &status);
	read_task_file(world, slot->tid, "syscall", take_call, &slot->call);
	/* The kernel's workers for io_uring are listed too, and run none of the host's code. */
	slot->ended |= slot->call.number >= 0 && !slot->call.sp && !slot->call.pc;
	slot->stuck = status.state == 'S' && hw_halt_was_put_off(slot);
	/* One that is awake with every signal blocked is likely starting, ending or in our handler.
	 */
	bool sleeps_undisturbed = status.state == 'S' && (status.blocked & HW_HALT_SIGNAL_BIT ||
							  hw_restart_would_cut(&slot->call));
	slot->spared = !slot->ended && (sleeps_undisturbed || holds_signal_back(&status));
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
			world->slots[world->slot_count] = (struct hw_halt_slot){ .tid = tid };
			approach(world, &world->slots[world->slot_count++]);
		}
	}
	/* A listing may be cut short by a thread's end, or be of another pid namespace. */
	return saw_self ? (int)(world->slot_count - known_count) : -EAGAIN;
}

static void look_again(const struct hw_world *world, struct hw_halt_slot *slot, int64_t waited_ns)
{
	struct status status = { 0 };

	slot->ended = has_ended(world, slot->tid, &status);
	slot->spared = !slot->ended && waited_ns > LONGEST_BLOCKED_NS && holds_signal_back(&status);
}

/* Counts the threads, and returns how many have yet to answer. */
static size_t follow_up(struct hw_world *world, int64_t waited_ns)
{
	size_t awaited = 0;

	world->halted_count = world->spared_count = world->stuck_count = 0;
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
		world->spared_count += slot->spared && !halted;
		world->stuck_count += slot->stuck && is_awaited;
		awaited += is_awaited;
	}
	return awaited;
}

int hw_world_stop(struct hw_world *world, int64_t deadline_ns)
{
	int64_t start_ns = hw_now_ns();
	unsigned stuck_rounds = 0;

	*world = (struct hw_world){ .tasks = world->tasks, .slots = hw_halt_begin() };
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
		if (!awaited && !added && (!world->spared_count || waited_ns >= GRACE_NS))
			return 0;
		hw_sleep_ns(MIN(waited_ns / 8 + 10000, LONGEST_NAP_NS));
	}
	return -EAGAIN;
}

void hw_world_resume(void)
{
	hw_halt_end();
}
