/* The recorder's process. The loader enters either library here when it runs it as a program. */
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/recorder/roster.h"
#include "tools/recorder/waiting.h"

static struct hw_roster roster;

/* A service manager signals a whole group, and the family's last moments are still to come. */
static void stand_apart(void)
{
	struct rlimit files;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_IGN);
	prctl(PR_SET_NAME, HW_RECORDER_NAME);
	/* We can read the members' memory, and one may since have closed itself to its own user. */
	prctl(PR_SET_DUMPABLE, 0);
	(void)!chdir("/");
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

/* Returns when the next visit is due. */
static int64_t visit_all(void)
{
	struct hw_folding *folding = &roster.commons.folding;
	int64_t now_ns = hw_now_ns(), next_ns = hw_roster_tidy(&roster, now_ns);
	bool has_kills = hw_kills_have_risen(&roster.commons.kills, now_ns);

	for (struct hw_roster_entry *entry = roster.entries; entry; entry = entry->next) {
		struct hw_member *member = &entry->member;
		uint32_t *bell = hw_member_bell(member);

		if (has_kills)
			hw_member_outlive_kills(member);
		if (bell && (now_ns >= member->due_ns || HW_LOAD(*bell) != member->bell))
			hw_member_visit(member);
		if ((bell = hw_member_bell(member)))
			hw_waiting_add_bell(bell, member->bell);
		next_ns = MIN(next_ns, member->due_ns);
	}
	if (folding->due_ns && now_ns >= folding->due_ns)
		hw_folding_write(folding);
	next_ns = MIN(next_ns, roster.commons.kills.due_ns ?: INT64_MAX);
	return MIN(next_ns, folding->due_ns ?: INT64_MAX);
}

HW_ENTRY_POINT void hw_recorder_main(void);
void hw_recorder_main(void)
{
	if (!hw_roster_open(&roster, HW_FIRST_SOCKET))
		_exit(2);
	stand_apart();
	hw_waiting_start(roster.events);
	for (int64_t next_ns; next_ns = visit_all(), roster.entries || roster.lines;)
		if (hw_waiting_sleep(next_ns))
			hw_roster_attend(&roster);
	hw_folding_close(&roster.commons.folding);
	_exit(0);
}
