#include "tools/symbols/object.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/dictionary.h"
#include "tools/symbols/debuginfod.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

void hw_build_id_text(const struct hw_module_identity *identity,
		      char text[2 * HW_MAX_BUILD_ID_BYTES + 1])
{
	*text = '\0';
	for (size_t i = 0; i < identity->build_id_bytes; i++)
		sprintf(text + 2 * i, "%02x", identity->build_id[i]);
}

/* With no identity, any ELF file will do. */
static bool is_recorded_build(int file, const struct stat *status,
			      const struct hw_module_identity *identity)
{
	if (identity && !identity->build_id_bytes)
		return (uint64_t)status->st_size == identity->file_bytes &&
		       (uint64_t)status->st_mtim.tv_sec * 1000000000 +
				       (uint64_t)status->st_mtim.tv_nsec ==
			       identity->file_mtime_ns;

	Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
	const void *id;
	bool same = elf_kind(elf) == ELF_K_ELF;
	if (same && identity)
		same = dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)identity->build_id_bytes &&
		       memcmp(id, identity->build_id, identity->build_id_bytes) == 0;
	elf_end(elf);
	return same;
}

/* libdw reads it only while an object is being opened. */
static char *search_path;

/* The file that dwz has moved a part of the module's DWARF to. */
static int fetch_supplement(Dwfl_Module *module, const char *name, char **path)
{
	Dwarf_Addr bias;
	const char *link;
	const void *id;

	/* libdw looks for it only once it has the main part, and so a bias. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias == (Dwarf_Addr)-1)
		return -1;

	ssize_t id_bytes =
		dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &bias), &link, &id);
	*path = id_bytes > 0 ? hw_debuginfod_fetch(HW_FETCH_DEBUG_FILE, id, (size_t)id_bytes,
						   basename(name))
			     : NULL;
	return *path ? open(*path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Left to itself, libdw would ask debuginfod in silence, and before our other directories. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *file, const char *link, GElf_Word checksum, char **path)
{
	const char *setting = getenv(HW_DEBUGINFOD_URLS);
	char *urls = setting ? hw_format("%s", setting) : NULL;

	unsetenv(HW_DEBUGINFOD_URLS);
	int found =
		dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, path);
	if (urls)
		setenv(HW_DEBUGINFOD_URLS, urls, 1);
	free(urls);
	return found >= 0 ? found : fetch_supplement(module, name, path);
}

static const Dwfl_Callbacks callbacks = {
	.find_elf = dwfl_build_id_find_elf,
	.find_debuginfo = find_debug_file,
	.section_address = dwfl_offline_section_address,
	.debuginfo_path = &search_path,
};

static void begin_search(struct hw_object *object, const char *const *directories)
{
	elf_version(EV_CURRENT);
	*object = (struct hw_object){ .module = NULL };
	free(search_path);
	search_path = hw_format(":.debug:" SYSTEM_DEBUG_DIRECTORY);
	for (; *directories; directories++)
		hw_extend(&search_path, ":%s", *directories);
}

/* Takes the file, if there is one, and frees its path. True once there is nothing better to look
 * for. */
static bool try_file(struct hw_object *object, char *path,
		     const struct hw_module_identity *identity)
{
	struct stat status;
	Dwfl *session = NULL;
	Dwfl_Module *module = NULL;
	Dwarf_Addr bias;
	/* The path comes from the recording, so it may name a device or a pipe. */
	int file = path && stat(path, &status) == 0 && S_ISREG(status.st_mode)
			   ? open(path, O_RDONLY | O_CLOEXEC)
			   : -1;

	if (file >= 0 && is_recorded_build(file, &status, identity)) {
		session = hw_need(dwfl_begin(&callbacks));
		module = dwfl_report_elf(session, identity ? identity->path : path, path, file, 0,
					 true);
		dwfl_report_end(session, NULL, NULL);
	}
	if (file >= 0 && !module)
		close(file);
	free(path);

	bool has_lines = module && dwfl_module_getdwarf(module, &bias);
	if (has_lines ||
	    (module && (!object->module ||
			dwfl_module_getsymtab(module) > dwfl_module_getsymtab(object->module)))) {
		dwfl_end(object->session);
		object->session = session;
		object->module = module;
	} else {
		dwfl_end(session);
	}
	return has_lines;
}

/* True if it has found lines. */
static bool find_file(struct hw_object *object, const struct hw_module_identity *identity,
		      const char *const *directories)
{
	const char *name = basename(identity->path);
	char id[2 * HW_MAX_BUILD_ID_BYTES + 1];

	hw_build_id_text(identity, id);
	if (try_file(object, hw_format("%s", identity->path), identity))
		return true;
	for (const char *const *at = directories; *at; at++)
		if (try_file(object, hw_format("%s", *at), identity) ||
		    try_file(object, hw_format("%s/%s", *at, name), identity) ||
		    try_file(object, hw_format("%s/%s.debug", *at, name), identity) ||
		    try_file(object, hw_format("%s/%s", *at, identity->path), identity) ||
		    (*id &&
		     try_file(object, hw_format("%s/.build-id/%.2s/%s.debug", *at, id, id + 2),
			      identity)))
			return true;
	return !object->module && *id &&
	       try_file(object,
			hw_format(SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2),
			identity);
}

/* A server without the debug file may have the binary, and so its symbol table. */
static void fetch_file(struct hw_object *object, const struct hw_module_identity *identity)
{
	for (enum hw_fetched kind = HW_FETCH_DEBUG_FILE; kind <= HW_FETCH_BINARY; kind++) {
		try_file(object,
			 hw_debuginfod_fetch(kind, identity->build_id, identity->build_id_bytes,
					     basename(identity->path)),
			 identity);
		if (object->module)
			return;
	}
}

/* Of several names for one address, the plainest comes last. */
static int compare_symbols(const void *a, const void *b)
{
	const struct hw_elf_symbol *one = a, *other = b;

	if (one->start != other->start)
		return one->start < other->start ? -1 : 1;
	return (int)strspn(other->name, "_") - (int)strspn(one->name, "_")
		       ?: strcmp(other->name, one->name);
}

static void index_symbols(struct hw_object *object)
{
	int count = dwfl_module_getsymtab(object->module);

	object->symbols = hw_need(calloc(count > 0 ? (size_t)count : 1, sizeof *object->symbols));
	for (int i = 0; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(object->module, i, &symbol, &address,
							   &section, NULL, NULL);

		if (name && *name && section != SHN_UNDEF && symbol.st_size > 0 &&
		    (GELF_ST_TYPE(symbol.st_info) == STT_FUNC ||
		     GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE))
			object->symbols[object->symbol_count++] =
				(struct hw_elf_symbol){ address, symbol.st_size, name };
	}
	qsort(object->symbols, object->symbol_count, sizeof *object->symbols, compare_symbols);
}

void hw_object_open(struct hw_object *object, const struct hw_module_identity *identity,
		    const char *const *directories)
{
	begin_search(object, directories);
	if (!find_file(object, identity, directories))
		fetch_file(object, identity);
	if (object->module)
		index_symbols(object);
}

void hw_object_open_file(struct hw_object *object, const char *path)
{
	const unsigned char *id;
	GElf_Addr address;

	begin_search(object, (const char *const[]){ NULL });
	if (!try_file(object, hw_format("%s", path), NULL) && object->module) {
		int id_bytes = dwfl_module_build_id(object->module, &id, &address);

		if (id_bytes > 0)
			try_file(object,
				 hw_debuginfod_fetch(HW_FETCH_DEBUG_FILE, id, (size_t)id_bytes,
						     basename(path)),
				 NULL);
	}
	if (object->module)
		index_symbols(object);
}

void hw_object_close(struct hw_object *object)
{
	free(object->symbols);
	dwfl_end(object->session);
}

void hw_object_warn_missing(const struct hw_module_identity *identity)
{
	/* The members of a family have the same binaries. */
	static struct hw_dictionary warned_of;
	uint32_t count = warned_of.count;

	if (strchr(identity->path, '/') &&
	    hw_dictionary_number(&warned_of, identity->path) == count)
		hw_warn("warning: %s %s, so its frames have no names; point --debug-dir at the "
			"recorded build",
			identity->path,
			access(identity->path, R_OK) == 0 ? "was rebuilt or replaced since the "
							    "recording (its build ID differs)"
							  : "cannot be read");
}

const char *hw_object_symbol_at(const struct hw_object *object, uint64_t address)
{
	size_t low = 0, high = object->symbol_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (object->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low > 0 && address - object->symbols[low - 1].start < object->symbols[low - 1].bytes
		       ? object->symbols[low - 1].name
		       : NULL;
}
