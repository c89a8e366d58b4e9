/*
 * tests/safety/plugins/plugin.h: plugins with code at the same offsets, under different names and
 * with different frames. What was learnt about an address in one is wrong for the other.
 */
#pragma once
#include "tests/safety/hosts/host.h"

void plugin_run(bool keep);

#define PLUGIN(site, frame_bytes)                                                                  \
	static NOINLINE void site(size_t size, bool keep)                                          \
	{                                                                                          \
		char frame[frame_bytes];                                                           \
		void *block = escape(malloc(size));                                                \
                                                                                                   \
		CHECK(block);                                                                      \
		memset(escape(frame), 0x11, opaque(sizeof frame));                                 \
		if (!keep)                                                                         \
			free(block);                                                               \
	}                                                                                          \
                                                                                                   \
	void plugin_run(bool keep)                                                                 \
	{                                                                                          \
		site(keep ? LANDMARK_BYTES : 20000, keep);                                         \
	}
