/*
 * A service that makes a few long-lived sessions amid a burst of short-lived requests of the same
 * size. It leaks nothing, and yet its memory does not come back. It runs for about three seconds.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE 200
#define REQUESTS 400000

struct node {
	struct node *next;
};

static struct node *catalogue, *requests, *sessions;

static void *xmalloc(size_t size)
{
	void *block = malloc(size);

	if (!block)
		abort();
	return memset(block, 1, size);
}

static void push(struct node **list, struct node *node)
{
	node->next = *list;
	*list = node;
}

/* The same size, and more bytes than the sessions; but it fills its slabs, and pins nothing. */
static void catalogue_load(void)
{
	for (int i = 0; i < 100000; i++)
		push(&catalogue, xmalloc(SIZE));
}

static void request_parse(void)
{
	push(&requests, xmalloc(SIZE));
}

static void session_new(void)
{
	push(&sessions, xmalloc(SIZE));
}

int main(void)
{
	catalogue_load();
	for (int i = 0; i < REQUESTS; i++) {
		request_parse();
		if (i % 20 == 0)
			session_new();
	}
	while (requests) {
		struct node *done = requests;

		requests = done->next;
		free(done);
	}
	sleep(3);
	return !catalogue || !sessions;
}
