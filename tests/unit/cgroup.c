/* Against made-up /proc and cgroup trees, since a machine has one layout and may have no limit. */
#include "tools/recorder/cgroup.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tools/recorder/kernel.h"

TestSuite(cgroup, .init = scratch_enter, .fini = scratch_leave);

static uint64_t gauges[HW_GAUGES];
static struct hw_cgroup cgroup;

static void read_tree(const char *script)
{
	cr_assert_eq(sh("mkdir proc && %s", script).status, 0);
	hw_cgroup_find(&cgroup, "memory", 77, "proc", "proc");
	hw_cgroup_read(&cgroup, "proc", gauges);
}

Test(cgroup, version_2_takes_the_tightest_ancestor_and_its_figures)
{
	read_tree("echo 0::/slice/pod/app >proc/cgroup; mkdir -p 'c g/slice/pod/app'; "
		  "echo \"30 20 0:5 / $PWD/c\\\\040g rw shared:4 - cgroup2 cgroup2 rw\" "
		  ">proc/mountinfo; "
		  "cd 'c g/slice'; echo 9000 >memory.max; echo max >pod/app/memory.max; cd pod; "
		  "echo 5000 >memory.max; echo 4000 >memory.current; echo 1 >app/memory.current; "
		  "printf 'anon 2500\\nfile 1200\\nfile_mapped 7\\nshmem 200\\nkernel 300\\n' "
		  ">memory.stat; "
		  "printf 'oom 9\\noom_kill 2\\noom_group_kill 0\\n' >memory.events.local");
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_LIMIT], 5000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_USAGE], 4000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_CACHE], 1000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_KERNEL], 300);
	cr_expect_eq(hw_cgroup_oom_kills(cgroup.oom_counter_path), 2);
}

Test(cgroup, a_container_beside_ours_is_found_through_its_own_root)
{
	sh("mkdir -p own proc/root/fs; echo '1 0 0:5 / /none rw - cgroup2 cgroup rw' "
	   ">own/mountinfo; "
	   "cd proc; echo 0::/../app >cgroup; echo 5000 >root/fs/memory.max; "
	   "echo '1 0 0:5 /../app /fs ro - cgroup2 cgroup rw' >mountinfo");
	hw_cgroup_find(&cgroup, "memory", 77, "proc", "own");
	hw_cgroup_read(&cgroup, "proc", gauges);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_LIMIT], 5000);
}

Test(cgroup, version_1_in_a_container_sees_a_limit_above_its_mount)
{
	read_tree("printf '5:cpu:/x\\n4:memory:/docker/abc\\n0::/\\n' >proc/cgroup; mkdir memory; "
		  "(echo \"1 0 0:1 / $PWD/cpu rw - cgroup cgroup rw,cpu\"; "
		  " echo \"2 0 0:2 / $PWD/unified rw - cgroup2 cgroup2 rw\"; "
		  " echo \"3 0 0:3 /docker/abc $PWD/memory rw - cgroup cgroup rw,memory\") "
		  ">proc/mountinfo; "
		  "cd memory; echo 9223372036854771712 >memory.limit_in_bytes; "
		  "echo 4000 >memory.usage_in_bytes; echo 50 >memory.kmem.usage_in_bytes; "
		  "printf 'cache 1\\nhierarchical_memory_limit 7000\\ntotal_cache 1000\\n"
		  "shmem 2\\ntotal_shmem 100\\n' "
		  ">memory.stat; "
		  "printf 'oom_kill_disable 0\\nunder_oom 0\\noom_kill 4\\n' >memory.oom_control");
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_LIMIT], 7000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_USAGE], 4000);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_CACHE], 900);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_KERNEL], 50);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_SHARED], 100);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE], 0);
	cr_expect_eq(hw_cgroup_oom_kills(cgroup.oom_counter_path), 4);
}

Test(cgroup, a_group_without_a_limit_still_has_a_usage)
{
	read_tree("echo 0::/ >proc/cgroup; mkdir cg; echo max >cg/memory.max; echo 77 "
		  ">cg/memory.current; "
		  "echo \"30 20 0:5 / $PWD/cg rw - cgroup2 cgroup2 rw\" >proc/mountinfo");
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_LIMIT], 0);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_USAGE], 77);
}

static void read_container(void)
{
	read_tree("echo 0::/app >proc/cgroup; mkdir -p cg/app; "
		  "echo \"30 20 0:5 / $PWD/cg rw - cgroup2 cgroup2 rw\" >proc/mountinfo; "
		  "cd cg/app; echo 9000 >memory.max; echo 4000 >memory.current; "
		  "printf 'file 1200\\nsock 70\\nshmem 200\\nshmem_thp 9\\nslab_reclaimable 30\\n"
		  "slab_unreclaimable 11\\nslab 41\\n' >memory.stat; seq 3 >cgroup.procs");
}

Test(cgroup, tmpfs_sockets_slabs_and_processes_are_told_apart)
{
	read_container();
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_SHARED], 200);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_SOCKETS], 70);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_KERNEL], 41);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_KERNEL_RECLAIMABLE], 30);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_PROCESS_COUNT], 3);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_READING_COUNT], 1);

	sh_ok("seq 2 >cg/app/cgroup.procs");
	hw_cgroup_read(&cgroup, "proc", gauges);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_PROCESS_COUNT], 2);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_READING_COUNT], 2);
}

Test(cgroup, a_group_that_is_out_of_sight_keeps_its_last_figures)
{
	uint64_t before[HW_GAUGES];

	read_container();
	memcpy(before, gauges, sizeof gauges);
	sh_ok("rm -r cg");
	hw_cgroup_read(&cgroup, "proc", gauges);
	cr_expect_arr_eq(gauges, before, sizeof gauges);
}

Test(cgroup, a_crowd_is_counted_only_so_far_and_seldom)
{
	int readings = 0;

	read_container();
	sh_ok("seq 100000 >cg/app/cgroup.procs");
	hw_cgroup_read(&cgroup, "proc", gauges);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_PROCESS_COUNT], 512);

	sh_ok("seq 2 >cg/app/cgroup.procs");
	for (; gauges[HW_GAUGE_CGROUP_PROCESS_COUNT] == 512 && readings < 100; readings++)
		hw_cgroup_read(&cgroup, "proc", gauges);
	cr_expect_eq(readings, 16);
	cr_expect_eq(gauges[HW_GAUGE_CGROUP_PROCESS_COUNT], 2);
}

Test(cgroup, io_is_read_and_kept_when_the_kernel_refuses)
{
	static const char bytes[900];
	struct hw_kernel kernel = { .pid = getpid() };

	hw_kernel_read_io(&kernel, gauges);

	uint64_t before = gauges[HW_GAUGE_IO_WRITTEN];
	cr_assert_eq(write(creat("file", 0600), bytes, sizeof bytes), sizeof bytes);
	for (int reading = 0; reading < 2; reading++) {
		hw_kernel_read_io(&kernel, gauges);
		cr_expect_geq(gauges[HW_GAUGE_IO_WRITTEN], before + sizeof bytes);
		kernel.pid = 0;
	}
}
