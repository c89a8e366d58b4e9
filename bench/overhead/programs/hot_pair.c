/* hot_pair OPERATIONS: malloc and free of one small block. */
#include "workload.h"

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);

	for (size_t i = 0; i < operations; i++)
		free(touch(malloc(64)));
	return 0;
}
