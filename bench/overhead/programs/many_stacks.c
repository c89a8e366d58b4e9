/* many_stacks OPERATIONS: malloc and free under each of 100,000 distinct stacks in turn. */
#include "workload.h"

/* Each decimal digit of a path picks one frame's function. */
enum {
	BRANCHES = 10,
	LEVELS = 5,
	PATHS = 100000
};

typedef void branch(unsigned path, unsigned levels);
static branch *const branches[BRANCHES];

/* The digit in the assembly keeps the functions from being merged, and the calls from being jumps.
 */
#define DEFINE_BRANCH(digit)                                                                       \
	__attribute__((noinline)) static void branch_##digit(unsigned path, unsigned levels)       \
	{                                                                                          \
		if (levels > 1)                                                                    \
			branches[path % BRANCHES](path / BRANCHES, levels - 1);                    \
		else                                                                               \
			free(touch(malloc(64)));                                                   \
		__asm__ volatile("# " #digit);                                                     \
	}

DEFINE_BRANCH(0)
DEFINE_BRANCH(1)
DEFINE_BRANCH(2)
DEFINE_BRANCH(3)
DEFINE_BRANCH(4)
DEFINE_BRANCH(5)
DEFINE_BRANCH(6)
DEFINE_BRANCH(7)
DEFINE_BRANCH(8)
DEFINE_BRANCH(9)

static branch *const branches[BRANCHES] = { branch_0, branch_1, branch_2, branch_3, branch_4,
					    branch_5, branch_6, branch_7, branch_8, branch_9 };

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);

	for (size_t i = 0; i < operations; i++) {
		unsigned path = (unsigned)(i % PATHS);

		branches[path % BRANCHES](path / BRANCHES, LEVELS);
	}
	return 0;
}
