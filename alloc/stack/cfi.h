/*
 * alloc/stack/cfi.h: steps one frame by an object's call frame information, its .eh_frame.
 *
 * It takes no lock, makes no allocation, and reads nothing but the tables, which may be corrupt.
 * The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base.
 */
#pragma once
#include "alloc/base/base.h"

struct hw_span {
	uintptr_t start, end;
};

struct hw_cfi_frame {
	uintptr_t ip;
	uintptr_t index;       /* the object's .eh_frame_hdr */
	struct hw_span tables; /* known to be readable, which saves asking the kernel */
	/* They stand for the frame's other registers, and for the stack. */
	uint64_t (*value_of)(uint64_t number);
	uint64_t (*load)(uint64_t address);
};

/* False in the outermost frame, and where the tables have no answer. */
bool hw_cfi_step(const struct hw_cfi_frame *frame, uint64_t *ip, uint64_t *sp, uint64_t *bp);
