/* alloc/recorder/role.h: whether this process owns the output path, or is a child of its owner. */
#pragma once
#include <limits.h>

#include "alloc/base/base.h"

struct hw_role {
	int pid;
	/* Noted at once: an orphan's parent is init, and a brief parent leaves no recording. */
	int parent_pid, founder_pid;
	bool is_child; /* it writes PATH.PID, and only if it outlives its first moments */
	bool forked;   /* it has inherited its parent's blocks */
	const char *program;
	char pattern[PATH_MAX];
};

extern HW_HIDDEN struct hw_role hw_role;

/* Stops recording if the output path makes no sense. */
void hw_role_decide(void);
void hw_role_after_fork(void);
/* The owner's path, or the one that a child or a second writer gets. */
void hw_role_path(char path[PATH_MAX], bool as_owner);
/* A child that had begun recording before an exec goes on at once. */
bool hw_role_waits(void);

enum hw_predecessor {
	HW_PREDECESSOR_OURSELVES, /* this process, before an exec */
	HW_PREDECESSOR_FINISHED,  /* a recording that ended in good order */
	HW_PREDECESSOR_PRECIOUS,  /* one that was cut, or some other file */
};

/* What an open file at the output path is. */
enum hw_predecessor hw_role_judge(int file);
