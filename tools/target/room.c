#include "tools/target/room.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "stats/format/ledger.h"
#include "tools/cli.h"
#include "tools/recorder/cgroup.h"
#include "tools/recorder/kernel.h"
#include "tools/target/target.h"

#define CHECK_US 2000 /* of CPU time */
#define AMPLE_BYTES (UINT64_C(4) << 30)

struct hw_room hw_room_in_cgroup(int pid)
{
	struct hw_cgroup its = { .version = 0 }, ours = its;
	uint64_t gauges[HW_GAUGES] = { 0 };
	char directory[32];

	sprintf(directory, "/proc/%d", pid);
	hw_cgroup_find(&its, "memory", pid, directory, "/proc/self");
	hw_cgroup_read(&its, "/proc", gauges);
	if (!gauges[HW_GAUGE_CGROUP_LIMIT] || gauges[HW_GAUGE_CGROUP_THROTTLES])
		return (struct hw_room){ .bytes = UINT64_MAX };
	hw_cgroup_find(&ours, "memory", getpid(), "/proc/self", "/proc/self");
	return (struct hw_room){ hw_less(gauges[HW_GAUGE_CGROUP_LIMIT] +
						 gauges[HW_GAUGE_CGROUP_SWAP_ROOM],
					 gauges[HW_GAUGE_CGROUP_COMMITTED]),
				 "cgroup's limit", strcmp(its.directory, ours.directory) == 0 };
}

struct hw_room hw_room_for_mappings(int pid)
{
	static const struct {
		const char *name, *limit, *used;
	} limits[] = { { "RLIMIT_AS", "Max address space", "VmSize:" },
		       { "RLIMIT_DATA", "Max data size", "VmData:" },
		       { "RLIMIT_MEMLOCK", "Max locked memory", "VmLck:" } };
	uint64_t size = hw_thread_status(pid, "VmSize:"),
		 swing = hw_less(hw_thread_status(pid, "VmPeak:"), size);
	/* After mlockall, new mappings are locked too. Root may lock any amount. */
	bool locks_all =
		hw_thread_status(pid, "VmLck:") > size / 2 && hw_thread_status(pid, "Uid:") != 0;
	struct hw_room room = { .bytes = UINT64_MAX };
	char directory[32];

	sprintf(directory, "/proc/%d", pid);
	for (size_t i = 0; i < 2u + locks_all; i++) {
		uint64_t limit = UINT64_MAX;

		hw_kernel_read_fields(
			directory, "limits",
			(struct hw_field[]){ { limits[i].limit, &limit }, { NULL, NULL } });

		uint64_t bytes = hw_less(limit, hw_thread_status(pid, limits[i].used) + swing);
		if (bytes < room.bytes)
			room = (struct hw_room){ bytes, limits[i].name, false };
	}
	return room;
}

void hw_become_expendable(void)
{
	int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	dprintf(file, "1000");
	close(file);
}

static uint64_t most_bytes;

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): it allocates nothing, and takes no lock
static void check_own_bytes(int signal)
{
	static const char line[] =
		HW_SPEAKER "the analysis needs more memory than this cgroup has left\n";
	int error = errno;

	(void)signal;
	if (hw_kernel_own_bytes() > most_bytes) {
		(void)!write(STDERR_FILENO, line, sizeof line - 1);
		_exit(HW_EXIT_USAGE);
	}
	errno = error;
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

/* RLIMIT_DATA would also count what libdw reserves and never touches. */
void hw_keep_within_room(void)
{
	uint64_t room_bytes = hw_room_in_cgroup(getpid()).bytes;
	const struct timeval period = { 0, CHECK_US };

	hw_become_expendable();
	if (room_bytes > AMPLE_BYTES)
		return;
	/* The rest is for the files that we read, and for the others. */
	most_bytes = hw_kernel_own_bytes() + room_bytes / 4 * 3;
	signal(SIGPROF, check_own_bytes);
	setitimer(ITIMER_PROF, &(struct itimerval){ period, period }, NULL);
}
