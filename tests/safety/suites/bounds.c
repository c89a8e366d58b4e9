/* `max_size` and `duration` hold. */
#include "tests/safety/harness.h"

#include <sys/stat.h>
#include <unistd.h>

SAFETY_SUITE(bounds);

enum {
	MAX_BYTES = 64 * 1024
};

static struct stat stat_within_bound(void)
{
	struct stat file;

	cr_assert_eq(stat("app.hw", &file), 0, "the recording is gone");
	cr_assert_leq(file.st_size, MAX_BYTES, "the recording has %ld bytes", file.st_size);
	return file;
}

/* Checks the size every millisecond, until the file has been replaced `times` times. */
static void watch_compactions(int times)
{
	ino_t inode = stat_within_bound().st_ino;

	for (int waited_ms = 0; times > 0; waited_ms++) {
		ino_t now = stat_within_bound().st_ino;

		cr_assert_lt(waited_ms, 40000, "the recording was not compacted");
		times -= now != inode;
		inode = now;
		usleep(1000);
	}
}

TestBothModes(bounds, max_size_holds_throughout_and_keeps_the_start)
{
	/* With more stacks, a long run would leave no room for the last landmark's. */
	pid_t service = host_start(preload(mode, COMPACTING), "recording/service 2");

	await("\"$HEAPWHY\" sites --json app.hw | grep -q landmark_at_start");
	double start =
		number_at(sh_json("\"$HEAPWHY\" timeline --json app.hw"), "snapshots.0.seconds");

	watch_compactions(3);
	host_stop(service);
	cr_expect_eq(stat_within_bound().st_mode & 07777, 0600);
	cr_expect_eq(
		number_at(sh_json("\"$HEAPWHY\" timeline --json app.hw"), "snapshots.0.seconds"),
		start);
	expect_ended("app.hw", "exit");
	expect_landmark(mode, "app.hw", "landmark_at_start");
	expect_landmark(mode, "app.hw", "leave_landmark");
	cr_expect_str_eq(sh_ok("echo app.hw*"), "app.hw\n");
}

TestBothModes(bounds, max_size_holds_when_the_stacks_alone_would_exceed_it)
{
	pid_t service = host_start(preload(mode, COMPACTING), "recording/service 14");

	await("test -s app.hw");
	for (int i = 0; i < 500; i++) {
		stat_within_bound();
		usleep(1000);
	}
	host_stop(service);
	stat_within_bound();
	sh_json("\"$HEAPWHY\" verdict --json app.hw");
}

TestBothModes(bounds, nothing_is_recorded_after_duration)
{
	pid_t service = host_start(preload(mode, "duration:0.5s"), "recording/service");

	await("\"$HEAPWHY\" verdict --json app.hw | grep -q '\"stopped\": *\"duration\"'");
	expect_ended("app.hw", "running");
	sh_ok("cp app.hw at-duration");
	host_stop(service);
	cr_expect_str_eq(sh_ok("cat host.out"), "served\n");
	sh_ok("cmp at-duration app.hw >&2");
}
