/* A few long-lived blocks among many temporaries of their size. */
#include <heapwhy.h>

#include <cstdint>

#include "tests/product/hosts/host.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the survivors are the point
namespace store
{

struct alignas(64) Session {
	char bytes[192];
};

static inline __attribute__((always_inline)) void *open_session(int kind)
{
	if (kind == 0)
		return keep(new Session());
	if (kind == 1)
		return keep(calloc(3, 64));

	char *grown = static_cast<char *>(keep(realloc(keep(strdup("kept")), 192)));
	if (strcmp(grown, "kept") != 0)
		abort();
	return grown;
}

template <typename Count> APART void serve(Count count)
{
	static void *temporaries[200000];

	for (Count i = 0; i < count; i++) {
		temporaries[i] = FILLED(192);
		if (i % 40 != 0)
			continue;
#ifdef FIXED
		heapwhy_isolate_begin();
#endif
		void *session = open_session(i % 3);
#ifdef FIXED
		heapwhy_isolate_end();
#endif
		if (reinterpret_cast<uintptr_t>(session) % 64 != 0 ||
		    (i % 3 == 1 && *static_cast<char *>(session) != 0))
			abort();
	}
	for (Count i = 0; i < count; i++)
		free(temporaries[i]);
}

} // namespace store

extern "C" APART void never_called()
{
	FILLED(8);
}

#ifndef LIBRARY
int main()
#else
extern "C" int serve_all()
#endif
{
	store::serve(200000);
	usleep(1200000);
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
