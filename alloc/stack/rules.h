/*
 * alloc/stack/rules.h: how to step over one frame, in a form that takes one lookup to follow.
 *
 * The unwind tables are applied to a made-up frame whose registers and memory hold recognisable
 * values, and the rule is read off the result.
 */
#pragma once
#include "alloc/stack/cfi.h"

enum hw_rule_kind {
	HW_RULE_UNKNOWN,   /* it has not been learnt yet */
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

/* For the instruction just before `return_address`. See hw_cfi_frame for the others. */
struct hw_rule hw_rules_learn(uintptr_t return_address, const void *index, struct hw_span tables);
