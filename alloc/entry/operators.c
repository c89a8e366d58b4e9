/*
 * C++'s operators, under their mangled names.
 *
 * A program may replace just the plain operators, and the standard then routes the other forms to
 * those. So each form here checks that the one beneath it is still ours. Sizes given to delete go
 * unused: glibc forgives a wrong one, and jemalloc would corrupt its heap.
 *
 * libheapwhy-native.so does not export them. The C++ runtime's call malloc, and an allocator's own
 * are diverted.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "alloc/channel/channel.h"
#include "alloc/entry/diversions.h"
#include "alloc/entry/doors.h"

#define NEW _Znwm
#define NEW_ARRAY _Znam
#define NEW_ALIGNED _ZnwmSt11align_val_t
#define NEW_ARRAY_ALIGNED _ZnamSt11align_val_t
#define DELETE _ZdlPv
#define DELETE_ARRAY _ZdaPv
#define DELETE_ALIGNED _ZdlPvSt11align_val_t
#define DELETE_ARRAY_ALIGNED _ZdaPvSt11align_val_t

typedef void new_handler(void);

/* Found when needed, since the C++ runtime may come with a library that is loaded late. */
static void *runtime_function(const char *name)
{
	void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);

	return runtime ? dlsym(runtime, name) : dlsym(RTLD_NEXT, name);
}

extern new_handler *_ZSt15get_new_handlerv(void) __attribute__((weak));
extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));

static void call_new_handler(void)
{
	new_handler *(*get)(void) = _ZSt15get_new_handlerv
					    ?: (new_handler * (*)(void))
						       runtime_function("_ZSt15get_new_handlerv");
	new_handler *handler = get ? get() : NULL;

	if (!handler)
		handler = _ZSt17__throw_bad_allocv
				  ?: (new_handler *)runtime_function("_ZSt17__throw_bad_allocv");
	/* Without a C++ runtime nothing can catch, and an uncaught bad_alloc ends a program so. */
	(handler ?: abort)();
}

HW_INLINE void *attempt(size_t size, size_t alignment)
{
	return alignment ? hw_backend.call.aligned(alignment, size) : hw_backend.call.malloc(size);
}

HW_SLOW void *insist(size_t size, size_t alignment)
{
	void *block;

	hw_channel_note_denial(size);
	do
		call_new_handler();
	while (!(block = attempt(size, alignment)));
	return block;
}

HW_SLOW void *new_slow(size_t size, size_t alignment)
{
	return HW_DOOR_SAMPLE(attempt(size, alignment) ?: insist(size, alignment), size,
			      alignment ? HW_DOOR_ALIGNED : 0);
}

HW_INLINE void *new_block(size_t size, size_t alignment)
{
	if (!hw_sampler_passes(size))
		return new_slow(size, alignment);
	return attempt(size, alignment) ?: insist(size, alignment);
}

/* Defines an operator, and our_NAME for its address whether or not it has been replaced. */
#define OPERATOR(type, name, parameters) OPERATOR_NAMED(type, name, parameters)
#define OPERATOR_NAMED(type, name, parameters)                                                     \
	static type our_##name parameters;                                                         \
	HW_EXPORT type name parameters __attribute__((alias("our_" #name)));                       \
	static type our_##name parameters
#define IS_OURS(name) IS_OURS_NAMED(name)
#define IS_OURS_NAMED(name) __builtin_expect(in_force(name) == (void *)our_##name, 1)

/* Hides the address from the compiler, which would take an alias for its target. */
HW_INLINE void *in_force(void *function)
{
	__asm__("" : "+r"(function));
	return function;
}

OPERATOR(void *, NEW, (size_t size))
{
	return new_block(size, 0);
}

OPERATOR(void *, NEW_ARRAY, (size_t size))
{
	return IS_OURS(NEW) ? new_block(size, 0) : NEW(size);
}

OPERATOR(void *, NEW_ALIGNED, (size_t size, size_t alignment))
{
	return new_block(size, alignment);
}

OPERATOR(void *, NEW_ARRAY_ALIGNED, (size_t size, size_t alignment))
{
	return NEW_ALIGNED(size, alignment);
}

/*
 * Only C++ can catch what a new_handler or a replaced operator throws. The runtime's nothrow forms
 * do, around a call to the throwing form. The version picks them out from jemalloc's.
 */
HW_SLOW void *catching(void **cache, const char *name, size_t size, size_t alignment)
{
	void *(*function)(size_t, size_t, const void *) = HW_LOAD(*cache);
	static const char nothrow;

	if (!function) {
		function = dlvsym(RTLD_NEXT, name, alignment ? "CXXABI_1.3.11" : "GLIBCXX_3.4")
				   ?: runtime_function(name);
		HW_STORE(*cache, (void *)function);
	}
	return function ? function(size, alignment ?: (size_t)&nothrow, &nothrow) : NULL;
}

HW_INLINE void *new_or_null(bool ours, void **cache, const char *name, size_t size,
			    size_t alignment)
{
	void *block = NULL;

	if (ours)
		block = hw_sampler_passes(size) ? attempt(size, alignment)
						: HW_DOOR_SAMPLE(attempt(size, alignment), size,
								 alignment ? HW_DOOR_ALIGNED : 0);
	return block ?: catching(cache, name, size, alignment);
}

HW_EXPORT void *_ZnwmRKSt9nothrow_t(size_t size)
{
	static void *runtime;

	return new_or_null(IS_OURS(NEW), &runtime, __func__, size, 0);
}

HW_EXPORT void *_ZnamRKSt9nothrow_t(size_t size)
{
	static void *runtime;

	return new_or_null(IS_OURS(NEW) && IS_OURS(NEW_ARRAY), &runtime, __func__, size, 0);
}

HW_EXPORT void *_ZnwmSt11align_val_tRKSt9nothrow_t(size_t size, size_t alignment)
{
	static void *runtime;

	return new_or_null(IS_OURS(NEW_ALIGNED), &runtime, __func__, size, alignment);
}

HW_EXPORT void *_ZnamSt11align_val_tRKSt9nothrow_t(size_t size, size_t alignment)
{
	static void *runtime;

	return new_or_null(IS_OURS(NEW_ALIGNED) && IS_OURS(NEW_ARRAY_ALIGNED), &runtime, __func__,
			   size, alignment);
}

OPERATOR(void, DELETE, (void *block))
{
	hw_door_free(block);
}

HW_INLINE void delete_plain(void *block)
{
	if (IS_OURS(DELETE))
		hw_door_free(block);
	else
		DELETE(block);
}

OPERATOR(void, DELETE_ARRAY, (void *block))
{
	delete_plain(block);
}

OPERATOR(void, DELETE_ALIGNED, (void *block, size_t alignment))
{
	(void)alignment;
	hw_door_free(block);
}

OPERATOR(void, DELETE_ARRAY_ALIGNED, (void *block, size_t alignment))
{
	DELETE_ALIGNED(block, alignment);
}

/* The sized and nothrow forms. A trailing argument that goes unused need not be declared. */
HW_EXPORT void _ZdlPvm(void *block)
{
	delete_plain(block);
}

HW_EXPORT void _ZdlPvRKSt9nothrow_t(void *block)
{
	DELETE(block);
}

HW_EXPORT void _ZdaPvm(void *block)
{
	DELETE_ARRAY(block);
}

HW_EXPORT void _ZdaPvRKSt9nothrow_t(void *block)
{
	DELETE_ARRAY(block);
}

HW_EXPORT void _ZdlPvmSt11align_val_t(void *block, size_t size, size_t alignment)
{
	(void)size;
	DELETE_ALIGNED(block, alignment);
}

HW_EXPORT void _ZdlPvSt11align_val_tRKSt9nothrow_t(void *block, size_t alignment)
{
	DELETE_ALIGNED(block, alignment);
}

HW_EXPORT void _ZdaPvmSt11align_val_t(void *block, size_t size, size_t alignment)
{
	(void)size;
	DELETE_ARRAY_ALIGNED(block, alignment);
}

HW_EXPORT void _ZdaPvSt11align_val_tRKSt9nothrow_t(void *block, size_t alignment)
{
	DELETE_ARRAY_ALIGNED(block, alignment);
}

HW_DIVERT(_ZdaPv);
HW_DIVERT(_ZdaPvRKSt9nothrow_t);
HW_DIVERT(_ZdaPvSt11align_val_t);
HW_DIVERT(_ZdaPvSt11align_val_tRKSt9nothrow_t);
HW_DIVERT(_ZdaPvm);
HW_DIVERT(_ZdaPvmSt11align_val_t);
HW_DIVERT(_ZdlPv);
HW_DIVERT(_ZdlPvRKSt9nothrow_t);
HW_DIVERT(_ZdlPvSt11align_val_t);
HW_DIVERT(_ZdlPvSt11align_val_tRKSt9nothrow_t);
HW_DIVERT(_ZdlPvm);
HW_DIVERT(_ZdlPvmSt11align_val_t);
HW_DIVERT(_Znam);
HW_DIVERT(_ZnamRKSt9nothrow_t);
HW_DIVERT(_ZnamSt11align_val_t);
HW_DIVERT(_ZnamSt11align_val_tRKSt9nothrow_t);
HW_DIVERT(_Znwm);
HW_DIVERT(_ZnwmRKSt9nothrow_t);
HW_DIVERT(_ZnwmSt11align_val_t);
HW_DIVERT(_ZnwmSt11align_val_tRKSt9nothrow_t);
