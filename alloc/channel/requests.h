/*
 * alloc/channel/requests.h: the few times that the host waits for the recorder: when the program
 * asks for a snapshot, and as it ends. A recorder that is dead or stopped is waited for once at
 * most, and briefly. No call is a cancellation point or changes errno.
 */
#pragma once
#include "alloc/base/base.h"

/* False in a child's first moments, in a child of vfork, and while the recorder is stalled. */
bool hw_requests_are_served(void);
/* Takes a reading first if a snapshot is asked for. Returns 0, -ENODATA or -ETIMEDOUT. */
int hw_request(unsigned requests);
/* Does not wait for it. */
void hw_request_snapshot_soon(void);
/* The process is ending. Safe in a signal handler. */
void hw_request_end(void);
/* The last snapshot, ahead of a tear-down. The end then only adds how the process exited. */
void hw_request_last(void);
/* Call first, if the exit status is known. */
void hw_requests_note_status(int status);
/* Whether the command that attached has gone without a word. */
bool hw_requests_are_abandoned(int64_t now_ns);
/* Stops recording if the recorder has, and passes on what it has to say. */
void hw_requests_heed_recorder(void);
