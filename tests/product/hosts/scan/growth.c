/* growth MANNER: leaks for 2 s in one of several ways, while other threads allocate. */
#include "tests/product/hosts/scan/scanned.h"

#include <signal.h>
#include <sys/mman.h>

#define SECONDS 2.0
#define BLOCKS 60000
#define BYTES 400

static struct {
	struct node **slots;
	size_t count, capacity;
} sessions;
static struct node *volatile current, *volatile by_id[BLOCKS];
static __thread struct node *volatile history;
static struct node *volatile *mapped;
static double start_seconds;

SITE void table_grow(void)
{
	sessions.capacity = 2 * sessions.capacity + 16;
	sessions.slots = keep(realloc(sessions.slots, sessions.capacity * sizeof(void *)));
}

SITE void index_map(void)
{
	mapped = mmap(NULL, BLOCKS * sizeof(void *), PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

SITE struct node *session_new(void)
{
	return NODE(BYTES, NULL);
}

SITE struct node *event_new(struct node *next)
{
	return NODE(BYTES, next);
}

SITE struct node *body_new(void)
{
	return NODE(BYTES, NULL);
}

SITE void request_new(void)
{
	struct node *request = NODE(32, NULL);

	request->child = body_new();
	keep(request);
}

static void add_session(void)
{
	if (sessions.count == sessions.capacity)
		table_grow();
	current = sessions.slots[sessions.count++] = session_new();
}

static void keep_pace(size_t step)
{
	if (step % 100 == 0 && now_seconds() < start_seconds + SECONDS * (double)step / BLOCKS)
		usleep(5000);
}

/* The head is in a register or on the stack, and nowhere else. */
SITE void grow_local_list(void)
{
	struct node *head = NULL;

	for (size_t step = 0; step < BLOCKS; step++) {
		head = event_new(head);
		keep_pace(step);
	}
}

static void take_step(const char *manner, size_t step)
{
	if (strcmp(manner, "table") == 0 || strcmp(manner, "killed") == 0 ||
	    (strcmp(manner, "mixed") == 0 && step % 4))
		add_session();
	else if (strcmp(manner, "array") == 0)
		by_id[step] = session_new();
	else if (strcmp(manner, "thread-local") == 0)
		history = event_new(history);
	else if (strcmp(manner, "mapping") == 0)
		mapped[step] = session_new();
	else if (strcmp(manner, "lost") == 0 || (strcmp(manner, "few") == 0 && step % 6000 == 0))
		request_new();

	else if (strcmp(manner, "mixed") == 0)
		body_new();
}

static void *churn(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	for (;;) {
		for (int i = 0; i < 100; i++)
			free(keep(malloc(BYTES)));
		usleep(1000);
	}
	return unused;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	start_seconds = now_seconds();
	index_map();
	start_thread(churn, NULL);
	start_thread(churn, NULL);
	if (strcmp(argv[1], "local") == 0)
		grow_local_list();
	for (size_t step = 0; step < BLOCKS && strcmp(argv[1], "local") != 0; step++) {
		take_step(argv[1], step);
		keep_pace(step);
	}
	if (strcmp(argv[1], "killed") == 0)
		raise(SIGKILL);
	while (sessions.count > 0)
		free(sessions.slots[--sessions.count]);
	free(sessions.slots);
	return 0;
}
