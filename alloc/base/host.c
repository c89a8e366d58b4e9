#include "alloc/base/host.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/backend/backend.h"
#include "alloc/base/state.h"
#include "alloc/platform/symbols.h"

struct hw_host hw_host;

static bool needs_jemalloc(const Elf64_Dyn *dynamic, uintptr_t bias)
{
	uintptr_t strings = 0;
	bool needs = false;

	for (const Elf64_Dyn *entry = dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_STRTAB)
			strings = entry->d_un.d_ptr;
	/* The loader adds the bias in place, unless the section is read-only. */
	if (strings < bias)
		strings += bias;
	for (const Elf64_Dyn *entry = dynamic; entry->d_tag != DT_NULL; entry++) {
		const char *name =
			entry->d_tag == DT_NEEDED ? hw_pointer(strings + entry->d_un.d_val) : "";

		needs |= strstr(name, "libjemalloc") || strstr(name, "libheapwhy.so");
	}
	return needs;
}

static void inspect_object(const struct link_map *object)
{
	size_t count;
	const Elf64_Phdr *segments = hw_object_segments(object, &count);

	for (size_t i = 0; i < count; i++)
		if (segments[i].p_type == PT_TLS)
			hw_host.thread_local_bytes += segments[i].p_memsz + segments[i].p_align;
	/* A library's jemalloc comes after libc in the search order, and serves no malloc. */
	if (!object->l_prev)
		hw_host.native_jemalloc |= needs_jemalloc(object->l_ld, object->l_addr);
}

/* By behaviour, because a program's own malloc may well be a wrapper around ours. */
bool hw_host_reaches_us(void)
{
	void *(*volatile allocate)(size_t) = malloc;
	void (*volatile release)(void *) = free;

	if (!hw_thread.started)
		hw_backend_start_thread();

	size_t credit_bytes = HW_SWAP(hw_thread.credit_bytes, SIZE_MAX);
	release(allocate(1));
	return HW_SWAP(hw_thread.credit_bytes, credit_bytes) != SIZE_MAX;
}

bool hw_host_puts_us_first(void)
{
	const struct link_map *other =
		hw_object_named(&hw_is_drop_in ? "libheapwhy-native.so" : "libheapwhy.so");

	while (other && other->l_ld != _DYNAMIC)
		other = other->l_next;
	return !other;
}

void hw_host_inspect(void)
{
	const char *preloaded = getenv("LD_PRELOAD");

	hw_host.native_jemalloc =
		hw_backend_bound()->kind == &hw_jemalloc_kind &&
		(!&hw_is_drop_in || (preloaded && strstr(preloaded, "libjemalloc")));
	for (const struct link_map *object = hw_object_named(""); object; object = object->l_next)
		inspect_object(object);
	if (!hw_is_late_copy() && !hw_host_reaches_us())
		hw_host.bypass = hw_object_at(dlsym(RTLD_DEFAULT, "malloc")) == hw_backend.object
					 ? HW_BYPASS_JEMALLOC_FIRST
					 : HW_BYPASS_OWN_MALLOC;
}
