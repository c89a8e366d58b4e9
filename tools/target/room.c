#include "tools/target/room.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "stats/format/ledger.h"
#include "tools/recorder/cgroup.h"
#include "tools/recorder/kernel.h"
#include "tools/target/target.h"

struct hw_room hw_room_in_cgroup(int pid)
{
	struct hw_cgroup its = { .version = 0 }, ours = its;
	uint64_t gauges[HW_GAUGES] = { 0 };
	char directory[32];

	sprintf(directory, "/proc/%d", pid);
	hw_cgroup_find(&its, "memory", pid, directory, "/proc/self");
	hw_cgroup_find(&ours, "memory", getpid(), "/proc/self", "/proc/self");
	hw_cgroup_read(&its, "/proc", gauges);
	if (!gauges[HW_GAUGE_CGROUP_LIMIT] || gauges[HW_GAUGE_CGROUP_THROTTLES])
		return (struct hw_room){ .bytes = UINT64_MAX };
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
