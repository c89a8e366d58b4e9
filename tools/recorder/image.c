#include "tools/recorder/image.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "stats/format/channel.h"

/* The process may be changing its tables, or have ruined them. */
#define MOST_ENTRIES 512
#define MOST_LINKS 4096

bool hw_image_peek(int memory, uintptr_t address, void *to, size_t bytes)
{
	return address < HW_TOP_ADDRESS &&
	       pread(memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

static uint32_t word_at(int memory, uintptr_t table, uint64_t index)
{
	uint32_t word = 0;

	hw_image_peek(memory, table + index * sizeof word, &word, sizeof word);
	return word;
}

/* A text may end just before a page that is not there, so a short read will do. */
void hw_image_text(int memory, uintptr_t address, char *text, size_t most)
{
	ssize_t count = pread(memory, text, most - 1, (off_t)address);

	text[count > 0 ? count : 0] = '\0';
}

bool hw_image_segment(int memory, uintptr_t bias, uint32_t type, uint32_t flags, uintptr_t *start,
		      uintptr_t *end)
{
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!hw_image_peek(memory, bias, &header, sizeof header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != HW_ELF_MACHINE)
		return false;
	for (size_t i = 0;
	     i < header.e_phnum && hw_image_peek(memory, bias + header.e_phoff + i * sizeof segment,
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
	int memory;
	const char *name;
	uintptr_t symbols, names, hash, gnu_hash;
	Elf64_Sym symbol;
};

static void find_tables(struct lookup *lookup, const struct hw_loaded *object)
{
	Elf64_Dyn entry;

	for (size_t i = 0; i < MOST_ENTRIES &&
			   hw_image_peek(lookup->memory, object->dynamic + i * sizeof entry, &entry,
					 sizeof entry) &&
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

	if (!hw_image_peek(lookup->memory, lookup->symbols + index * sizeof lookup->symbol,
			   &lookup->symbol, sizeof lookup->symbol) ||
	    lookup->symbol.st_shndx == SHN_UNDEF)
		return false;
	hw_image_text(lookup->memory, lookup->names + lookup->symbol.st_name, name, sizeof name);
	return strcmp(name, lookup->name) == 0;
}

static bool search_gnu(struct lookup *lookup)
{
	int memory = lookup->memory;
	uint32_t header[4], hash = 5381;

	if (!hw_image_peek(memory, lookup->gnu_hash, header, sizeof header) || !header[0])
		return false;
	for (const char *letter = lookup->name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;

	uintptr_t buckets = lookup->gnu_hash + sizeof header + header[2] * sizeof(uint64_t);
	uint32_t index = word_at(memory, buckets, hash % header[0]);
	for (int links = 0; index && links < MOST_LINKS; links++) {
		uint32_t link = word_at(memory, buckets, (uint64_t)header[0] + index - header[1]);

		if ((link | 1) == (hash | 1) && matches(lookup, index))
			return true;
		index = link & 1 ? 0 : index + 1;
	}
	return false;
}

static bool search_sysv(struct lookup *lookup)
{
	int memory = lookup->memory;
	uint32_t count = word_at(memory, lookup->hash, 0), hash = 0;

	for (const char *letter = lookup->name; *letter; letter++) {
		hash = (hash << 4) + (unsigned char)*letter;
		hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
	}

	uint32_t index = count ? word_at(memory, lookup->hash, 2 + (uint64_t)(hash % count)) : 0;
	for (int links = 0; index && links < MOST_LINKS; links++) {
		if (matches(lookup, index))
			return true;
		index = word_at(memory, lookup->hash, 2 + (uint64_t)count + index);
	}
	return false;
}

uintptr_t hw_image_symbol(int memory, const struct hw_loaded *object, const char *name,
			  uint64_t *bytes)
{
	struct lookup lookup = { memory, .name = name };

	find_tables(&lookup, object);
	if (!(lookup.gnu_hash ? search_gnu : search_sysv)(&lookup))
		return 0;
	if (bytes)
		*bytes = lookup.symbol.st_size;
	return object->bias + lookup.symbol.st_value;
}
