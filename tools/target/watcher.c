/* The session's own process: the recorder, with members that it finds for itself. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/lines.h"
#include "tools/cli.h"
#include "tools/commands/run/environment.h"
#include "tools/recorder/member.h"
#include "tools/recorder/waiting.h"
#include "tools/recording_file.h"
#include "tools/target/attach.h"
#include "tools/target/descendants.h"
#include "tools/target/session.h"
#include "tools/target/standin.h"

#define MOST_MEMBERS 256
/* Beyond so many, the members share their `overhead`. */
#define MEMBERS_AT_FULL_COST 8
/* A program that is younger than this may still be in its loader. */
#define LOADED_NS (100 * HW_MS)
#define LEAST_SEARCH_WAIT_NS (HW_SECOND / 2)
#define SEARCH_WAIT_PER_COST 1000
/* For the library's recorder to notice that `run`'s command has left it. */
#define HANDOVER_NS (3 * HW_LOADING_NS)

struct watched {
	struct hw_member member;
	int death; /* see hw_kernel_await_death; -1 in a free place */
};

static struct {
	const struct hw_session *session;
	struct hw_settings settings;
	char *configuration;
	struct hw_commons commons;
	struct watched members[MOST_MEMBERS];
	size_t count, family_count;
	int events, signals;
	int64_t search_ns;
	bool is_attached;
} state;

static int64_t age_ns(int pid)
{
	return hw_clock_ns(CLOCK_BOOTTIME) -
	       (int64_t)hw_process_of(pid).start_ticks * (HW_SECOND / sysconf(_SC_CLK_TCK));
}

/* False if we are told to stop meanwhile, or the process ends. */
static bool rest(int64_t ns)
{
	struct pollfd waits[] = { { state.signals, POLLIN, 0 },
				  { state.members->death, POLLIN, 0 } };

	return poll(waits, 2, (int)(MAX(ns, 0) / HW_MS)) == 0;
}

static void give_up(const char *why)
{
	if (!state.session->bypass)
		hw_warn("%s", why);
	_exit(HW_EXIT_USAGE);
}

/* Its first snapshot has every measurement. It takes the channel's file. */
static void greet(struct hw_member *member, const struct hw_target *target, int channel)
{
	static struct hw_greeting greeting;
	const uint32_t requests = HW_REQUEST_SNAPSHOT | HW_REQUEST_LEDGER;
	int handles[HW_HANDLES] = {
		[HW_HANDLE_CHANNEL] = channel,
		[HW_HANDLE_LISTENER] = -1,
		[HW_HANDLE_MAPS] = hw_target_file(target, "maps", O_RDONLY),
		[HW_HANDLE_PAGEMAP] = hw_target_file(target, "pagemap", O_RDONLY),
		[HW_HANDLE_TASKS] = -1,
		[HW_HANDLE_MEMORY] = dup(target->memory),
	};
	double share = member == &state.members->member
			       ? 1
			       : MIN((double)MEMBERS_AT_FULL_COST / (double)state.family_count, 1);

	(void)!pwrite(channel, &requests, sizeof requests, offsetof(struct hw_channel, requests));
	memcpy(greeting.program, target->program, sizeof greeting.program);
	snprintf(greeting.configuration, sizeof greeting.configuration, "%s,overhead:%.3f",
		 state.configuration, MAX(share * state.settings.overhead_percent, 0.01));
	hw_member_greet(member, &greeting, handles);
}

static bool watch(struct hw_member *member)
{
	struct hw_target target;
	bool is_first = member == &state.members->member,
	     watches = hw_target_open(&target, member->pid) &&
		       !(state.session->bypass && target.linkage.has_heapwhy);

	if (watches)
		greet(member, &target,
		      hw_standin_make(&target, is_first ? state.session->bypass : HW_BYPASS_NONE));
	hw_target_close(&target);
	return watches;
}

/* NULL if it is a member already, or there is no room. */
static struct watched *enrol(int pid)
{
	struct watched *place = state.count < MOST_MEMBERS ? &state.members[state.count] : NULL;

	for (struct watched *at = state.members; at < state.members + state.count; at++) {
		if (at->death >= 0 && at->member.pid == pid)
			return NULL;
		place = at->death < 0 && at > state.members ? at : place;
	}
	if (!place)
		return NULL;
	state.count += place == &state.members[state.count];
	hw_member_init(&place->member, &state.commons, pid);
	place->death = hw_kernel_await_death(pid);
	return epoll_ctl(state.events, EPOLL_CTL_ADD, place->death,
			 &(struct epoll_event){ EPOLLIN, { .ptr = place } }) == 0
		       ? place
		       : NULL;
}

static void search_family(void)
{
	int64_t cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int *pids = hw_descendants_list(state.session->pid);

	cpu_ns = hw_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	for (state.family_count = 1; pids[state.family_count - 1];)
		state.family_count++;
	for (const int *pid = pids; *pid; pid++) {
		struct watched *place = age_ns(*pid) >= LOADED_NS ? enrol(*pid) : NULL;

		if (place)
			watch(&place->member);
	}
	free(pids);
	state.search_ns = hw_now_ns() + MAX(LEAST_SEARCH_WAIT_NS, SEARCH_WAIT_PER_COST * cpu_ns);
}

static void check_founder(const struct hw_member *founder)
{
	const struct hw_channel *channel = founder->view.header;

	if (channel && *channel->problem && !state.session->bypass)
		hw_warn("%.*s", (int)sizeof channel->problem, channel->problem);
	if (channel)
		*founder->view.header->problem = '\0';
}

static void open_store(const struct hw_target *target)
{
	struct hw_charter *charter = &state.commons.charter;
	const char *output = state.session->output ?: state.settings.output;
	int named = hw_output_resolve(charter->pattern, output, target->program);
	char path[PATH_MAX], name[NAME_MAX + 1];

	charter->founder_pid = state.session->founder_pid ?: target->pid;
	charter->names_program = named > 0;

	int error = named < 0 ? named
			      : hw_store_open(&state.commons.store, charter,
					      state.settings.max_total_bytes);
	if (!error && access(state.commons.store.path, W_OK) != 0)
		error = -errno;
	if (error)
		give_up(hw_format("cannot use the path \"%.200s\": %s; choose one with -o",
				  *output ? output : ".", strerror(-error)));
	hw_store_name(&state.commons.store, target->program, target->pid,
		      target->pid != charter->founder_pid, name);
	snprintf(path, sizeof path, "%.3800s%s", state.commons.store.path, name);
	for (int64_t until_ns = hw_now_ns() + HANDOVER_NS;
	     state.session->bypass && hw_path_is_being_written(path);)
		if (hw_now_ns() > until_ns || !rest(20 * HW_MS))
			give_up("");
}

static void begin(void)
{
	const struct hw_session *session = state.session;
	struct watched *founder = enrol(session->pid);
	struct hw_target target;

	if (!founder || !rest(LOADED_NS - age_ns(session->pid)) ||
	    !hw_target_open(&target, session->pid))
		give_up(hw_format("process %d ended, or heapwhy was stopped, before it could look",
				  session->pid));
	hw_kernel_root = hw_format("%s/root", target.directory);
	open_store(&target);
	if (session->attaches) {
		greet(&founder->member, &target, hw_attach(&target, &state.settings));
		state.is_attached = true;
	} else {
		if (target.refusal && !session->bypass)
			hw_warn("warning: cannot read the memory of process %d: %s. Going on with "
				"what the kernel shows",
				target.pid, hw_target_missing_right(&target));
		watch(&founder->member);
	}
	hw_target_close(&target);
	check_founder(&founder->member);
}

/* Returns false when it is time to end. */
static bool attend(void)
{
	struct epoll_event event;

	while (epoll_wait(state.events, &event, 1, 0) == 1) {
		struct watched *place = event.data.ptr;

		if (!place)
			return false;
		if (event.data.ptr == &state.commons.kills) {
			hw_kills_hear(&state.commons.kills);
			continue;
		}
		if (!hw_kernel_has_died(place->member.pid, place->death))
			continue;

		/* Where the kernel does not say how it ended, only an OOM kill can be told. */
		const struct hw_snapshots *snapshots = place->member.snapshots;
		int status = hw_kernel_wait_status(place->member.pid, place->death);
		bool by_oom = snapshots && snapshots->cgroup.version &&
			      hw_cgroup_oom_kills(snapshots->cgroup.oom_counter_path) >
				      snapshots->gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT];
		hw_member_bury(&place->member, status < 0 && !by_oom ? 0 : status);
		close(HW_SWAP(place->death, -1));
	}
	return state.members->death >= 0;
}

/* Returns when the next visit is due. */
static int64_t visit_all(void)
{
	int64_t now_ns = hw_now_ns(), next_ns = state.search_ns;
	bool has_kills = hw_kills_have_risen(&state.commons.kills, now_ns);

	for (struct watched *at = state.members; at < state.members + state.count; at++) {
		struct hw_member *member = &at->member;
		uint32_t *bell = hw_member_bell(member);

		if (has_kills)
			hw_member_outlive_kills(member);
		/* After an exec, its new program is watched. */
		if (bell && member->replaced_ns && now_ns >= member->replaced_ns + LOADED_NS) {
			if (at == state.members && !state.session->bypass)
				hw_warn("warning: process %d ran another program, which is "
					"%swatched, in a new recording",
					member->pid,
					HW_SWAP(state.is_attached, false) ? "only " : "");
			if (!watch(member))
				hw_member_stop(member);
		} else if (bell && (now_ns >= member->due_ns || HW_LOAD(*bell) != member->bell)) {
			hw_member_visit(member);
		}
		if (!(bell = hw_member_bell(member)))
			continue;
		if (at == state.members)
			hw_waiting_add_bell(bell, member->bell);
		next_ns = MIN(next_ns, member->replaced_ns ? member->replaced_ns + LOADED_NS
							   : member->due_ns);
	}
	return MIN(next_ns, state.commons.kills.due_ns ?: HW_NEVER);
}

static void prepare(const struct hw_session *session)
{
	struct rlimit files;
	sigset_t endings;

	state.session = session;
	state.configuration =
		hw_format("%s,%s", getenv("HEAPWHY_CONF") ?: "", session->configuration ?: "");
	hw_settings_visit(&state.settings, state.configuration,
			  session->bypass ? NULL : hw_environment_complain, NULL);
	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	state.signals = signalfd(-1, &endings, SFD_CLOEXEC);
	state.commons.kills.events = state.events = epoll_create1(EPOLL_CLOEXEC);
	epoll_ctl(state.events, EPOLL_CTL_ADD, state.signals,
		  &(struct epoll_event){ EPOLLIN, { .ptr = NULL } });
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

void hw_session_record(const struct hw_session *session, int line)
{
	struct hw_member *founder = &state.members->member;

	prepare(session);
	begin();

	bool has_begun = founder->snapshots;
	int64_t end_ns = session->seconds > 0
				 ? hw_now_ns() + (int64_t)(MIN(session->seconds, 1e9) * HW_SECOND)
				 : HW_NEVER;
	if (has_begun) {
		search_family();
		dprintf(line, "%s%s", state.commons.store.path, founder->snapshots->output.name);
		hw_waiting_start(state.events);
	}
	for (int64_t next_ns; has_begun && (next_ns = visit_all(), hw_member_bell(founder)) &&
			      hw_now_ns() < end_ns;) {
		if (hw_waiting_sleep(MIN(next_ns, end_ns)) && !attend())
			break;
		if (hw_now_ns() >= state.search_ns)
			search_family();
	}
	check_founder(founder);
	if (state.is_attached && state.members->death >= 0)
		hw_detach(session->pid);
	for (struct watched *at = state.members; at < state.members + state.count; at++)
		hw_member_stop(&at->member);
	_exit(has_begun ? 0 : HW_EXIT_USAGE);
}
