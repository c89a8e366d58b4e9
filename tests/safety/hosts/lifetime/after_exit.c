/* Allocates at each stage of exit, while another thread goes on allocating. */
#include "tests/safety/hosts/host.h"

static void *kept;

static void allocate_and_say(const char *stage)
{
	kept = realloc(kept, strlen(stage) * 1000);
	CHECK(kept);
	churn(2000);
	dprintf(STDOUT_FILENO, "%s\n", stage);
}

static void at_exit(void)
{
	allocate_and_say("atexit");
	leave_landmark();
}

__attribute__((destructor)) static void destruct(void)
{
	allocate_and_say("destructor");
}

/* Streams are flushed last, after every library's destructor. */
static ssize_t flush(void *cookie, const char *bytes, size_t size)
{
	(void)cookie, (void)bytes;
	allocate_and_say("flush");
	return (ssize_t)size;
}

static void *allocate_forever(void *unused)
{
	for (;;)
		churn(100);
	return unused;
}

int main(void)
{
	FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = flush });

	CHECK(stream && fputs("pending", stream) >= 0);
	CHECK(atexit(at_exit) == 0);
	start_thread(allocate_forever, 0);
	churn(2000);
}
