/* The floor for any wrapper: it passes each call on to the allocator, and does nothing else. */
#include <dlfcn.h>
#include <stddef.h>

/* The first call through each pointer looks its target up. */
#define FORWARD(type, name, parameters, arguments)                                                 \
	static type bind_##name parameters;                                                        \
	static __typeof__(bind_##name) *next_##name = bind_##name;                                 \
	static type bind_##name parameters                                                         \
	{                                                                                          \
		next_##name = (__typeof__(next_##name))dlsym(RTLD_NEXT, #name);                    \
		return next_##name arguments;                                                      \
	}                                                                                          \
	type name parameters;                                                                      \
	type name parameters                                                                       \
	{                                                                                          \
		return next_##name arguments;                                                      \
	}

FORWARD(void *, malloc, (size_t size), (size))
FORWARD(void *, calloc, (size_t count, size_t size), (count, size))
FORWARD(void *, realloc, (void *block, size_t size), (block, size))
FORWARD(void, free, (void *block), (block))
FORWARD(size_t, malloc_usable_size, (void *block), (block))
/* C++'s new and delete. */
FORWARD(void *, _Znwm, (size_t size), (size))
FORWARD(void *, _Znam, (size_t size), (size))
FORWARD(void, _ZdlPv, (void *block), (block))
FORWARD(void, _ZdaPv, (void *block), (block))
FORWARD(void, _ZdlPvm, (void *block, size_t size), (block, size))
