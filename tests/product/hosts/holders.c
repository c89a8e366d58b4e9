/* Sites that hold known amounts, two of them in one size class, amid short-lived traffic. */
#include "tests/product/hosts/host.h"

#define HOLDER(name, size)                                                                         \
	APART static void name(size_t bytes)                                                       \
	{                                                                                          \
		for (; bytes >= (size); bytes -= (size))                                           \
			keep(malloc(size));                                                        \
	}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the blocks stay live to be counted
HOLDER(hold_tiny, 24)
HOLDER(hold_small, 200)
HOLDER(hold_small_too, 210)
HOLDER(hold_large, 100000)

APART static void hold_empty(size_t count)
{
	while (count-- > 0)
		keep(malloc(0)); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
}

int main(void)
{
	for (int round = 0; round < 20; round++) {
		hold_tiny(MIB);
		hold_small(MIB);
		hold_small_too(2 * MIB);
		hold_large(1100000);
		hold_empty(100000);
		for (int i = 0; i < 20000; i++)
			free(keep(malloc(200)));
		usleep(20000);
	}
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
