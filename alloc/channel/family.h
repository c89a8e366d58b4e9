/*
 * alloc/channel/family.h: finds the recorder of this process's family, or starts one.
 *
 * It opens descriptors for a moment, so it is for when no other thread of the host can see them:
 * before main, in a child of fork, or on a thread with a table of its own.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/greeting.h"

struct hw_role {
	int pid;
	bool is_child; /* an ancestor is recorded, and has said what there is to say at the start */
};

extern HW_HIDDEN struct hw_role hw_role;

/* Both hand over the channel, or else stop recording. Only a family's first process waits. */
void hw_family_join(void);
void hw_family_join_after_fork(void);
/* Gets back the files of /proc that the process handed over. Those that it cannot are -1. */
void hw_family_borrow(int handles[HW_HANDLES]);
