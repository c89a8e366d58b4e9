#include "alloc/stack/modules.h"

#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "alloc/base/pages.h"
#include "alloc/platform/symbols.h"
#include "alloc/stack/readable.h"

static const struct hw_pool_shape shape = { .unit_bytes = 8, .chunk_shift = 13 };
static struct hw_unit_pool pool;
static struct hw_module *newest;
static size_t module_count;

static void read_notes(const char *at, size_t bytes, size_t alignment, struct hw_module *module)
{
	struct hw_module_identity *identity = &module->identity;

	while (bytes >= sizeof(Elf64_Nhdr)) {
		const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
		size_t value_offset = roundup(sizeof *note + note->n_namesz, alignment);
		size_t length = roundup(value_offset + note->n_descsz, alignment);

		if (value_offset + note->n_descsz > bytes)
			return;
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
		    memcmp(note + 1, "GNU", 4) == 0 && note->n_descsz <= HW_MAX_BUILD_ID_BYTES) {
			identity->build_id_bytes = note->n_descsz;
			memcpy(identity->build_id, at + value_offset, note->n_descsz);
		}
		module->is_go |= note->n_namesz == 4 && memcmp(note + 1, "Go", 3) == 0;
		at += length;
		bytes -= MIN(length, bytes);
	}
}

static void read_segments(const struct dl_find_object *object, struct hw_module *module)
{
	size_t count;
	const Elf64_Phdr *segments = hw_object_segments(object->dlfo_link_map, &count);

	for (size_t i = 0; i < count; i++) {
		uintptr_t start = module->identity.bias + segments[i].p_vaddr;

		if (segments[i].p_type == PT_LOAD &&
		    (uintptr_t)object->dlfo_eh_frame - start < segments[i].p_memsz)
			module->tables = (struct hw_span){ start, start + segments[i].p_memsz };
		if (segments[i].p_type == PT_NOTE && hw_page_is_readable(start) &&
		    hw_page_is_readable(start + segments[i].p_memsz - 1))
			read_notes(hw_pointer(start), segments[i].p_memsz,
				   segments[i].p_align == 8 ? 8 : 4, module);
	}
}

static void make_absolute(const char *name, char path[PATH_MAX])
{
	size_t length = 0;

	if (*name != '/' && strchr(name, '/') && syscall(SYS_getcwd, path, PATH_MAX - 1) > 0) {
		length = strlen(path);
		path[length++] = '/';
	}
	snprintf(path + length, PATH_MAX - length, "%s", name);
}

/* The name that it was started by, which is the one that its user knows, if that is its file. */
static void find_program(char path[PATH_MAX])
{
	static const char running[] = "/proc/thread-self/exe";
	struct stat named, actual;

	make_absolute(hw_pointer(getauxval(AT_EXECFN)) ?: "", path);
	/* Started as `ld.so PROGRAM`, it has no interpreter, and the kernel names ld.so. */
	if (getauxval(AT_BASE) == 0 ||
	    (strncmp(path, "/proc/", 6) != 0 && strncmp(path, "/dev/", 5) != 0 &&
	     stat(path, &named) == 0 && stat(running, &actual) == 0 &&
	     named.st_ino == actual.st_ino && named.st_dev == actual.st_dev))
		return;

	ssize_t count = readlink(running, path, PATH_MAX - 1);
	if (count > 0)
		path[count] = '\0';
}

static char program_path[PATH_MAX];

void hw_modules_init(void)
{
	find_program(program_path);
}

static struct hw_module *add_module(const struct hw_module *found, const char *loader_name)
{
	char absolute[PATH_MAX];
	const char *path = *loader_name ? absolute : program_path;

	make_absolute(loader_name, absolute);
	size_t path_bytes = strlen(path) + 1, name_bytes = strnlen(loader_name, PATH_MAX) + 1;
	size_t bytes = sizeof(struct hw_module) + path_bytes + name_bytes;
	uint32_t index = module_count < HW_MAX_MODULES
				 ? hw_pool_take(&pool, shape, (uint32_t)howmany(bytes, 8))
				 : 0;
	if (!index)
		return NULL;

	struct hw_module *module = hw_pool_at(&pool, shape, index);
	*module = *found;
	module->identity.path = memcpy(module + 1, path, path_bytes);
	module->loader_name =
		memcpy((char *)(module + 1) + path_bytes, loader_name, name_bytes - 1);
	module->older = newest;
	module_count++;
	HW_STORE(newest, module);
	return module;
}

struct hw_module *hw_modules_intern(const struct dl_find_object *object)
{
	const struct link_map *map = object->dlfo_link_map;
	struct hw_module found = { .identity.bias = map->l_addr, .ours = map->l_ld == _DYNAMIC };

	/* The program is never unloaded, so it needs no second look. */
	for (struct hw_module *module = newest; module && !*map->l_name; module = module->older)
		if (!*module->loader_name && module->identity.bias == map->l_addr)
			return module;

	read_segments(object, &found);
	for (struct hw_module *module = newest; module; module = module->older)
		if (module->identity.bias == map->l_addr &&
		    strcmp(module->loader_name, map->l_name) == 0 &&
		    memcmp(module->identity.build_id, found.identity.build_id,
			   sizeof found.identity.build_id) == 0)
			return module;
	return add_module(&found, map->l_name);
}
