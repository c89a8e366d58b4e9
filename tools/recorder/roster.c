#include "tools/recorder/roster.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/recorder/keeping.h"

#define LINGER_NS HW_SECOND
#define MOST_ANCESTORS 32
#define MOST_LINES 256
#define MOST_EVENTS 64
/* Descriptors: for each living member, and for all else. */
#define FILES_A_MEMBER 9
#define SPARE_FILES 40

/* A process that has called, and has yet to speak. */
struct hw_caller_line {
	struct hw_awaited awaited;
	struct hw_caller_line *next;
	struct ucred peer;
	int sponsor_pid;
	int64_t deadline_ns;
};

static void watch(const struct hw_roster *roster, struct hw_awaited *awaited)
{
	epoll_ctl(roster->events, EPOLL_CTL_ADD, awaited->file,
		  &(struct epoll_event){ EPOLLIN, { .ptr = awaited } });
}

/* To close it is not enough, since a member may still have a copy. */
static void unwatch(const struct hw_roster *roster, struct hw_awaited *awaited)
{
	if (awaited->file >= 0) {
		epoll_ctl(roster->events, EPOLL_CTL_DEL, awaited->file, NULL);
		close(awaited->file);
	}
	awaited->file = -1;
}

static struct hw_roster_entry *find(const struct hw_roster *roster, int pid)
{
	struct hw_roster_entry *entry = roster->entries;

	while (entry && entry->member.pid != pid)
		entry = entry->next;
	return entry;
}

static void bury(struct hw_roster *roster, struct hw_roster_entry *entry)
{
	const struct hw_channel *channel = entry->member.view.header;
	bool has_more_children = channel && HW_LOAD(channel->fork_count) > entry->children_met;
	bool has_said =
		channel && (entry->member.requests | HW_LOAD(channel->requests)) & HW_REQUEST_END;

	hw_member_bury(&entry->member,
		       has_said || !hw_member_bell(&entry->member)
			       ? -1
			       : hw_kernel_wait_status(entry->member.pid, entry->death.file));
	unwatch(roster, &entry->death);
	if (entry->member.pid == roster->commons.charter.founder_pid)
		unwatch(roster, &roster->founders_listener);
	entry->leaves_ns = hw_now_ns() + (has_more_children ? LINGER_NS : 0);
}

/* Takes the listener, which may be -1. The entry may be of one that has died. */
static struct hw_roster_entry *enrol(struct hw_roster *roster, int pid, int listener)
{
	struct hw_roster_entry *entry = find(roster, pid);

	if (entry) {
		close(listener);
	} else if (!(entry = malloc(sizeof *entry))) {
		close(listener);
		return NULL;
	} else {
		*entry = (struct hw_roster_entry){ .next = roster->entries,
						   .listener = { HW_AWAITS_CALL, listener, entry },
						   .death = { HW_AWAITS_DEATH, -1, entry } };
		hw_member_init(&entry->member, &roster->commons, pid);
		roster->entries = entry;
		watch(roster, &entry->listener);
	}
	if (entry->death.file < 0) {
		entry->death.file = hw_kernel_await_death(pid);
		entry->leaves_ns = 0;
		watch(roster, &entry->death);
	}
	return entry;
}

/* Anyone may call. A stranger would be given a file, and the use of our time. */
static bool is_family(const struct hw_roster *roster, const struct hw_caller_line *line)
{
	const struct hw_roster_entry *sponsor = find(roster, line->sponsor_pid);
	int pid = line->peer.pid;

	if (pid <= 0)
		return false;
	if (line->peer.uid == 0 || line->peer.uid == geteuid() ||
	    (sponsor && line->peer.uid == sponsor->user))
		return true;
	for (int step = 0; pid > 0 && step < MOST_ANCESTORS; step++) {
		const struct hw_roster_entry *entry = find(roster, pid);

		if (entry && !entry->leaves_ns)
			return true;
		pid = hw_process_of(pid).parent_pid;
	}
	return false;
}

/* With none left, no call could be taken, and those who are members would suffer too. */
static bool has_files_for(const struct hw_roster *roster, int pid)
{
	struct rlimit files;
	uint64_t needed = SPARE_FILES + FILES_A_MEMBER;

	for (const struct hw_roster_entry *entry = roster->entries; entry; entry = entry->next) {
		if (entry->member.pid == pid)
			return true;
		needed += entry->leaves_ns ? 1 : FILES_A_MEMBER;
	}
	return getrlimit(RLIMIT_NOFILE, &files) != 0 || needed <= files.rlim_max;
}

static void admit(struct hw_roster *roster, const struct hw_caller_line *line,
		  const struct hw_greeting *greeting, int handles[HW_HANDLES])
{
	struct hw_roster_entry *entry =
		has_files_for(roster, line->peer.pid)
			? enrol(roster, line->peer.pid, HW_SWAP(handles[HW_HANDLE_LISTENER], -1))
			: NULL;

	if (!entry) {
		roster->commons.refused_count++;
		hw_handles_close(handles);
		return;
	}
	entry->user = line->peer.uid;
	entry->children_met = 0;
	hw_member_greet(&entry->member, greeting, handles);

	const struct hw_channel *channel = entry->member.view.header;
	struct hw_roster_entry *parent =
		channel && HW_LOAD(channel->facts[HW_FACT_FORKED])
			? find(roster, (int)HW_LOAD(channel->facts[HW_FACT_PARENT_PID]))
			: NULL;
	if (parent && ++parent->children_met && parent->leaves_ns)
		parent->leaves_ns = MIN(parent->leaves_ns, hw_now_ns() + LINGER_NS / 10);
	if (entry->death.file < 0)
		bury(roster, entry);
}

/* gVisor answers a question about the peer with the asker's own identity. */
static void settle_pid(struct hw_caller_line *line, int claimed_pid)
{
	if (line->peer.pid == getpid())
		line->peer.pid = claimed_pid;
}

/* False if it has not spoken yet. */
static bool hear(struct hw_roster *roster, struct hw_caller_line *line, bool is_first)
{
	static struct hw_greeting greeting;
	int handles[HW_HANDLES];
	ssize_t count =
		hw_greeting_receive(line->awaited.file, &greeting, sizeof greeting - 1, handles);

	if (count < 0)
		return errno != EAGAIN;
	((char *)&greeting)[MAX((size_t)count, 1 + offsetof(struct hw_greeting, configuration)) -
			    1] = '\0';
	settle_pid(line, greeting.pid);
	if (is_first) {
		hw_settings_parse(&roster->settings, greeting.configuration);
		hw_store_open(&roster->commons.store, &roster->commons.charter,
			      roster->settings.max_total_bytes);
	}
	if (handles[HW_HANDLE_CHANNEL] >= 0 && is_family(roster, line)) {
		admit(roster, line, &greeting, handles);
		return true;
	}
	hw_handles_close(handles);

	const struct hw_roster_entry *entry = find(roster, line->peer.pid);
	/* Its own `mem` comes only with scans. We may have opened its pagemap with more rights. */
	if (count == 1 && entry && entry->member.handles[HW_HANDLE_TASKS] >= 0)
		hw_greeting_send(line->awaited.file, NULL, 0, entry->member.handles);
	return true;
}

static bool pick_up(const struct hw_awaited *listener, struct hw_caller_line *line)
{
	*line = (struct hw_caller_line){
		.awaited = { HW_AWAITS_GREETING, accept4(listener->file, NULL, NULL, SOCK_CLOEXEC),
			     NULL },
		.sponsor_pid = listener->entry ? listener->entry->member.pid : 0,
		.deadline_ns = hw_now_ns() + 5 * LINGER_NS,
	};
	return line->awaited.file >= 0 &&
	       getsockopt(line->awaited.file, SOL_SOCKET, SO_PEERCRED, &line->peer,
			  &(socklen_t){ sizeof line->peer }) == 0;
}

static void take_calls(struct hw_roster *roster, struct hw_awaited *listener)
{
	struct hw_caller_line line, *kept;

	for (int calls = 0; calls < MOST_EVENTS && pick_up(listener, &line); calls++) {
		if (hear(roster, &line, false) || roster->line_count == MOST_LINES ||
		    !(kept = malloc(sizeof *kept))) {
			close(line.awaited.file);
			continue;
		}
		*kept = line;
		kept->next = roster->lines;
		roster->lines = kept;
		roster->line_count++;
		watch(roster, &kept->awaited);
	}
	/* With no descriptor to take a call on, the socket would wake us for ever. */
	if (line.awaited.file < 0 && errno != EAGAIN)
		unwatch(roster, listener);
}

static void handle(struct hw_roster *roster, struct hw_awaited *awaited)
{
	if (awaited->file < 0)
		return;
	if (awaited->event == HW_AWAITS_CALL) {
		take_calls(roster, awaited);
	} else if (awaited->event == HW_AWAITS_GREETING) {
		if (hear(roster, (struct hw_caller_line *)awaited, false))
			unwatch(roster, awaited);
	} else if (hw_kernel_has_died(awaited->entry->member.pid, awaited->file)) {
		/* It may have called exec, and greeted us anew, just before. */
		if (awaited->entry->listener.file >= 0)
			take_calls(roster, &awaited->entry->listener);
		if (awaited->file >= 0)
			bury(roster, awaited->entry);
	}
}

void hw_roster_attend(struct hw_roster *roster)
{
	struct epoll_event events[MOST_EVENTS];
	int count = epoll_wait(roster->events, events, MOST_EVENTS, 0);

	for (int i = 0; i < count; i++)
		if (events[i].data.ptr == &roster->commons.kills)
			hw_kills_hear(&roster->commons.kills);
		else
			handle(roster, events[i].data.ptr);
}

int64_t hw_roster_tidy(struct hw_roster *roster, int64_t now_ns)
{
	int64_t next_ns = INT64_MAX;

	for (struct hw_caller_line **link = &roster->lines, *line; (line = *link);) {
		if (line->awaited.file >= 0 && now_ns < line->deadline_ns) {
			next_ns = MIN(next_ns, line->deadline_ns);
			link = &line->next;
			continue;
		}
		*link = line->next;
		unwatch(roster, &line->awaited);
		roster->line_count--;
		free(line);
	}
	for (struct hw_roster_entry **link = &roster->entries, *entry; (entry = *link);) {
		if (!entry->leaves_ns || now_ns < entry->leaves_ns) {
			next_ns = MIN(next_ns, entry->leaves_ns ?: INT64_MAX);
			link = &entry->next;
			continue;
		}
		*link = entry->next;
		unwatch(roster, &entry->listener);
		free(entry);
	}
	return next_ns;
}

bool hw_roster_open(struct hw_roster *roster, int first_listener)
{
	struct hw_charter *charter = &roster->commons.charter;
	struct hw_caller_line line;
	int handles[HW_HANDLES];

	/* The kernel remembers who made the socket. Only that process may say where we write. */
	struct ucred maker;
	roster->commons.kills.events = roster->events = epoll_create1(EPOLL_CLOEXEC);
	if (getsockopt(first_listener, SOL_SOCKET, SO_PEERCRED, &maker,
		       &(socklen_t){ sizeof maker }) != 0 ||
	    !pick_up(&(struct hw_awaited){ .file = first_listener }, &line) ||
	    line.peer.pid != maker.pid ||
	    hw_greeting_receive(line.awaited.file, charter, sizeof *charter, handles) !=
		    sizeof *charter + 1)
		return false;
	settle_pid(&line, charter->pid);
	roster->commons.founded_ns = hw_now_ns();
	charter->pattern[sizeof charter->pattern - 1] = '\0';
	roster->commons.folding = (struct hw_folding){ .store = &roster->commons.store,
						       .settings = &roster->settings,
						       .founder_pid = charter->founder_pid };

	struct hw_roster_entry *first = enrol(roster, line.peer.pid, first_listener);
	/* Without the news of its death, we would never end. */
	if (!first || first->death.file < 0)
		return false;
	roster->founders_listener = (struct hw_awaited){
		HW_AWAITS_CALL,
		hw_greeting_listen(charter->family_key, HW_AS_FOUNDER(charter->founder_pid)), NULL
	};
	watch(roster, &roster->founders_listener);
	poll(&(struct pollfd){ .fd = line.awaited.file, .events = POLLIN }, 1, -1);
	hear(roster, &line, true);
	close(line.awaited.file);

	/* Under `run` it may be a program that cannot be recorded, and have other children. */
	struct hw_roster_entry *founder =
		enrol(roster, charter->founder_pid,
		      hw_greeting_listen(charter->family_key, charter->founder_pid));
	if (founder && founder->death.file < 0)
		bury(roster, founder);
	if (!first->member.view.header)
		return false;
	hw_keeping_sweep(&roster->commons.store, roster->commons.store.most_bytes / 4 * 3);
	return true;
}
