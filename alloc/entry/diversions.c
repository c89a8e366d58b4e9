#include "alloc/entry/diversions.h"

#include "alloc/backend/backend.h"
#include "alloc/base/host.h"

extern HW_HIDDEN const struct hw_diversion __start_hw_diversions[], __stop_hw_diversions[];

static void divert(const struct link_map *object, bool spares_own_calls)
{
	hw_object_divert(object, __start_hw_diversions,
			 (size_t)(__stop_hw_diversions - __start_hw_diversions), spares_own_calls);
}

void hw_diversions_make(void)
{
	const struct hw_backend *backend = hw_backend_bound();
	const struct link_map *drop_in = hw_object_named("libheapwhy.so");

	/* libheapwhy.so exports all of these itself. libc's own calls are the program's. */
	if (!&hw_is_drop_in)
		divert(backend->object, backend->kind != &hw_glibc_kind);
	if (!&hw_is_drop_in && drop_in && backend->is_replacement)
		divert(drop_in, true);
	/* A library that reached libc's free with one of jemalloc's blocks would abort. */
	if (backend->is_replacement && hw_host_reaches_us())
		divert(hw_object_named("libc.so"), false);
}
