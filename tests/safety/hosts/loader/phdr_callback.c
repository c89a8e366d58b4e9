/* Allocates with the loader's lock held, while another thread allocates without it. */
#include "tests/safety/hosts/host.h"

#include <link.h>
#include <stdatomic.h>

static atomic_bool done;

static int allocate_under_lock(struct dl_phdr_info *module, size_t size, void *is_last)
{
	(void)module, (void)size;
	churn(100);
	if (is_last)
		leave_landmark();
	return is_last != NULL;
}

static void *allocate(void *unused)
{
	while (!done)
		churn(100);
	return unused;
}

int main(void)
{
	pthread_t other = start_thread(allocate, 0);

	alarm(PATIENCE_SECONDS);
	for (int i = 0; i < 100; i++)
		dl_iterate_phdr(allocate_under_lock, NULL);
	dl_iterate_phdr(allocate_under_lock, &done);
	done = true;
	join(other);
}
