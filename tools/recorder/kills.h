/*
 * tools/recorder/kills.h: news of OOM kills in the family's cgroup.
 *
 * The kernel counts them, and does not say whose they were. So a process must be seen to outlive
 * another's at once, or its own death by a later `kill -9` would be put down to the same cause.
 */
#pragma once
#include "tools/recorder/cgroup.h"

struct hw_kills {
	int events; /* the owner's epoll instance, which will report this struct's address */
	int alarm;
	bool is_open;
	uint64_t count;
	int64_t due_ns; /* for the next look; 0 while the alarm is set */
	bool has_looked;
	char path[PATH_MAX];
};

/* Does nothing after the first time. Where the kernel sends no news, snapshots must do. */
void hw_kills_open(struct hw_kills *kills, const struct hw_cgroup *cgroup);
void hw_kills_hear(struct hw_kills *kills);
bool hw_kills_have_risen(struct hw_kills *kills, int64_t now_ns);
