#include "tools/recorder/waiting.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stats/format/atomics.h"
#include "stats/format/clock.h"

/* For the bells that cannot be waited on: those past the kernel's limit, or all before Linux 5.16.
 */
#define POLLING_NS (10 * HW_MS)
#define STACK_BYTES (64 << 10)

static struct pollfd events = { .events = POLLIN };
static uint32_t has_events; /* a futex, for both threads in turn */
static bool polls, is_relayed;
static struct futex_waitv bells[FUTEX_WAITV_MAX];
static size_t bell_count = 1;

static void *relay(void *unused)
{
	for (struct pollfd own = events;;) {
		poll(&own, 1, -1);
		HW_STORE(has_events, true);
		syscall(SYS_futex, &has_events, FUTEX_WAKE, 1);
		while (HW_LOAD(has_events))
			syscall(SYS_futex, &has_events, FUTEX_WAIT, true, NULL);
	}
	return unused;
}

void hw_waiting_start(int file)
{
	pthread_attr_t attributes;
	pthread_t thread;

	events.fd = file;
	*bells = (struct futex_waitv){ .uaddr = (uintptr_t)&has_events, .flags = FUTEX_32 };
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	polls = (syscall(SYS_futex_waitv, NULL, 0, 0, NULL, 0) != 0 && errno != EINVAL) ||
		pthread_create(&thread, &attributes, relay, NULL) != 0;
	pthread_attr_destroy(&attributes);
}

void hw_waiting_add_bell(uint32_t *bell, uint32_t value)
{
	if (bell_count < FUTEX_WAITV_MAX)
		bells[bell_count] = (struct futex_waitv){ .val = value,
							  .uaddr = (uintptr_t)bell,
							  .flags = FUTEX_32 };
	bell_count++;
}

bool hw_waiting_sleep(int64_t deadline_ns)
{
	size_t count = HW_SWAP(bell_count, 1);
	int64_t now_ns = hw_now_ns();

	if (count > (polls ? 1 : FUTEX_WAITV_MAX))
		deadline_ns = MIN(deadline_ns, now_ns + POLLING_NS);
	if (polls) {
		struct timespec left = hw_timespec_of(MAX(deadline_ns - now_ns, 0));

		return ppoll(&events, 1, &left, NULL) > 0;
	}
	/* The other thread looks again only now that its last news has been dealt with. */
	if (HW_SWAP(is_relayed, false)) {
		HW_STORE(has_events, false);
		syscall(SYS_futex, &has_events, FUTEX_WAKE, 1);
	}

	struct timespec deadline = hw_timespec_of(deadline_ns);
	syscall(SYS_futex_waitv, bells, MIN(count, FUTEX_WAITV_MAX), 0, &deadline, CLOCK_MONOTONIC);
	return is_relayed = HW_LOAD(has_events);
}
