/*
 * alloc/channel/channel.h: this process's side of its channel: the memory, and the bell.
 *
 * No descriptor is kept, and nothing is unmapped. A child of fork gets a channel of its own at the
 * same addresses, so pointers into it stay good.
 */
#pragma once
#include "alloc/base/base.h"

/* NULL until there is one. */
extern HW_HIDDEN struct hw_channel *hw_channel;

struct hw_shared_array {
	uint32_t length;
	char *chunks[HW_CHUNKS];
};

extern HW_HIDDEN struct hw_shared_array hw_shared_arrays[HW_ARRAYS];

/* False, with errno, if it cannot. */
bool hw_channel_open(void);
/* The file of a new channel, which the caller then owns; or -1. */
int hw_channel_take_file(void);
/* After a fork, or for another attach: a new one, with the journal, the constants, and zeros. */
bool hw_channel_renew(void);

/* Makes an array at least this long. False if there is no room, and recording has then stopped. */
bool hw_channel_extend(enum hw_array array, uint32_t length);
/* For the journal. One caller at a time. */
int hw_channel_append(void *unused, const uint8_t *bytes, size_t count);

HW_INLINE void *hw_channel_at(enum hw_array array, uint32_t index)
{
	unsigned chunk = hw_chunk_of(array, index);

	return hw_shared_arrays[array].chunks[chunk] +
	       (size_t)(index - hw_chunk_start(array, chunk)) * hw_array_shapes[array].unit_bytes;
}

/* The same for an element that may not be there yet, or NULL. */
HW_INLINE void *hw_channel_reach(enum hw_array array, uint32_t index)
{
	return index < HW_LOAD(hw_shared_arrays[array].length) ||
			       hw_channel_extend(array, index + 1)
		       ? hw_channel_at(array, index)
		       : NULL;
}

/* These keep errno, and never wait. */
void hw_channel_ring(void);
/* Rings once the process has taken more than the recorder expects, so that a kill soon after loses
 * nothing. */
void hw_channel_note_growth(int64_t bytes);
/* A call has failed for want of so much memory, or with 0 for want of a thread. */
void hw_channel_note_denial(size_t bytes);
