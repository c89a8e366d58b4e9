/* stats/runtimes.h: tells runtimes apart, so that the verdict need know none by name. */
#pragma once
#include "stats/recording/reader.h"

/* The one that a module or a mapping belongs to. The texts may be NULL. */
enum hw_runtime hw_runtime_of(const char *module, const char *function, uint64_t address);
/* The one whose collected heaps the recording has figures for. */
enum hw_runtime hw_runtime_of_heaps(const struct hw_recording *recording);
/* One that we cannot see into, or came too late to. What it maps is taken to be its heap. */
enum hw_runtime hw_unread_runtime_of(const struct hw_recording *recording);

/* It frees its objects only when it next collects, and we do not see when that is. */
static inline bool hw_runtime_defers_frees(enum hw_runtime runtime)
{
	return runtime == HW_GO || runtime == HW_RUBY || runtime == HW_LUA;
}
