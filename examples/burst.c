/*
 * A job that fills 64 MB, frees all but the last block, and rests. On glibc that one block keeps
 * all the pages beneath it resident. It runs for about half a second.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE 4000
#define BLOCKS 16000

static void *volatile blocks[BLOCKS];

int main(void)
{
	for (int i = 0; i < BLOCKS; i++) {
		void *block = malloc(SIZE);

		if (!block)
			abort();
		blocks[i] = memset(block, 1, SIZE);
	}
	for (int i = 0; i < BLOCKS - 1; i++)
		free(blocks[i]);
	usleep(500000);
	return 0;
}
