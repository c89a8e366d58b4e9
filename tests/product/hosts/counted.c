/* Threads allocate, resize and free each other's blocks, and print what each site should show. */
#include <pthread.h>
#include <stdint.h>

#include "tests/product/hosts/host.h"

#define THREADS 4
#define SLOTS 4096

enum {
	CREATED,
	RESIZED,
	SITES
};

struct block {
	size_t size, site;
};

static struct {
	_Atomic size_t allocations, allocated_bytes, frees, freed_bytes;
} totals[SITES];
static struct block *slots[SLOTS];

static struct block *born(struct block *block, size_t size, size_t site)
{
	*block = (struct block){ size, site };
	totals[site].allocations++;
	totals[site].allocated_bytes += size;
	return block;
}

static struct block *dying(struct block *block)
{
	totals[block->site].frees++;
	totals[block->site].freed_bytes += block->size;
	return block;
}

APART static void create(struct block **block, size_t size)
{
	*block = born(keep(malloc(size)), size, CREATED);
}

APART static void resize(struct block **block, size_t size)
{
	*block = born(keep(realloc(dying(*block), size)), size, RESIZED);
}

static void *work(void *seed)
{
	uint64_t random = (uintptr_t)seed;

	for (int step = 0; step < 100000; step++) {
		random = random * 6364136223846793005u + 1442695040888963407u;
		size_t slot = (random >> 33) % SLOTS,
		       size = sizeof(struct block) + (random >> 20) % (step % 50 ? 900 : 70000);
		struct block *block = __atomic_exchange_n(&slots[slot], NULL, __ATOMIC_ACQ_REL);

		(block ? resize : create)(&block, size);
		block = random >> 62 ? __atomic_exchange_n(&slots[slot], block, __ATOMIC_ACQ_REL)
				     : block;
		if (block)
			free(dying(block));
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, &threads[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (int site = 0; site < SITES; site++)
		printf("%s{\"allocations\": %zu, \"allocated_bytes\": %zu, \"frees\": %zu, "
		       "\"live_bytes\": %zu, \"live_blocks\": %zu}%s",
		       site ? "" : "[", totals[site].allocations, totals[site].allocated_bytes,
		       totals[site].frees, totals[site].allocated_bytes - totals[site].freed_bytes,
		       totals[site].allocations - totals[site].frees, site ? "]" : ",");
	return 0;
}
