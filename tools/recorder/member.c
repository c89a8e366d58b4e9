#include "tools/recorder/member.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/recorder/ending.h"
#include "tools/recorder/facts.h"

#define LOOK_AGAIN_NS (100 * HW_MS)

void hw_member_init(struct hw_member *member, struct hw_commons *commons, int pid)
{
	*member = (struct hw_member){ .commons = commons, .pid = pid, .due_ns = HW_NEVER };
	memset(member->handles, -1, sizeof member->handles);
}

uint32_t *hw_member_bell(const struct hw_member *member)
{
	return member->view.header && !member->is_done ? &member->view.header->bell : NULL;
}

void hw_member_pass_on_problem(struct hw_member *member, struct hw_output *output)
{
	struct hw_channel *channel = member->view.header;

	if (*output->problem &&
	    (!member->commons->has_complained ||
	     (hw_member_is_founder(member) && member->commons->store.directory >= 0))) {
		memcpy(channel->problem, output->problem, sizeof channel->problem);
		HW_STORE(channel->has_problem, true);
		member->commons->has_complained = true;
	}
	*output->problem = '\0';
}

void hw_member_answer(const struct hw_member *member, uint32_t number)
{
	if (HW_SWAP(member->view.header->answered, number) != number)
		syscall(SYS_futex, &member->view.header->answered, FUTEX_WAKE, INT_MAX);
}

static bool open_output(struct hw_member *member)
{
	struct hw_store *store = &member->commons->store;
	char name[NAME_MAX + 1], other_name[NAME_MAX + 1];

	hw_store_name(store, member->program, member->pid, !hw_member_is_founder(member), name);
	hw_store_name(store, member->program, member->pid, true, other_name);
	member->snapshots->output.pid = member->pid;
	return hw_output_open(&member->snapshots->output, store, name,
			      strcmp(name, other_name) != 0 ? other_name : NULL,
			      MIN(member->snapshots->settings.max_bytes, store->most_bytes / 4));
}

/* A process that has changed its user may not open its own, and we may still. */
static void open_if_missing(struct hw_member *member, enum hw_handle handle, const char *name)
{
	char path[48];

	sprintf(path, "/proc/%d/%s", member->pid, name);
	if (member->handles[handle] < 0)
		member->handles[handle] = open(path, O_RDONLY | O_CLOEXEC);
}

static void attend(struct hw_member *member)
{
	struct hw_snapshots *snapshots = member->snapshots = calloc(1, sizeof *snapshots);
	int *pagemap = &member->handles[HW_HANDLE_PAGEMAP];

	open_if_missing(member, HW_HANDLE_PAGEMAP, "pagemap");
	if (member->view.header->allocator_data)
		open_if_missing(member, HW_HANDLE_MEMORY, "mem");
	if (snapshots) {
		snapshots->view = &member->view;
		hw_settings_parse(&snapshots->settings, member->configuration ?: "");
		hw_kernel_open(&snapshots->kernel, member->pid, member->handles[HW_HANDLE_MAPS],
			       *pagemap);
	}
	if (!snapshots || !open_output(member)) {
		hw_ending_close(member, HW_END_CUT, false);
		return;
	}
	hw_facts_gather(snapshots->facts, &member->view, member->pid, &member->process,
			member->commons->charter.founder_pid);
	snapshots->facts[HW_FACT_NO_PAGEMAP] = *pagemap < 0;
	hw_snapshots_begin(snapshots, member->program, member->handles[HW_HANDLE_MEMORY]);
	member->vigil = (struct hw_vigil){ .next_ns = HW_NEVER };
	member->snapshot_ns = member->reading_ns = 0;
	HW_STORE(member->view.header->is_attended, true);
}

static uint64_t spare_bytes(const uint64_t gauges[HW_GAUGES])
{
	uint64_t limit = gauges[HW_GAUGE_CGROUP_LIMIT],
		 used = MAX(gauges[HW_GAUGE_CGROUP_COMMITTED], gauges[HW_GAUGE_RSS_ANONYMOUS]);

	return limit ? limit - MIN(used, limit) : UINT64_MAX;
}

static int64_t end_of_duration_ns(const struct hw_snapshots *snapshots)
{
	return snapshots->settings.duration_seconds > 0
		       ? hw_snapshots_origin_ns(snapshots) +
				 (int64_t)(snapshots->settings.duration_seconds * HW_SECOND)
		       : HW_NEVER;
}

/* A busy host reads jemalloc when that is wanted, and rings. An idle one's last is still good. */
static void plan_snapshot(struct hw_member *member)
{
	const struct hw_snapshots *snapshots = member->snapshots;
	int64_t *due_ns = &member->view.header->reading_due_ns,
		next_ns = hw_snapshots_next_ns(snapshots),
		grace_ns = MIN(HW_READING_GRACE_NS, MAX(next_ns - hw_now_ns(), 0) / 2);
	bool was_busy = member->reading_ns && HW_LOAD(*due_ns) == HW_NEVER &&
			snapshots->heap.allocator == HW_ALLOCATOR_JEMALLOC;

	member->snapshot_ns =
		MIN(next_ns + (was_busy ? grace_ns : 0), end_of_duration_ns(snapshots));
	member->reading_ns = member->snapshot_ns - grace_ns;
	HW_STORE(*due_ns, member->reading_ns);
}

static void take_snapshot(struct hw_member *member, enum hw_occasion occasion)
{
	struct hw_snapshots *snapshots = member->snapshots;
	struct hw_channel *channel = member->view.header;

	snapshots->gauges[HW_GAUGE_REFUSED_COUNT] = member->commons->refused_count;
	hw_snapshots_take(snapshots, occasion);
	hw_kills_open(&member->commons->kills, &snapshots->cgroup);
	hw_vigil_note_snapshot(&member->vigil, hw_now_ns(), hw_rss_of(snapshots->gauges));
	member->first_rss_bytes = member->first_rss_bytes ?: hw_rss_of(snapshots->gauges);
	HW_STORE(channel->cpu_ns, snapshots->host_cpu_ns);
	HW_STORE(channel->rss_bytes, hw_rss_of(snapshots->gauges));
	HW_STORE(channel->spare_bytes, spare_bytes(snapshots->gauges));
	if (occasion != HW_ON_GROWTH)
		plan_snapshot(member);
}

static void publish_ledger(const struct hw_member *member)
{
	struct hw_channel *channel = member->view.header;
	int64_t ledger[1 + HW_TERMS];

	ledger[0] = hw_snapshots_ledger(member->snapshots, ledger + 1);
	HW_BEGIN_CHANGE(channel->ledger_version);
	memcpy(channel->ledger, ledger, sizeof ledger);
	HW_ADD(channel->ledger_version, 1);
}

static bool snapshot_is_due(const struct hw_member *member, int64_t now_ns)
{
	return now_ns >= member->snapshot_ns ||
	       (member->reading_ns && now_ns >= member->reading_ns &&
		HW_LOAD(member->view.header->reading_due_ns) == HW_NEVER);
}

/* Returns false if there turns out to be nothing to look at. */
static bool look(struct hw_member *member, uint32_t requests, int64_t now_ns)
{
	struct hw_snapshots *snapshots = member->snapshots;
	bool is_due = snapshot_is_due(member, now_ns),
	     ends = now_ns >= end_of_duration_ns(snapshots);

	if (!(requests & HW_REQUEST_SNAPSHOT) && !is_due && now_ns < member->vigil.next_ns)
		return true;

	enum hw_presence presence = hw_snapshots_glance(snapshots);
	if (presence == HW_REPLACED)
		member->replaced_ns = now_ns;
	if (presence != HW_PRESENT)
		return false;

	bool has_grown = now_ns >= member->vigil.next_ns &&
			 hw_vigil_note_glance(&member->vigil, now_ns, hw_rss_of(snapshots->gauges));
	if (requests & HW_REQUEST_LAST || ends)
		take_snapshot(member, HW_AT_END);
	else if (requests & HW_REQUEST_SNAPSHOT)
		take_snapshot(member, requests & HW_REQUEST_LEDGER ? HW_FOR_LEDGER : HW_ON_REQUEST);
	else if (is_due || has_grown)
		take_snapshot(member, is_due ? HW_ON_SCHEDULE : HW_ON_GROWTH);
	else
		hw_accounts_pay(&snapshots->accounts, HW_CHORE_GLANCE);
	if (requests & HW_REQUEST_LEDGER)
		publish_ledger(member);
	if (ends && !(requests & HW_REQUEST_LAST))
		hw_ending_close(member, HW_END_DURATION, true);
	return true;
}

static bool has_rung_for_growth(const struct hw_member *member)
{
	return HW_LOAD(member->view.header->alarm_bytes) == HW_NEVER;
}

static void serve(struct hw_member *member, uint32_t requests, int64_t now_ns)
{
	struct hw_channel *channel = member->view.header;
	int64_t alarm_bytes = HW_LOAD(channel->alarm_bytes),
		level_bytes = HW_LOAD(channel->level_bytes);
	/* A scan's pause is no part of the run, and nor is what follows the last snapshot. */
	bool rests = !(requests & HW_REQUEST_SNAPSHOT) &&
		     (HW_LOAD(channel->is_scanning) || member->requests & HW_REQUEST_LAST);

	member->vigil.is_thrifty = member->snapshots->accounts.balances_ns[HW_CHORE_GLANCE] <= 0;
	if (alarm_bytes == HW_NEVER)
		hw_vigil_note_ring(&member->vigil, now_ns);
	if (requests & HW_REQUEST_SCANNED) {
		hw_snapshots_take_scan(member->snapshots);
		plan_snapshot(member);
	}
	rests = rests || !look(member, requests, now_ns);
	if (member->is_done)
		return;

	struct hw_output *output = &member->snapshots->output;
	if (output->has_failed || HW_LOAD(channel->has_stopped)) {
		if (output->store)
			hw_encode_row(&output->encoder, HW_TABLE_FACTS, HW_FACT_ABANDONED,
				      &(uint64_t){ 1 });
		hw_ending_close(member, HW_END_CUT, true);
	} else if (requests & HW_REQUEST_END) {
		hw_ending_at_exit(member, false);
	} else {
		hw_member_pass_on_problem(member, output);
		member->due_ns = rests ? now_ns + LOOK_AGAIN_NS
				       : MIN(member->snapshot_ns, member->vigil.next_ns);
		/* If it has rung meanwhile, the next visit must still find that out. */
		HW_CAS(channel->alarm_bytes, &alarm_bytes,
		       MAX(MIN(level_bytes, HW_NEVER / 2), -HW_NEVER / 2) +
			       hw_vigil_room_bytes(&member->vigil));
	}
}

void hw_member_visit(struct hw_member *member)
{
	struct hw_channel *channel = member->view.header;

	member->bell = HW_LOAD(channel->bell);

	uint32_t asked = HW_LOAD(channel->asked);
	HW_STORE(channel->heard, asked);

	uint32_t requests = HW_SWAP(channel->requests, 0);
	int64_t now_ns = hw_now_ns();
	member->requests |= requests;
	if (member->replaced_ns) {
		member->due_ns = member->replaced_ns + HW_LOADING_NS;
		if (now_ns >= member->due_ns)
			hw_ending_at_exec(member, false);
		return;
	}
	if (!member->snapshots && member->requests == HW_REQUEST_END) {
		member->due_ns = HW_NEVER;
	} else if (!member->snapshots &&
		   (requests || has_rung_for_growth(member) || now_ns >= member->due_ns)) {
		attend(member);
	}
	if (member->snapshots)
		serve(member, requests, now_ns);
	HW_STORE(channel->next_visit_ns, member->due_ns);
	hw_member_answer(member, asked);
}

static void forget_program(struct hw_member *member)
{
	hw_view_close(&member->view);
	hw_handles_close(member->handles);
	free(member->configuration);
	hw_member_init(member, member->commons, member->pid);
}

/* A read of any other file might never return. */
static bool is_in_proc(int file)
{
	struct statfs system;

	return fstatfs(file, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

void hw_member_greet(struct hw_member *member, const struct hw_greeting *greeting,
		     int handles[HW_HANDLES])
{
	if (hw_member_bell(member))
		hw_ending_at_exec(member, true);
	forget_program(member);
	memcpy(member->handles, handles, sizeof member->handles);
	member->handles[HW_HANDLE_CHANNEL] = -1;
	for (int *file = member->handles; file < member->handles + HW_HANDLES; file++)
		if (*file >= 0 && !is_in_proc(*file))
			close(HW_SWAP(*file, -1));
	if (!hw_view_open(&member->view, handles[HW_HANDLE_CHANNEL]))
		return;
	member->process = hw_process_of(member->pid);
	snprintf(member->program, sizeof member->program, "%.*s", HW_PROGRAM_BYTES - 1,
		 greeting->program);
	for (char *slash; (slash = strchr(member->program, '/'));)
		*slash = '_';
	member->configuration = strndup(greeting->configuration, sizeof greeting->configuration);
	member->greeted_ns = hw_now_ns();
	member->due_ns =
		member->greeted_ns + (hw_member_is_founder(member) ? 0 : HW_FIRST_MOMENTS_NS);
	hw_member_visit(member);
}

static void end_at_death(struct hw_member *member, int wait_status)
{
	struct hw_channel *channel = member->view.header;
	uint32_t requests = member->requests | HW_LOAD(channel->requests);
	bool exited = requests & HW_REQUEST_END || (wait_status >= 0 && WIFEXITED(wait_status));

	if (!member->snapshots && !exited && HW_LOAD(channel->level_bytes) >= HW_SURGE_BYTES)
		attend(member);
	if (!member->snapshots) {
		hw_ending_folds(member);
	} else if (member->replaced_ns) {
		hw_ending_at_exec(member, false);
	} else if (exited) {
		hw_ending_at_exit(member, wait_status > 0);
	} else {
		hw_ending_at_kill(member, wait_status < 0 ? 0 : WTERMSIG(wait_status));
	}
}

void hw_member_outlive_kills(struct hw_member *member)
{
	if (member->snapshots && !member->replaced_ns)
		hw_snapshots_outlive_kills(member->snapshots);
}

void hw_member_stop(struct hw_member *member)
{
	if (member->snapshots && hw_snapshots_glance(member->snapshots) == HW_PRESENT)
		take_snapshot(member, HW_AT_END);
	if (hw_member_bell(member))
		hw_ending_close(member, HW_END_DURATION, true);
	forget_program(member);
}

void hw_member_bury(struct hw_member *member, int wait_status)
{
	if (hw_member_bell(member))
		end_at_death(member, wait_status);
	forget_program(member);
}
