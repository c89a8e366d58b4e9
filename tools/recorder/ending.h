/* tools/recorder/ending.h: how a member's recording ends, and whether its file stays. */
#pragma once
#include "tools/recorder/member.h"

/* In place of an hw_end: the recording gets no last record. */
#define HW_END_CUT (-1)

/* The member need not have a recording. It will get none afterwards. */
void hw_ending_close(struct hw_member *member, int end, bool keep);
/* For a member that has ended. Tells whether it was folded in with other short-lived children. */
bool hw_ending_folds(struct hw_member *member);

/* `is_followed` says that the new program is recorded too. */
void hw_ending_at_exec(struct hw_member *member, bool is_followed);
/* These two need a recording. `signal` is 0 if it is not known. */
void hw_ending_at_exit(struct hw_member *member, bool has_failed);
void hw_ending_at_kill(struct hw_member *member, int signal);
