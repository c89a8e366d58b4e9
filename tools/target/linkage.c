#include "tools/target/linkage.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/channel.h"
#include "tools/cli.h"

/* The process may be changing its lists, or have ruined them. */
#define MOST_OBJECTS 8192
#define MOST_ENTRIES 512
#define MOST_LINKS 4096

bool hw_linkage_peek(const struct hw_linkage *linkage, uintptr_t address, void *to, size_t bytes)
{
	return address < HW_TOP_ADDRESS &&
	       pread(linkage->memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

static uint32_t word_at(const struct hw_linkage *linkage, uintptr_t table, uint64_t index)
{
	uint32_t word = 0;

	hw_linkage_peek(linkage, table + index * sizeof word, &word, sizeof word);
	return word;
}

/* A text may end just before a page that is not there, so a short read will do. */
static void read_text(const struct hw_linkage *linkage, uintptr_t address, char *text, size_t most)
{
	ssize_t count = pread(linkage->memory, text, most - 1, (off_t)address);

	text[count > 0 ? count : 0] = '\0';
}

bool hw_linkage_segment(const struct hw_linkage *linkage, uintptr_t bias, uint32_t type,
			uint32_t flags, uintptr_t *start, uintptr_t *end)
{
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!hw_linkage_peek(linkage, bias, &header, sizeof header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != HW_ELF_MACHINE)
		return false;
	for (size_t i = 0; i < header.e_phnum &&
			   hw_linkage_peek(linkage, bias + header.e_phoff + i * sizeof segment,
					   &segment, sizeof segment);
	     i++) {
		*start = bias + segment.p_vaddr;
		*end = *start + segment.p_memsz;
		if (segment.p_type == type && (segment.p_flags & flags) == flags)
			return true;
	}
	return false;
}

struct lookup {
	const struct hw_linkage *linkage;
	const char *name;
	uintptr_t symbols, names, hash, gnu_hash;
	Elf64_Sym symbol;
};

static void find_tables(struct lookup *lookup, const struct hw_loaded *object)
{
	Elf64_Dyn entry;

	for (size_t i = 0; i < MOST_ENTRIES &&
			   hw_linkage_peek(lookup->linkage, object->dynamic + i * sizeof entry,
					   &entry, sizeof entry) &&
			   entry.d_tag != DT_NULL;
	     i++) {
		uintptr_t *table = entry.d_tag == DT_SYMTAB     ? &lookup->symbols
				   : entry.d_tag == DT_STRTAB   ? &lookup->names
				   : entry.d_tag == DT_HASH     ? &lookup->hash
				   : entry.d_tag == DT_GNU_HASH ? &lookup->gnu_hash
								: NULL;

		/* The loader adds the bias in place, unless the section is read-only. */
		if (table)
			*table = entry.d_un.d_ptr +
				 (entry.d_un.d_ptr < object->bias ? object->bias : 0);
	}
}

static bool matches(struct lookup *lookup, uint32_t index)
{
	char name[64];

	if (!hw_linkage_peek(lookup->linkage, lookup->symbols + index * sizeof lookup->symbol,
			     &lookup->symbol, sizeof lookup->symbol) ||
	    lookup->symbol.st_shndx == SHN_UNDEF)
		return false;
	read_text(lookup->linkage, lookup->names + lookup->symbol.st_name, name, sizeof name);
	return strcmp(name, lookup->name) == 0;
}

static bool search_gnu(struct lookup *lookup)
{
	const struct hw_linkage *linkage = lookup->linkage;
	uint32_t header[4], hash = 5381;

	if (!hw_linkage_peek(linkage, lookup->gnu_hash, header, sizeof header) || !header[0])
		return false;
	for (const char *letter = lookup->name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;

	uintptr_t buckets = lookup->gnu_hash + sizeof header + header[2] * sizeof(uint64_t);
	uint32_t index = word_at(linkage, buckets, hash % header[0]);
	for (int links = 0; index && links < MOST_LINKS; links++) {
		uint32_t link = word_at(linkage, buckets, (uint64_t)header[0] + index - header[1]);

		if ((link | 1) == (hash | 1) && matches(lookup, index))
			return true;
		index = link & 1 ? 0 : index + 1;
	}
	return false;
}

static bool search_sysv(struct lookup *lookup)
{
	const struct hw_linkage *linkage = lookup->linkage;
	uint32_t count = word_at(linkage, lookup->hash, 0), hash = 0;

	for (const char *letter = lookup->name; *letter; letter++) {
		hash = (hash << 4) + (unsigned char)*letter;
		hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
	}

	uint32_t index = count ? word_at(linkage, lookup->hash, 2 + (uint64_t)(hash % count)) : 0;
	for (int links = 0; index && links < MOST_LINKS; links++) {
		if (matches(lookup, index))
			return true;
		index = word_at(linkage, lookup->hash, 2 + (uint64_t)count + index);
	}
	return false;
}

uintptr_t hw_linkage_symbol(const struct hw_linkage *linkage, const struct hw_loaded *object,
			    const char *name, uint64_t *bytes)
{
	struct lookup lookup = { linkage, .name = name };

	find_tables(&lookup, object);
	if (!(lookup.gnu_hash ? search_gnu : search_sysv)(&lookup))
		return 0;
	if (bytes)
		*bytes = lookup.symbol.st_size;
	return object->bias + lookup.symbol.st_value;
}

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
	uintptr_t address = hw_linkage_symbol(linkage, loader, "_r_debug", NULL);
	struct r_debug debug;
	struct link_map map;
	char path[HW_MAX_NAME_BYTES];

	if (!hw_linkage_peek(linkage, address, &debug, sizeof debug))
		return;
	for (map.l_next = debug.r_map;
	     linkage->count < MOST_OBJECTS &&
	     hw_linkage_peek(linkage, (uintptr_t)map.l_next, &map, sizeof map);) {
		struct hw_loaded object = { map.l_addr, (uintptr_t)map.l_ld, "" };

		read_text(linkage, (uintptr_t)map.l_name, path, sizeof path);
		snprintf(object.name, sizeof object.name, "%.63s", basename(path));
		hw_check_memory(HW_APPEND(linkage->objects, linkage->count, object));
	}
}

void hw_linkage_read(struct hw_linkage *linkage, int memory, int auxv)
{
	*linkage = (struct hw_linkage){ .memory = memory };

	struct hw_loaded loader = { .bias = read_vector(linkage, auxv) };
	if (hw_linkage_segment(linkage, loader.bias, PT_DYNAMIC, 0, &loader.dynamic,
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
		    hw_linkage_symbol(linkage, at, "malloc", NULL))
			linkage->allocator = at;
	}
}

void hw_linkage_free(struct hw_linkage *linkage)
{
	free(linkage->objects);
}
