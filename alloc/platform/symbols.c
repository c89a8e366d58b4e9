#include "alloc/platform/symbols.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "alloc/stack/readable.h"

struct tables {
	uintptr_t bias;
	Elf64_Sym *symbols;
	const char *names;
	const uint32_t *hash, *gnu_hash;
	const Elf64_Rela *relocations[2]; /* of data, and of calls */
	size_t counts[2], relative_count;
};

static struct tables tables_of(const Elf64_Dyn *entry, uintptr_t bias)
{
	struct tables tables = { .bias = bias };

	for (; entry->d_tag != DT_NULL; entry++) {
		/* The loader adds the bias in place, unless the section is read-only. */
		uintptr_t value = entry->d_un.d_val;
		void *table = hw_pointer(value < bias ? value + bias : value);

		if (entry->d_tag == DT_SYMTAB)
			tables.symbols = table;
		else if (entry->d_tag == DT_STRTAB)
			tables.names = table;
		else if (entry->d_tag == DT_HASH)
			tables.hash = table;
		else if (entry->d_tag == DT_GNU_HASH)
			tables.gnu_hash = table;
		else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
			tables.relocations[entry->d_tag == DT_JMPREL] = table;
		else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
			tables.counts[entry->d_tag == DT_PLTRELSZ] = value / sizeof(Elf64_Rela);
		else if (entry->d_tag == DT_RELACOUNT)
			tables.relative_count = value;
	}
	return tables;
}

/* GNU's table has no count. The last symbol ends the chain that starts highest. */
static uint32_t count_symbols(const struct tables *tables)
{
	if (tables->hash || !tables->gnu_hash)
		return tables->hash ? tables->hash[1] : 0;

	const uint32_t *header = tables->gnu_hash, *buckets = header + 4 + 2 * (size_t)header[2];
	const uint32_t *chains = buckets + header[0];
	uint32_t last = 0;
	for (const uint32_t *bucket = buckets; bucket < chains; bucket++)
		last = MAX(last, *bucket);
	if (last < header[1])
		return 0;
	while (!(chains[last - header[1]] & 1))
		last++;
	return last + 1;
}

static bool is_function(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static bool is_named(const struct tables *tables, uint32_t index, const char *name)
{
	return is_function(&tables->symbols[index]) &&
	       strcmp(tables->names + tables->symbols[index].st_name, name) == 0;
}

/* 0 if there is none. */
static uint32_t find_symbol(const struct tables *tables, const char *name)
{
	const uint32_t *header = tables->gnu_hash;
	uint32_t hash = 5381, index;

	if (!header) {
		for (index = count_symbols(tables); index > 0 && !is_named(tables, --index, name);)
			;
		return index;
	}
	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + (unsigned char)*letter;

	const uint32_t *buckets = header + 4 + 2 * (size_t)header[2], *chains = buckets + header[0];
	for (index = buckets[hash % header[0]]; index && !is_named(tables, index, name);)
		index = chains[index - header[1]] & 1 ? 0 : index + 1;
	return index;
}

struct link_map *hw_object_at(const void *address)
{
	struct dl_find_object object;

	return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_link_map : NULL;
}

struct link_map *hw_object_named(const char *prefix)
{
	struct link_map *object = hw_object_at(_DYNAMIC);

	while (object->l_prev)
		object = object->l_prev;
	while (object && strncmp(basename(object->l_name), prefix, strlen(prefix)) != 0)
		object = object->l_next;
	return object;
}

void *hw_object_function(const struct link_map *object, const char *name)
{
	struct tables tables = tables_of(object->l_ld, object->l_addr);
	uint32_t index = tables.symbols && tables.names ? find_symbol(&tables, name) : 0;

	return index ? hw_pointer(tables.bias + tables.symbols[index].st_value) : NULL;
}

/* A program's range may be one segment of several, but a library's begins with its header. */
const Elf64_Phdr *hw_object_segments(const struct link_map *object, size_t *count)
{
	struct dl_find_object found;

	*count = *object->l_name ? 0 : getauxval(AT_PHNUM);
	if (*count || _dl_find_object(object->l_ld, &found) != 0)
		return hw_pointer(getauxval(AT_PHDR));

	const Elf64_Ehdr *header = found.dlfo_map_start;
	if (!hw_page_is_readable((uintptr_t)header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > HW_PAGE_BYTES)
		return NULL;
	*count = header->e_phnum;
	return hw_pointer((uintptr_t)header + header->e_phoff);
}

struct job {
	const struct hw_detour *detour;
	const uintptr_t *from, *to;
	uintptr_t lowest, highest;

	/* The object in hand, and the pages of it that have been made writable. */
	const Elf64_Phdr *segments;
	size_t segment_count;
	uintptr_t bias;
	uintptr_t open_start, open_end;
	int protection;
};

/* 0 unless it is diverted. */
static uintptr_t target_of(const struct job *job, uintptr_t function)
{
	for (size_t i = 0;
	     function >= job->lowest && function <= job->highest && i < job->detour->count; i++)
		if (job->from[i] == function)
			return job->to[i];
	return 0;
}

static void close_pages(struct job *job)
{
	if (job->open_end)
		mprotect(hw_pointer(job->open_start), job->open_end - job->open_start,
			 job->protection);
	job->open_start = job->open_end = 0;
}

/* A whole segment at a time, so that its mapping is not split. */
static bool open_pages(struct job *job, uintptr_t address)
{
	if (address >= job->open_start && address < job->open_end)
		return true;
	for (const Elf64_Phdr *segment = job->segments;
	     segment < job->segments + job->segment_count; segment++) {
		bool is_sealed = segment->p_type == PT_GNU_RELRO;
		uintptr_t start = job->bias + segment->p_vaddr,
			  end = start + segment->p_memsz + (is_sealed ? 0 : HW_PAGE_BYTES - 1);

		start &= ~(HW_PAGE_BYTES - 1);
		end &= ~(HW_PAGE_BYTES - 1);
		if (address < start || address >= end ||
		    !(is_sealed || (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))))
			continue;
		close_pages(job);
		job->protection =
			PROT_READ | (!is_sealed && segment->p_flags & PF_X ? PROT_EXEC : 0);
		if (mprotect(hw_pointer(start), end - start, job->protection | PROT_WRITE) != 0)
			return false;
		job->open_start = start;
		job->open_end = end;
		break;
	}
	return true;
}

/* A variable that began as a function's address is the program's to change, at any moment. */
static void write_word(struct job *job, uintptr_t *word, uintptr_t old, uintptr_t value)
{
	if (value && old != value && open_pages(job, (uintptr_t)word))
		HW_CAS(*word, &old, value);
}

static void divert_slot(struct job *job, const struct tables *tables, const Elf64_Rela *relocation,
			bool is_spared)
{
	uint64_t type = ELF64_R_TYPE(relocation->r_info);
	uintptr_t *slot = hw_pointer(tables->bias + relocation->r_offset);
	const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
	/* A library's variable, such as libxml2's xmlFree, may have been moved into the program. */
	size_t count = type == HW_COPY_RELOCATION
			       ? MIN(symbol->st_size, HW_PAGE_BYTES) / sizeof *slot
			       : HW_IS_ADDRESS_RELOCATION(type);

	if (count == 0 || (uintptr_t)slot % sizeof *slot)
		return;
	for (size_t i = 0; !is_spared && i < count; i++) {
		uintptr_t old = HW_LOAD(slot[i]);

		write_word(job, &slot[i], old, target_of(job, old));
	}
	/* Or an allocator whose calloc calls its own malloc would have each block counted twice. */
	if (is_spared && is_function(symbol) && target_of(job, tables->bias + symbol->st_value))
		write_word(job, slot, HW_LOAD(*slot), tables->bias + symbol->st_value);
}

static void divert_in_object(struct job *job, const struct link_map *object)
{
	job->segments = hw_object_segments(object, &job->segment_count);
	job->bias = object->l_addr;
	if (!job->segment_count || !object->l_ld || object->l_ld == _DYNAMIC)
		return;

	struct tables tables = tables_of(object->l_ld, object->l_addr);
	bool is_definer = object == job->detour->object;
	for (size_t kind = 0; kind < 2; kind++)
		for (size_t i = kind ? 0 : tables.relative_count; i < tables.counts[kind]; i++)
			divert_slot(job, &tables, &tables.relocations[kind][i],
				    is_definer && job->detour->spares_own_calls &&
					    job->from == job->detour->theirs);
	for (uint32_t index = is_definer ? count_symbols(&tables) : 0; index-- > 0;) {
		Elf64_Sym *symbol = &tables.symbols[index];
		uintptr_t target =
			is_function(symbol) ? target_of(job, tables.bias + symbol->st_value) : 0;

		write_word(job, &symbol->st_value, symbol->st_value,
			   target ? target - tables.bias : 0);
	}
	close_pages(job);
}

void hw_detour_plan(struct hw_detour *detour, const struct hw_diversion *first,
		    const struct hw_diversion *past)
{
	for (; first < past && detour->count < HW_MOST_DIVERTED; first++) {
		detour->theirs[detour->count] =
			(uintptr_t)hw_object_function(detour->object, first->name);
		detour->ours[detour->count] = (uintptr_t)first->to;
		detour->count += detour->theirs[detour->count] != 0;
	}
}

/* Not by dl_iterate_phdr, whose lock a child of fork would find held for ever. */
void hw_detour_switch(const struct hw_detour *detour, bool on)
{
	struct job job = { detour, on ? detour->theirs : detour->ours,
			   on ? detour->ours : detour->theirs, .lowest = UINTPTR_MAX };

	for (size_t i = 0; i < detour->count; i++) {
		job.lowest = MIN(job.lowest, job.from[i]);
		job.highest = MAX(job.highest, job.from[i]);
	}
	for (const struct link_map *object = hw_object_named(""); object; object = object->l_next)
		divert_in_object(&job, object);
}
