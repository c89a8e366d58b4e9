/* mixed_sizes OPERATIONS: blocks of many size classes, freed out of order. */
#include "workload.h"

int main(int argc, char **argv)
{
	replace_mixed_blocks(count_argument(argc, argv, 1), 1);
	return 0;
}
