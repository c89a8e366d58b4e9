/*
 * alloc/stack/rules.h: asks libunwind how to step over one frame.
 *
 * libunwind never sees a real stack. It steps a made-up frame whose registers and memory hold
 * recognisable values, and the rule is read off the result.
 */
#pragma once
#include "alloc/base/base.h"

enum hw_rule_kind {
	HW_RULE_UNKNOWN,   /* libunwind is not loaded yet */
	HW_RULE_END,       /* the outermost frame, or one with no rule that we can follow */
	HW_RULE_SP,        /* the caller's sp is sp + offset */
	HW_RULE_BP,        /* it is bp + offset */
	HW_RULE_REALIGNED, /* it is stored at bp + offset, and the caller's bp at bp + bp_offset */
	HW_RULE_SIGNAL,    /* sp points to a ucontext_t */
};

struct hw_rule {
	int32_t offset;
	int16_t bp_offset; /* of the saved bp from the caller's sp; 0 if bp is not saved */
	uint8_t kind;
};

struct hw_span {
	uintptr_t start, end;
};

/* Loads libunwind. Returns NULL, or what went wrong. */
const char *hw_rules_init(void);
/*
 * The rule for the instruction just before `return_address`. `tables` is known to be readable,
 * which saves asking the kernel. One caller at a time.
 */
struct hw_rule hw_rules_learn(uintptr_t return_address, struct hw_span tables);
