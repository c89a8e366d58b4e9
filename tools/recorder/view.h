/*
 * tools/recorder/view.h: a member's channel, as the recorder sees it.
 *
 * The member may have fewer rights than we do, and may write anything there at any moment. So
 * every access is checked against the file, and whatever decides a branch is copied out first.
 */
#pragma once
#include "stats/format/channel.h"

struct hw_view {
	int file;
	struct hw_channel *header;
	char *body;
	size_t mapped_bytes, file_bytes;
};

/* Takes the file, and closes it if it is no channel. */
bool hw_view_open(struct hw_view *view, int file);
void hw_view_close(struct hw_view *view);

uint32_t hw_view_length(const struct hw_view *view, enum hw_array array, uint32_t most);
/* NULL if it is not in the file. The pointer is good until the next call. */
void *hw_view_at(struct hw_view *view, enum hw_array array, uint32_t index);
bool hw_view_copy(struct hw_view *view, enum hw_array array, uint32_t first, uint32_t count,
		  void *to);
/* The memory that the channel takes. */
uint64_t hw_view_resident_bytes(const struct hw_view *view);
