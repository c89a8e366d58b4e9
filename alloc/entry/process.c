/* Calls that our thread, or our knowledge of the host's code, must keep step with. */
#include <grp.h>
#include <linux/sched.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc/entry/next.h"
#include "alloc/recorder/thread.h"
#include "alloc/scan/scan.h"
#include "alloc/stack/frames.h"

HW_DECLARE_NEXT(dlclose)
HW_DECLARE_NEXT(_exit)
HW_DECLARE_NEXT(daemon)
HW_DECLARE_NEXT(unshare)
HW_DECLARE_NEXT(setns)
HW_DECLARE_NEXT(chroot)

HW_EXPORT int dlclose(void *handle)
{
	hw_scan_unload_begin();
	hw_frames_change_begin();
	int result = next_dlclose()(handle);
	hw_frames_change_end();
	hw_scan_unload_end();
	return result;
}

HW_EXPORT void _exit(int status)
{
	hw_recorder_finish();
	next__exit()(status);
	__builtin_unreachable();
}

HW_EXPORT void _Exit(int status) __attribute__((alias("_exit"), nothrow, leaf));

/* Its parent leaves through an _exit inside libc, which we do not see. */
HW_EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	hw_thread.daemonising = true;
	int result = next_daemon()(keep_directory, keep_descriptors);
	hw_thread.daemonising = false;
	return result;
}

HW_EXPORT int unshare(int flags)
{
	/* Only these need a single thread. After a new pid namespace, none can be started. */
	bool aside = flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM) &&
		     hw_recorder_step_aside();
	int result = next_unshare()(flags);

	if (aside)
		hw_recorder_step_back();
	return result;
}

HW_EXPORT int setns(int file, int kinds)
{
	bool aside = (!kinds || kinds & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME)) &&
		     hw_recorder_step_aside();
	int result = next_setns()(file, kinds);

	if (aside)
		hw_recorder_step_back();
	return result;
}

HW_EXPORT int chroot(const char *path)
{
	hw_recorder_follow_credentials(true);
	return next_chroot()(path);
}

static bool leaves_root(uid_t user)
{
	return user != 0 && user != (uid_t)-1;
}

/* glibc repeats each of these in every thread, and aborts if ours gets another result. */
#define FOLLOWED(name, parameters, arguments, loses_access)                                        \
	HW_DECLARE_NEXT(name)                                                                      \
	HW_EXPORT int name parameters                                                              \
	{                                                                                          \
		hw_recorder_follow_credentials(loses_access);                                      \
		return next_##name() arguments; /* NOLINT(bugprone-macro-parentheses): a list */   \
	}

FOLLOWED(setuid, (uid_t user), (user), leaves_root(user))
FOLLOWED(seteuid, (uid_t user), (user), leaves_root(user))
FOLLOWED(setreuid, (uid_t real, uid_t user), (real, user), leaves_root(user))
FOLLOWED(setresuid, (uid_t real, uid_t user, uid_t saved), (real, user, saved), leaves_root(user))
FOLLOWED(setgid, (gid_t group), (group), false)
FOLLOWED(setegid, (gid_t group), (group), false)
FOLLOWED(setregid, (gid_t real, gid_t group), (real, group), false)
FOLLOWED(setresgid, (gid_t real, gid_t group, gid_t saved), (real, group, saved), false)
FOLLOWED(setgroups, (size_t count, const gid_t *groups), (count, groups), false)
FOLLOWED(initgroups, (const char *user, gid_t group), (user, group), false)
