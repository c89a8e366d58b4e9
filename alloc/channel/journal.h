/*
 * alloc/channel/journal.h: tells the recorder what buckets stand for, and of marks and scans.
 *
 * But for hw_journal_mark and hw_journal_text, callers hold the lock of hw_frames_lock.
 */
#pragma once
#include "alloc/sampling/buckets.h"
#include "alloc/stack/frames.h"
#include "stats/format/encoder.h"

struct hw_encoder *hw_journal_encoder(void);

/* Buckets are defined in the order of their ids, with whatever they refer to. */
void hw_journal_define_bucket(const struct hw_bucket *bucket);
/* A frame that is on no stack. Returns its index in the journal. */
uint32_t hw_journal_define_variable(struct hw_module *module, uintptr_t address,
				    enum hw_frame_kind kind);

/* With `awaited`, it takes the time of the next snapshot. False if there is no room for more. */
bool hw_journal_mark(const char *name, bool awaited);
void hw_journal_text(enum hw_text_key key, const char *text);
void hw_journal_after_fork(void);
