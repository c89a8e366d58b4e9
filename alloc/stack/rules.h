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
	HW_RULE_LINK,      /* it is sp + offset, and the return address is still in its register */
	HW_RULE_CHAIN,     /* bp points to the caller's bp and ip, which may be on another stack */
	HW_RULE_SIGNAL,    /* sp points to what the kernel saved for a handler */
};

struct hw_rule {
	int32_t offset;
	/* Of the saved registers, from the caller's sp. The first is 0 if bp is not saved. */
	int32_t bp_offset;
	int32_t kind : 8, ip_offset : 24;
};

/* For the instruction just before `return_address`. See hw_cfi_frame for the others. */
struct hw_rule hw_rules_learn(uintptr_t return_address, const void *index, struct hw_span tables);
