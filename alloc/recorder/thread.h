/*
 * alloc/recorder/thread.h: the recorder's thread, as the host's threads deal with it.
 *
 * It blocks every signal, has a descriptor table of its own, and is not counted among the threads
 * that keep the process alive. No call here waits for it without a limit, is a cancellation point
 * or changes errno, and in a child of vfork each does nothing.
 */
#pragma once
#include "alloc/base/base.h"
#include "stats/format/ledger.h"

/* In the constructor, and in a child of fork. */
void hw_recorder_start(void);
/* Returns once an owner's recording exists. */
void hw_recorder_await_start(void);
/* The process is ending. Safe in a signal handler. */
void hw_recorder_finish(void);

/* False too in a child's first moments. */
bool hw_recorder_is_recording(void);
/* These return once a snapshot is written. The second returns RSS, or a negative errno. */
void hw_recorder_snapshot(void);
int64_t hw_recorder_whole_snapshot(int64_t ledger[HW_TERMS]);

/* Returns once a scan is written: 0 if it was complete, or a negative errno. */
int hw_recorder_scan(void);

/* Ends the thread, for a call that needs the process to have only one. If true, step back. */
bool hw_recorder_step_aside(void);
void hw_recorder_step_back(void);

/*
 * Gives the thread the caller's capabilities. With `loses_access`, the process is about to be
 * unable to create its recording, so a child does not wait out its first moments.
 */
void hw_recorder_follow_credentials(bool loses_access);
