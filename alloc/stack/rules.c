#include "alloc/stack/rules.h"

#include <string.h>

#include "alloc/stack/readable.h"

/* Made-up values lie outside the address space. Each register has a wide span to itself. */
#define MADE_UP (UINT64_C(1) << 62)
#define LOADED (UINT64_C(1) << 61) /* "the word at" the rest of the value */
#define REGISTER(number) (MADE_UP | (uint64_t)(number) << 40 | UINT64_C(1) << 36)
#define SP REGISTER(HW_CFI_SP)
#define BP REGISTER(HW_CFI_BP)
#define LINK REGISTER(HW_CFI_IP)
#define MOST_IP_OFFSET ((1 << 23) - 1)

static uint64_t value_of(uint64_t number)
{
	return REGISTER(number % 256);
}

static uint64_t load(uint64_t address)
{
	return address & LOADED ? address | LOADED >> 1 : address | LOADED;
}

static bool offset_from(uint64_t value, uint64_t base, int64_t reach, int32_t *offset)
{
	int64_t distance = (int64_t)(value - base);

	*offset = (int32_t)distance;
	return distance > -reach && distance < reach;
}

/* A register is saved beneath the caller's sp. */
static bool is_saved(uint64_t value, uint64_t sp, int32_t *offset)
{
	return offset_from(value, sp | LOADED, MOST_IP_OFFSET, offset) && *offset <= -8;
}

static struct hw_rule read_rule(uint64_t ip, uint64_t sp, uint64_t bp)
{
	struct hw_rule rule = { .kind = HW_RULE_END, .ip_offset = -8 };
	int32_t ip_offset;

	if (offset_from(sp, BP | LOADED, INT16_MAX, &rule.offset)) {
		if (offset_from(bp, BP | LOADED, INT16_MAX, &rule.bp_offset))
			rule.kind = HW_RULE_REALIGNED;
	} else if (ip == LINK) {
		if (offset_from(sp, SP, INT32_MAX, &rule.offset) && bp == BP)
			rule.kind = HW_RULE_LINK;
	} else if (is_saved(ip, sp, &ip_offset) &&
		   (bp == BP || is_saved(bp, sp, &rule.bp_offset))) {
		rule.ip_offset = -(-ip_offset & MOST_IP_OFFSET);
		if (offset_from(sp, SP, INT32_MAX, &rule.offset))
			rule.kind = HW_RULE_SP;
		else if (offset_from(sp, BP, INT32_MAX, &rule.offset))
			rule.kind = HW_RULE_BP;
	}
	return rule;
}

/* Not every kernel has tables for it. The code is the program's own, or the kernel's. */
static bool is_return_from_signal(uintptr_t address)
{
	const size_t bytes = sizeof HW_SIGRETURN_CODE - 1;

	return hw_page_is_readable(address) && hw_page_is_readable(address + bytes - 1) &&
	       memcmp(hw_pointer(address), HW_SIGRETURN_CODE, bytes) == 0;
}

struct hw_rule hw_rules_learn(uintptr_t return_address, const void *index, struct hw_span tables)
{
	const struct hw_cfi_frame frame = { return_address - 1, (uintptr_t)index, tables, value_of,
					    load };
	uint64_t ip, sp, bp;
	struct hw_rule rule = { .kind = HW_RULE_END };

	if (hw_cfi_step(&frame, &ip, &sp, &bp))
		rule = read_rule(ip, sp, bp);
	if (rule.kind == HW_RULE_END && is_return_from_signal(return_address))
		rule.kind = HW_RULE_SIGNAL;
	return rule;
}
