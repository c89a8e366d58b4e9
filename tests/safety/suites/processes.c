/* Hosts may fork, exec and confine themselves, and each process has its own recording. */
#include "tests/safety/harness.h"

SAFETY_SUITE(processes);

TestBothModes(processes, fork_is_safe_while_threads_allocate)
{
	expect_unharmed(mode, "processes/fork_while_allocating");
}

TestBothModes(processes, fork_is_safe_while_a_thread_loads_libraries)
{
	expect_unharmed(mode, "processes/fork_while_loading " PLUGINS "first.so");
}

TestBothModes(processes, a_child_records_apart_and_knows_what_it_inherited)
{
	expect_unharmed(mode, "processes/inherited_blocks");
	expect_landmark(mode, "app.hw", "allocate_what_the_child_frees");
	cr_expect_eq(live_bytes_at("app.hw", "landmark_in_child"), 0);

	expect_ended(CHILD_RECORDING, "exit");
	expect_landmark(mode, CHILD_RECORDING, "landmark_before_fork");
	expect_landmark(mode, CHILD_RECORDING, "landmark_in_child");
	cr_expect_eq(live_bytes_at(CHILD_RECORDING, "allocate_what_the_child_frees"), 0);
}

TestBothModes(processes, a_spawned_child_records_apart)
{
	expect_unharmed(mode, "processes/spawn");
	expect_landmark(mode, CHILD_RECORDING, "landmark_in_child");
}

TestBothModes(processes, the_recording_stays_with_the_process_across_exec)
{
	expect_unharmed(mode, "processes/exec");
	cr_expect_str_eq(sh_ok("find . -name '*.hw*'"), "./app.hw\n");
}

TestBothModes(processes, chdir_moves_no_recording)
{
	expect_unharmed(mode, "processes/chdir");
	expect_landmark(mode, CHILD_RECORDING, "leave_landmark");
}

TestBothModes(processes, a_daemon_is_recorded_after_its_parent_has_exited)
{
	cr_expect_str_empty(sh_ok("%s " HOSTS "processes/daemon 2>&1", preload(mode, NULL)));
	await("\"$HEAPWHY\" verdict --json " CHILD_RECORDING " | grep -q '\"ended\": *\"exit\"'");
	expect_landmark(mode, CHILD_RECORDING, "landmark_before_fork");
	expect_landmark(mode, CHILD_RECORDING, "leave_landmark");
	expect_ended("app.hw", "exit");
}

TestBothModes(processes, recording_goes_on_after_root_is_dropped)
{
	expect_unharmed(mode, "processes/drop_privileges");
	expect_ended(CHILD_RECORDING, "exit");
	expect_landmark(mode, CHILD_RECORDING, "leave_landmark");
}

TestBothModes(processes, a_thousand_short_commands_leave_no_litter)
{
	cr_expect_str_empty(
		sh_ok("%s bash -ec 'for ((i = 0; i < 1000; i++)); do /bin/true; done' 2>&1",
		      preload(mode, NULL)));
	expect_ended("app.hw", "exit");

	/* On a busy machine, the odd command stalls for long enough to earn a recording. */
	const char *others = sh_ok("ls -A -I app.hw");

	cr_expect_leq(count_lines(others), 10, "left behind:\n%.500s", others);
}

TestBothModes(processes, a_vfork_child_leaves_its_parent_recording)
{
	expect_unharmed(mode, "processes/vfork");
}

TestBothModes(processes, capabilities_can_be_kept_across_a_change_of_user)
{
	expect_unharmed(mode, "processes/keep_capabilities");
}

TestBothModes(processes, a_single_threaded_host_can_unshare)
{
	expect_unharmed(mode, "processes/unshare");
}

TestBothModes(processes, a_single_threaded_host_can_join_namespaces)
{
	expect_unharmed(mode, "processes/setns");
}

TestBothModes(processes, a_seccomp_filter_finds_nothing_to_kill_for)
{
	expect_unharmed(mode, "processes/seccomp");
}
