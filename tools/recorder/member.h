/*
 * tools/recorder/member.h: one process of the family, from its greeting to its death.
 *
 * A child gets a recording only once it has lived a little, or has asked for one, or has taken much
 * memory. Until then it costs the recorder a few descriptors.
 */
#pragma once
#include <sys/types.h>

#include "tools/recorder/folding.h"
#include "tools/recorder/kills.h"
#include "tools/recorder/vigil.h"

#define HW_NEVER INT64_MAX
#define HW_FIRST_MOMENTS_NS (250 * HW_MS)
/* A new program that has not greeted us within this never will. */
#define HW_LOADING_NS HW_SECOND

/* What the members have in common. */
struct hw_commons {
	struct hw_charter charter;
	struct hw_store store;
	struct hw_folding folding;
	struct hw_kills kills;
	int64_t founded_ns;
	uint64_t refused_count;
	bool has_complained; /* of a child's trouble, which would be every child's */
};

struct hw_member {
	struct hw_commons *commons;
	int pid;
	struct hw_process process;

	/* These are of the program that it runs now. There may be none that we know of. */
	struct hw_view view;
	int handles[HW_HANDLES];
	char program[HW_PROGRAM_BYTES], *configuration;
	int64_t greeted_ns, replaced_ns; /* the second is when it was seen to have called exec */
	uint32_t bell, requests;         /* as last heard; and all that it has asked for */
	bool is_done;                    /* there will be no more of its recording */

	struct hw_snapshots *snapshots; /* while it has a recording */
	struct hw_vigil vigil;
	int64_t first_rss_bytes;
	int64_t snapshot_ns, reading_ns; /* when each is next wanted */
	int64_t due_ns;                  /* of the next visit */
};

void hw_member_init(struct hw_member *member, struct hw_commons *commons, int pid);
/* A new program, which ends the last one's recording. It takes the handles. */
void hw_member_greet(struct hw_member *member, const struct hw_greeting *greeting,
		     int handles[HW_HANDLES]);
/* The futex to wait on, while it is `bell`; or NULL. */
uint32_t *hw_member_bell(const struct hw_member *member);
/* When it has rung, or at `due_ns`. */
void hw_member_visit(struct hw_member *member);
/* Ends the recording of a process that goes on. */
void hw_member_stop(struct hw_member *member);
/* It has died, with this status as from wait(), or -1 if that is not known. */
void hw_member_bury(struct hw_member *member, int wait_status);

static inline bool hw_member_is_founder(const struct hw_member *member)
{
	return member->pid == member->commons->charter.founder_pid;
}

/* Tells the host that its requests up to this one have been served. */
void hw_member_answer(const struct hw_member *member, uint32_t number);
/* Gives the host the output's problem to say, if there is one. */
void hw_member_pass_on_problem(struct hw_member *member, struct hw_output *output);
/* If it is still there, the OOM kills so far were of others. */
void hw_member_outlive_kills(struct hw_member *member);
