/* Threads resize buffers at each append, and drop all but one. A slow leak goes on beside them. */
#include <pthread.h>

#include "tests/product/hosts/host.h"

#define THREADS 3
#define STEPS 400
#define APPENDS 2000
#define APPEND_BYTES 30

APART static void append_to_journal(char **text, size_t bytes)
{
	*text = realloc(*text, bytes + APPEND_BYTES);
	memset(*text + bytes, 1, APPEND_BYTES);
}

APART static void append_to_reply(char **text, size_t bytes)
{
	*text = realloc(*text, bytes + 1);
	(*text)[bytes] = 1;
}

APART static void forget_session(void)
{
	FILLED(1000);
} // NOLINT(clang-analyzer-unix.Malloc): this is the slow leak

/* Two at once, so that they move, and take addresses that other threads have just left. */
static void *reply(void *unused)
{
	for (int step = 0; step < STEPS / 10; step++, usleep(40000)) {
		char *texts[2] = { NULL, NULL };

		for (size_t i = 0; i < 20; i++)
			append_to_reply(&texts[i % 2], 100000 + i * 500);
		free(texts[0]);
		free(texts[1]);
	}
	return unused;
}

int main(void)
{
	static char *journal;
	pthread_t threads[THREADS];
	size_t bytes = 0;

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, reply, NULL);
	for (int step = 0; step < STEPS; step++, usleep(10000)) {
		for (int i = 0; i < APPENDS; i++, bytes += APPEND_BYTES)
			append_to_journal(&journal, bytes);
		for (int i = 0; i < 30; i++)
			forget_session();
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
