#include "alloc/stack/rules.h"

#include <ucontext.h>

/* Made-up values lie outside the address space. Each register has a wide span to itself. */
#define MADE_UP (UINT64_C(1) << 62)
#define LOADED (UINT64_C(1) << 61) /* "the word at" the rest of the value */
#define REGISTER(number) (MADE_UP | (uint64_t)(number) << 40 | UINT64_C(1) << 36)
#define SP REGISTER(HW_CFI_SP)
#define BP REGISTER(HW_CFI_BP)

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

struct hw_rule hw_rules_learn(uintptr_t return_address, const void *index, struct hw_span tables)
{
	const struct hw_cfi_frame frame = { return_address - 1, (uintptr_t)index, tables, value_of,
					    load };
	uint64_t ip, sp, bp;

	return hw_cfi_step(&frame, &ip, &sp, &bp) ? read_rule(ip, sp, bp)
						  : (struct hw_rule){ .kind = HW_RULE_END };
}
