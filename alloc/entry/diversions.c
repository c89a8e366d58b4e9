#include "alloc/entry/diversions.h"

#include "alloc/backend/backend.h"
#include "alloc/base/host.h"

extern HW_HIDDEN const struct hw_diversion __start_hw_diversions[], __stop_hw_diversions[],
	__start_hw_late_diversions[], __stop_hw_late_diversions[];

static void divert(const struct link_map *object, bool spares_own_calls)
{
	struct hw_detour detour = { object, spares_own_calls, .count = 0 };

	hw_detour_plan(&detour, __start_hw_diversions, __stop_hw_diversions);
	hw_detour_switch(&detour, true);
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

void hw_diversions_switch(bool on)
{
	static struct hw_detour of_allocator, of_libc;

	if (!of_libc.object) {
		of_allocator.object = hw_backend_bound()->object;
		of_allocator.spares_own_calls = hw_backend.kind != &hw_glibc_kind;
		of_libc.object = hw_object_named("libc.so");
		hw_detour_plan(&of_allocator, __start_hw_diversions, __stop_hw_diversions);
		hw_detour_plan(&of_libc, __start_hw_late_diversions, __stop_hw_late_diversions);
	}
	hw_detour_switch(&of_allocator, on);
	hw_detour_switch(&of_libc, on);
}
