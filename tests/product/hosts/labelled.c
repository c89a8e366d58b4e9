/* Allocates under a label, through a wrapper, and leaves slabs pinned. */
#include "alloc/heapwhy.h"
#include "tests/product/hosts/host.h"

#define BLOCKS 100000

APART static void *xmalloc(size_t size)
{
	return FILLED(size);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the blocks stay live to be counted
APART static void keep_orders(void)
{
	heapwhy_label("check \"out\"");
	for (int i = 0; i < 1000; i++)
		xmalloc(4096);
	heapwhy_label(NULL);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

APART static void pin_slabs(void)
{
	static void *blocks[BLOCKS];

	for (int i = 0; i < BLOCKS; i++)
		blocks[i] = xmalloc(200);
	for (int i = 0; i < BLOCKS; i++)
		if (i % 16)
			free(blocks[i]);
}

int main(void)
{
	pin_slabs();
	keep_orders();
	return 0;
}
