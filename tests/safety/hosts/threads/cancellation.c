/* Cancels a C thread that allocates. Built with -fexceptions, so its clean-up needs the unwinder.
 */
#include "tests/safety/hosts/host.h"

static bool allocated, cleaned_up;

static void clean_up(void *block)
{
	free(block);
	churn(100);
	cleaned_up = true;
}

static void *allocate_with_cancel_pending(void *unused)
{
	pthread_cleanup_push(clean_up, escape(malloc(100)));
	CHECK(pthread_cancel(pthread_self()) == 0);
	/* Neither malloc nor free is a cancellation point. */
	churn(2000);
	allocated = true;
	pthread_testcancel();
	pthread_cleanup_pop(0);
	return unused;
}

int main(void)
{
	for (int i = 0; i < 20; i++) {
		allocated = cleaned_up = false;
		CHECK(join(start_thread(allocate_with_cancel_pending, 0)) == PTHREAD_CANCELED);
		CHECK(allocated && cleaned_up);
	}
	leave_landmark();
}
