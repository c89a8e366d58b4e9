/* deep_stacks OPERATIONS: malloc and free, 64 frames below main. */
#include "workload.h"

__attribute__((noinline)) static void descend(unsigned frames, size_t operations)
{
	if (frames > 1) {
		descend(frames - 1, operations);
		escape(NULL); /* Work after the call keeps it from becoming a jump. */
		return;
	}
	for (size_t i = 0; i < operations; i++)
		free(touch(malloc(64)));
}

int main(int argc, char **argv)
{
	descend(64, count_argument(argc, argv, 1));
	return 0;
}
