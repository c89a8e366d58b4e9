#include "tools/target/linkage.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/channel.h"
#include "tools/cli.h"

/* The process may be changing its lists, or have ruined them. */
#define MOST_OBJECTS 8192

/* Returns where the loader is. Started as `ld.so PROGRAM`, it is what the kernel ran. */
static uintptr_t read_vector(struct hw_linkage *linkage, int auxv)
{
	uintptr_t base = 0, headers = 0;

	for (Elf64_auxv_t entry; read(auxv, &entry, sizeof entry) == sizeof entry;) {
		base = entry.a_type == AT_BASE ? entry.a_un.a_val : base;
		headers = entry.a_type == AT_PHDR ? entry.a_un.a_val : headers;
		linkage->entry = entry.a_type == AT_ENTRY ? entry.a_un.a_val : linkage->entry;
		linkage->arguments =
			entry.a_type == AT_EXECFN ? entry.a_un.a_val : linkage->arguments;
	}
	return base ?: headers & -HW_PAGE_BYTES;
}

static void list_objects(struct hw_linkage *linkage, const struct hw_loaded *loader)
{
	uintptr_t address = hw_image_symbol(linkage->memory, loader, "_r_debug", NULL);
	struct r_debug debug;
	struct link_map map;
	char path[HW_MAX_NAME_BYTES];

	if (!hw_image_peek(linkage->memory, address, &debug, sizeof debug))
		return;
	for (map.l_next = debug.r_map;
	     linkage->count < MOST_OBJECTS &&
	     hw_image_peek(linkage->memory, (uintptr_t)map.l_next, &map, sizeof map);) {
		struct hw_loaded object = { map.l_addr, (uintptr_t)map.l_ld, "" };

		hw_image_text(linkage->memory, (uintptr_t)map.l_name, path, sizeof path);
		snprintf(object.name, sizeof object.name, "%.63s", basename(path));
		hw_check_memory(HW_APPEND(linkage->objects, linkage->count, object));
	}
}

void hw_linkage_read(struct hw_linkage *linkage, int memory, int auxv)
{
	*linkage = (struct hw_linkage){ .memory = memory };

	struct hw_loaded loader = { .bias = read_vector(linkage, auxv) };
	if (hw_image_segment(linkage->memory, loader.bias, PT_DYNAMIC, 0, &loader.dynamic,
			     &(uintptr_t){ 0 }))
		list_objects(linkage, &loader);
	for (const struct hw_loaded *at = linkage->objects;
	     at && at < linkage->objects + linkage->count; at++) {
		linkage->has_heapwhy |= strncmp(at->name, "libheapwhy", 10) == 0;
		if (at->dynamic == loader.dynamic)
			linkage->loader = at;
		else if (strcmp(at->name, "libc.so.6") == 0)
			linkage->libc = at;
		/* libheapwhy.so serves jemalloc, wherever that comes. */
		if (!linkage->allocator && !strstr(at->name, "libheapwhy-native") &&
		    hw_image_symbol(linkage->memory, at, "malloc", NULL))
			linkage->allocator = at;
	}
}

void hw_linkage_free(struct hw_linkage *linkage)
{
	free(linkage->objects);
}
