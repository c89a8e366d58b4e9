#include "alloc/stack/rules.h"

#include <dlfcn.h>
#include <libunwind.h>
#include <string.h>

#include "alloc/stack/readable.h"

#define LIBRARY "libunwind-x86_64.so.8"
#define QUOTED(name) #name
#define SYMBOL(name) QUOTED(name)

/* Made-up values lie outside the address space. Each register has a wide span to itself. */
#define MADE_UP (UINT64_C(1) << 62)
#define LOADED (UINT64_C(1) << 61) /* "the word at" the rest of the value */
#define REGISTER(number) (MADE_UP | (uint64_t)(number) << 40 | UINT64_C(1) << 36)
#define SP REGISTER(UNW_X86_64_RSP)
#define BP REGISTER(UNW_X86_64_RBP)

/* The one layout of .eh_frame_hdr that linkers write: sorted pairs of 32-bit offsets. */
struct search_header {
	uint8_t version, frames_encoding, count_encoding, table_encoding;
	int32_t frames;
	uint32_t count;
};
#define ENCODING_UDATA4 0x03
#define ENCODING_SDATA4 0x0b
#define ENCODING_DATAREL 0x30

struct question {
	uintptr_t return_address;
	struct hw_span tables;
	uintptr_t readable_page;
	bool has_table_entry;
};

static struct {
	unw_addr_space_t space;
	__typeof__(unw_init_remote) *init;
	__typeof__(unw_step) *step;
	__typeof__(unw_get_reg) *get_reg;
	int (*search)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
		      void *);
} unwind;

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
			  int need_unwind_info, void *context)
{
	struct question *question = context;
	struct dl_find_object object;

	if (_dl_find_object(hw_pointer(ip), &object) != 0 || !object.dlfo_eh_frame)
		return -UNW_EINVAL;
	const struct search_header *header = object.dlfo_eh_frame;
	if (header->version != 1 || (header->frames_encoding & 0x0f) != ENCODING_SDATA4 ||
	    header->count_encoding != ENCODING_UDATA4 ||
	    header->table_encoding != (ENCODING_DATAREL | ENCODING_SDATA4))
		return -UNW_EINVAL;

	unw_dyn_info_t table = {
		.start_ip = (unw_word_t)object.dlfo_map_start,
		.end_ip = (unw_word_t)object.dlfo_map_end,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = (unw_word_t)header,
			   .table_len = header->count,
			   .table_data = (unw_word_t)(header + 1) },
	};
	question->has_table_entry =
		unwind.search(space, ip, &table, info, need_unwind_info, context) == 0;
	/* UNW_ENOINFO would make libunwind guess at a frame pointer. */
	return question->has_table_entry ? 0 : -UNW_EINVAL;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
	(void)space, (void)info, (void)context;
}

static int no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
	(void)space, (void)list, (void)context;
	return -UNW_ENOINFO;
}

static bool can_read(struct question *question, uintptr_t address)
{

	if (address / HW_PAGE_BYTES != question->readable_page && !hw_page_is_readable(address))
		return false;
	question->readable_page = address / HW_PAGE_BYTES;
	return true;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
			 void *context)
{
	const struct hw_span *tables = &((struct question *)context)->tables;

	(void)space;
	if (write)
		return -UNW_EINVAL;
	if (address & MADE_UP)
		*value = address & LOADED ? address | LOADED >> 1 : address | LOADED;
	else if ((address >= tables->start && address + sizeof *value <= tables->end) ||
		 (can_read(context, address) && can_read(context, address + sizeof *value - 1)))
		memcpy(value, hw_pointer(address), sizeof *value);
	else
		return -UNW_EINVAL;
	return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
			   int write, void *context)
{
	const struct question *question = context;

	(void)space;
	if (write)
		return -UNW_EINVAL;
	/* libunwind takes a first frame's address as exact, so point into the call. */
	*value = number == UNW_X86_64_RIP ? question->return_address - 1 : REGISTER(number);
	return 0;
}

const char *hw_rules_init(void)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_proc_info,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = no_dynamic_code,
		.access_mem = access_memory,
		.access_reg = access_register,
	};
	/* Local, or its _Unwind_* would replace libgcc's and break the host's cancellation. */
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return dlerror();
	__typeof__(unw_create_addr_space) *create = dlsym(library, SYMBOL(unw_create_addr_space));
	__typeof__(unw_set_caching_policy) *set_policy =
		dlsym(library, SYMBOL(unw_set_caching_policy));
	unwind.init = dlsym(library, SYMBOL(unw_init_remote));
	unwind.step = dlsym(library, SYMBOL(unw_step));
	unwind.get_reg = dlsym(library, SYMBOL(unw_get_reg));
	unwind.search = dlsym(library, SYMBOL(UNW_OBJ(dwarf_search_unwind_table)));
	if (!create || !set_policy || !unwind.init || !unwind.step || !unwind.get_reg ||
	    !unwind.search)
		return LIBRARY " lacks a function that is needed";

	unw_addr_space_t space = create(&accessors, 0);
	if (!space)
		return "libunwind has no memory";
	/* Its first call opens a pipe and tries mincore. entry/unwinder_guards.c refuses both. */
	hw_thread.starting_unwinder = true;
	set_policy(space, UNW_CACHE_NONE);
	hw_thread.starting_unwinder = false;
	HW_STORE(unwind.space, space);
	return NULL;
}

static bool offset_from(uint64_t value, uint64_t base, int64_t reach, int32_t *offset)
{
	int64_t distance = (int64_t)(value - base);

	*offset = (int32_t)distance;
	return distance > -reach && distance < reach;
}

static struct hw_rule read_rule(uint64_t ip, uint64_t sp, uint64_t bp)
{
	struct hw_rule rule = { .kind = HW_RULE_END };
	int32_t bp_offset = 0;

	if (sp == ((SP + offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP])) | LOADED) &&
	    ip == sp + 8) {
		rule.kind = HW_RULE_SIGNAL;
	} else if (offset_from(sp, BP | LOADED, INT16_MAX, &rule.offset)) {
		if (offset_from(bp, BP | LOADED, INT16_MAX, &bp_offset))
			rule.kind = HW_RULE_REALIGNED;
	} else if (ip == ((sp - 8) | LOADED)) {
		if (offset_from(sp, SP, INT32_MAX, &rule.offset))
			rule.kind = HW_RULE_SP;
		else if (offset_from(sp, BP, INT32_MAX, &rule.offset))
			rule.kind = HW_RULE_BP;
		if (bp != BP &&
		    (!offset_from(bp, sp | LOADED, INT16_MAX, &bp_offset) || bp_offset > -8))
			rule.kind = HW_RULE_END;
	}
	rule.bp_offset = (int16_t)bp_offset;
	return rule;
}

struct hw_rule hw_rules_learn(uintptr_t return_address, struct hw_span tables)
{
	struct question question = { .return_address = return_address,
				     .tables = tables,
				     .readable_page = UINTPTR_MAX };
	unw_addr_space_t space = HW_LOAD(unwind.space);
	unw_cursor_t cursor;
	unw_word_t ip, sp, bp;

	if (!space)
		return (struct hw_rule){ .kind = HW_RULE_UNKNOWN };
	if (unwind.init(&cursor, space, &question) != 0 || unwind.step(&cursor) <= 0 ||
	    !question.has_table_entry || unwind.get_reg(&cursor, UNW_REG_IP, &ip) != 0 ||
	    unwind.get_reg(&cursor, UNW_REG_SP, &sp) != 0 ||
	    unwind.get_reg(&cursor, UNW_X86_64_RBP, &bp) != 0)
		return (struct hw_rule){ .kind = HW_RULE_END };
	return read_rule(ip, sp, bp);
}
