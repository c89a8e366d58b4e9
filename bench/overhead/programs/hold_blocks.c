/* hold_blocks BLOCKS BYTES SECONDS: allocates, then sleeps with every block live. */
#include "workload.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	size_t blocks = count_argument(argc, argv, 1);
	size_t bytes = count_argument(argc, argv, 2);
	size_t seconds = count_argument(argc, argv, 3);

	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the blocks are meant to stay until exit. */
	for (size_t i = 0; i < blocks; i++)
		touch(malloc(bytes));
	sleep((unsigned)seconds);
	return 0;
}
