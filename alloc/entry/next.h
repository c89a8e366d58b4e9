/* alloc/entry/next.h: the definitions that our interposers stand in front of. */
#pragma once
#include <dlfcn.h>

#include "alloc/base/base.h"

/*
 * Declares next_NAME(). The address is found at load time, since dlsym is not safe in a signal
 * handler or after vfork, and would clear the error that the host is about to ask dlerror for.
 */
#define HW_DECLARE_NEXT(name)                                                                      \
	static __typeof__(name) *next_##name(void)                                                 \
	{                                                                                          \
		static __typeof__(name) *next;                                                     \
		if (!HW_LOAD(next))                                                                \
			HW_STORE(next, (__typeof__(next))dlsym(RTLD_NEXT, #name));                 \
		return next;                                                                       \
	}                                                                                          \
	__attribute__((constructor)) static void find_next_##name(void)                            \
	{                                                                                          \
		next_##name();                                                                     \
	}
