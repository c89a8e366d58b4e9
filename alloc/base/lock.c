#include "alloc/base/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/base/state.h"

#define SPINS 128
/* Counted in sleeps and not on the clock, so that a stopped process does not run out of it. */
#define PATIENCE_NS (5 * HW_SECOND)

void hw_sleep_ns(int64_t ns)
{
	const struct timespec length = { ns / HW_SECOND, ns % HW_SECOND };
	int saved_errno = errno;

	/* nanosleep would have the kernel forget a sleep that `attach` has interrupted. */
	syscall(SYS_futex, &(uint32_t){ 0 }, FUTEX_WAIT_PRIVATE, 0, &length);
	errno = saved_errno;
}

bool hw_lock_wait(hw_lock_t *lock)
{
	uint32_t holder = 0;
	int64_t slept_ns = 0;

	while (HW_LOAD(hw_tracking)) {
		uint32_t version = 0;

		for (int spin = 0; spin < SPINS; spin++) {
			version = HW_LOAD(*lock);
			if (!(version & 1) && HW_CAS(*lock, &version, version + 1))
				return true;
			hw_relax();
		}
		if (version != holder)
			slept_ns = 0;
		holder = version;

		/* Sleeping, unlike yielding, lets a holder of lower priority run. */
		int64_t nap_ns = MIN(slept_ns / 2 + 20000, 5 * HW_MS);
		hw_sleep_ns(nap_ns);
		slept_ns += nap_ns;
		if (slept_ns > PATIENCE_NS)
			hw_stop("a thread stayed inside the profiler for 5 s; recording stopped");
	}
	return false;
}
