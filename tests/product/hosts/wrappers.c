/* Wrappers with names that no list knows, beside functions that only look like wrappers. */
#include "tests/product/hosts/host.h"

struct session {
	char name[300];
};

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the blocks stay live to be counted
APART static void *obtain(size_t size)
{
	return keep(malloc(size));
}

APART static void *inner(size_t size)
{
	return keep(calloc(1, size));
}

APART static void *outer(size_t size)
{
	return keep(inner(size));
}

APART static struct session *session_new(void)
{
	return keep(obtain(sizeof(struct session)));
}

#define USER(name, call)                                                                           \
	APART static void name(void)                                                               \
	{                                                                                          \
		for (int i = 0; i < 1000; i++)                                                     \
			keep(call);                                                                \
	}

USER(small_user, obtain(40))
USER(large_user, obtain(4000))
USER(small_nested_user, outer(72))
USER(large_nested_user, outer(7200))
USER(log_in, session_new())
USER(log_in_again, session_new())
USER(copy_text, strdup("a text that is long enough"))
// NOLINTEND(clang-analyzer-unix.Malloc)

int main(void)
{
	small_user();
	large_user();
	small_nested_user();
	large_nested_user();
	log_in();
	log_in_again();
	copy_text();
	return 0;
}
