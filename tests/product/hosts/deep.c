/*
 * Built twice. As a library, it trades blocks with the program; as the program, it loads that with
 * RTLD_DEEPBIND, so that the library binds to libc's malloc and not to the program's.
 */
#include <dlfcn.h>

#include "tests/product/hosts/host.h"

#ifdef LIBRARY
void *trade(void *block);
APART void *trade(void *block)
{
	free(block);
	return FILLED(3 * MIB);
}
#else
APART static void *offer(void)
{
	return FILLED(5 * MIB);
}

int main(void)
{
	void *library = keep(dlopen("./libdeep.so", RTLD_LAZY | RTLD_DEEPBIND));
	void *(*trade)(void *) = keep(dlsym(library, "trade"));

	free(trade(offer()));
	keep(trade(offer()));
	return 0; /* NOLINT(clang-analyzer-unix.Malloc): the block is there to be counted */
}
#endif
