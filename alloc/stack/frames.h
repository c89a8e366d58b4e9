/*
 * alloc/stack/frames.h: what is known about each return address. Lookups take no lock.
 *
 * An address means something else once its library is unloaded, so a frame is trusted only while
 * its epoch is current. After a dlclose, each is checked against the loader when next met.
 */
#pragma once
#include <signal.h>

#include "alloc/stack/modules.h"
#include "alloc/stack/rules.h"

#define HW_FRAME_BUCKET_BITS 14
/* In a key: a signal interrupted the code here, so the address is not a call's. */
#define HW_KEY_INTERRUPTED (UINT64_C(1) << 63)

struct hw_frame {
	uintptr_t key;
	struct hw_frame *usual_caller; /* a guess, which saves a lookup; never null */
	struct hw_rule rule;
	uint32_t epoch;
	uint32_t id; /* 0 for the library's own frames, which stacks leave out */
	struct hw_frame *next;
	struct hw_module *module;
	const struct hw_frame_name *name; /* for one that is no address in an object file */
	uint32_t number;                  /* its index in the journal, plus one */
};

extern HW_HIDDEN uint32_t hw_frames_epoch;
extern HW_HIDDEN struct hw_frame **hw_frames_buckets;
/* Matches no address. */
extern HW_HIDDEN struct hw_frame hw_frames_none;

bool hw_frames_init(void);
struct hw_frame *hw_frames_learn(uintptr_t key);

static inline struct hw_frame **hw_frames_bucket(uintptr_t key)
{
	return &hw_frames_buckets[key * UINT64_C(0x9e3779b97f4a7c15) >>
				  (64 - HW_FRAME_BUCKET_BITS)];
}

/* NULL for an address in no loaded object. */
static inline struct hw_frame *hw_frames_find(uintptr_t key, uint32_t epoch)
{
	for (struct hw_frame *frame = HW_LOAD(*hw_frames_bucket(key)); frame; frame = frame->next)
		if (frame->key == key && HW_LOAD(frame->epoch) == epoch)
			return frame;
	return hw_frames_learn(key);
}

/* A zeroed frame with its id, in no bucket. NULL if there is no room. */
struct hw_frame *hw_frames_add(void);
struct hw_frame *hw_frames_at(uint32_t id);

/* Guards all that is defined once: frames, stacks, buckets and the journal. Blocks every signal. */
bool hw_frames_lock(sigset_t *before);
void hw_frames_unlock(const sigset_t *before);

/* Bracket anything that may change what an address means. */
void hw_frames_change_begin(void);
void hw_frames_change_end(void);

/* A child must not inherit that lock held. */
void hw_frames_before_fork(void);
void hw_frames_after_fork(bool in_child);
