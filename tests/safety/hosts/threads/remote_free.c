/* One thread allocates 50,000 blocks while two others free them. */
#include "tests/safety/hosts/host.h"

enum {
	BLOCK_BYTES = 1000
};
static int queue[2];

static NOINLINE void produce(void)
{
	void *batch[100];

	for (size_t i = 0; i < COUNT(batch); i++) {
		batch[i] = malloc(BLOCK_BYTES);
		CHECK(batch[i]);
		memset(batch[i], 3, BLOCK_BYTES);
	}
	CHECK(write(queue[1], batch, sizeof batch) == sizeof batch);
}

static void *consume(void *unused)
{
	void *block;

	while (read(queue[0], &block, sizeof block) == sizeof block) {
		CHECK(is_filled(block, 3, 64));
		free(block);
	}
	return unused;
}

int main(void)
{
	CHECK(pipe(queue) == 0);
	pthread_t consumers[] = { start_thread(consume, 0), start_thread(consume, 0) };

	for (int i = 0; i < 500; i++)
		produce();
	close(queue[1]);
	for (size_t i = 0; i < COUNT(consumers); i++)
		join(consumers[i]);
	leave_landmark();
}
