#include "alloc/base/host.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/backend/backend.h"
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

static int inspect_object(struct dl_phdr_info *object, size_t size, void *is_program)
{
	(void)size;
	for (const Elf64_Phdr *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		if (segment->p_type == PT_TLS)
			hw_host.thread_local_bytes += segment->p_memsz + segment->p_align;
		/* A library's jemalloc comes after libc in the search order, and serves no malloc.
		 */
		if (segment->p_type == PT_DYNAMIC && *(bool *)is_program)
			hw_host.native_jemalloc |=
				needs_jemalloc(hw_pointer(object->dlpi_addr + segment->p_vaddr),
					       object->dlpi_addr);
	}
	*(bool *)is_program = false;
	return 0;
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
	bool is_program = true;

	hw_host.native_jemalloc =
		hw_backend_bound()->kind == &hw_jemalloc_kind &&
		(!&hw_is_drop_in || (preloaded && strstr(preloaded, "libjemalloc")));
	dl_iterate_phdr(inspect_object, &is_program);
	if (!hw_host_reaches_us())
		hw_host.bypass = hw_object_at(dlsym(RTLD_DEFAULT, "malloc")) == hw_backend.object
					 ? HW_BYPASS_JEMALLOC_FIRST
					 : HW_BYPASS_OWN_MALLOC;
}
