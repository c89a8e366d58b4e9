#include "alloc/mappings/threads.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/param.h>

#include "alloc/stack/readable.h"

#define DESCRIPTOR_ALIGNMENT 16
/* What lies this little above our frame, and below our descriptor, is on our stack. */
#define NEAR_FRAME_BYTES (16 << 10)

/* A descriptor's flags, as debuggers read them. A join or a detach then adds 0x20 to an EXITING. */
#define CANCEL_MODES 4 /* the two lowest bits */
#define CANCELLED 0x0c
#define EXITING 0x10

static uint32_t flags_offset, id_offset, link_offset;
/* The heads of the lists of threads whose stacks are glibc's, and the host's. */
static const uintptr_t *lists[2];
/* Where a descriptor holds the address of its own first keys, and how far into it those are. */
static uintptr_t own_offset, own_distance;
/* From a descriptor to the end of its stack, less some padding. */
static size_t above_bytes = 1;

/* glibc describes a field to debuggers by its bits, count and offset. 0 if it does not. */
static uint32_t offset_of(const char *name)
{
	const uint32_t *field = dlsym(RTLD_DEFAULT, name);

	return field ? field[2] : 0;
}

static const uintptr_t *list_of(const char *name)
{
	uintptr_t globals = (uintptr_t)dlsym(RTLD_DEFAULT, "_rtld_global"),
		  offset = offset_of(name);

	return globals && offset ? hw_pointer(globals + offset) : NULL;
}

void hw_threads_init(void)
{
	uintptr_t self = pthread_self(), pointer = (uintptr_t)__builtin_thread_pointer();
	void (*ask_storage)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
	size_t storage_bytes, alignment;

	flags_offset = offset_of("_thread_db_pthread_cancelhandling");
	id_offset = offset_of("_thread_db_pthread_tid");
	link_offset = offset_of("_thread_db_pthread_list");
	lists[false] = list_of("_thread_db_rtld_global__dl_stack_used");
	lists[true] = list_of("_thread_db_rtld_global__dl_stack_user");
	own_offset = offset_of("_thread_db_pthread_specific");
	own_distance = *(const uintptr_t *)hw_pointer(self + own_offset) - self;
	/* On some processors the thread's variables lie above its descriptor. */
	if (pointer != self && ask_storage) {
		ask_storage(&storage_bytes, &alignment);
		above_bytes = pointer - self + storage_bytes;
	}
}

/* A wait that is already over compares the word, and fails with EFAULT where a load would crash. */
static bool word_is(uintptr_t address, uint32_t value)
{
	const struct timespec long_ago = { 0, 0 };

	return syscall(SYS_futex, address, FUTEX_WAIT_BITSET_PRIVATE, value, &long_ago, NULL,
		       FUTEX_BITSET_MATCH_ANY) != 0 &&
	       errno == ETIMEDOUT;
}

/*
 * At any moment the new thread may unmap the place where its pthread_t was put, unless that is on
 * our own stack. So elsewhere it is only compared, with the thread that glibc listed last.
 */
static uintptr_t descriptor_at(const pthread_t *thread, bool is_hosts_stack)
{
	uintptr_t place = (uintptr_t)thread, descriptor = 0,
		  frame = (uintptr_t)__builtin_frame_address(0);
	int saved_errno = errno;

	if (place - frame < MIN(NEAR_FRAME_BYTES, pthread_self() - frame)) {
		descriptor = hw_page_is_readable(place) ? *thread : 0;
	} else if (lists[is_hosts_stack]) {
		uintptr_t latest = HW_LOAD(*lists[is_hosts_stack]) - link_offset;

		if (word_is(place, (uint32_t)latest) &&
		    word_is(place + 4, (uint32_t)(latest >> 32)))
			descriptor = latest;
	}
	errno = saved_errno;
	return descriptor % DESCRIPTOR_ALIGNMENT == 0 ? descriptor : 0;
}

struct hw_stack_plan hw_threads_plan(const pthread_attr_t *attributes)
{
	struct hw_stack_plan plan = { .bytes = 0 };
	pthread_attr_t defaults;
	size_t given_bytes = 0;
	void *given = NULL;

	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ?: &defaults, &plan.bytes);
	pthread_attr_getstack(attributes ?: &defaults, &given, &given_bytes);
	pthread_attr_destroy(&defaults);
	plan.is_hosts = (uintptr_t)given + given_bytes != 0;
	return plan;
}

/* pthread_getattr_np would allocate, and would crash on a detached thread that has ended. */
struct hw_owned hw_threads_stack(const pthread_t *thread, const struct hw_stack_plan *plan)
{
	uintptr_t descriptor = descriptor_at(thread, plan->is_hosts),
		  end = roundup(descriptor + above_bytes, HW_PAGE_BYTES);
	size_t bytes = plan->bytes - plan->bytes % HW_PAGE_BYTES;

	if (descriptor <= bytes || (end - descriptor) / DESCRIPTOR_ALIGNMENT > UINT16_MAX)
		return (struct hw_owned){ .start = 0 };
	return (struct hw_owned){ .start = end - bytes,
				  .end = end,
				  .thread_depth =
					  (uint16_t)((end - descriptor) / DESCRIPTOR_ALIGNMENT),
				  .is_hosts_stack = plan->is_hosts };
}

static bool has_ended(uintptr_t descriptor)
{
	/* The kernel clears the id when the thread ends. */
	if (!flags_offset || !id_offset || !word_is(descriptor + id_offset, 0))
		return false;
	for (uint32_t mode = 0; mode < CANCEL_MODES; mode++)
		if (word_is(descriptor + flags_offset, EXITING | mode) ||
		    word_is(descriptor + flags_offset, EXITING | CANCELLED | mode))
			return true;
	return false;
}

enum hw_thread_state hw_threads_state(const struct hw_owned *stack)
{
	uintptr_t descriptor = stack->end - (uintptr_t)stack->thread_depth * DESCRIPTOR_ALIGNMENT;

	if (!word_is(descriptor + own_offset, (uint32_t)(descriptor + own_distance)))
		return HW_THREAD_GONE;
	return has_ended(descriptor) ? HW_THREAD_ENDED : HW_THREAD_IN_PLACE;
}
